"""The k-way merge of sorted streams of batches, which sums the values of equal keys.

It is a tree of two-way merges, in which the smallest streams lie deepest:

    run ─┐
    run ─┴ Pair ─┐
    run ─────────┴ Pair ─▶ batches

A key that is in many runs becomes one row as early as it can, and no step needs a branch.
"""
cimport cython
from libc.stdint cimport int8_t, int64_t
from libc.string cimport memcpy, memset

from wordtally._native.core.bits cimport add_overflows
from wordtally._native.core.columns cimport Key, Numbers, Text, compare

from heapq import heapify, heappop, heappush

cdef enum:
    TAKEN = 4096  # the most rows of each side that go into one batch

# Rows that are still to be merged.
cdef struct Rows:
    const Key* first
    const Key* end

# The merge of some rows of each side. A step is the sign of left - right, for one merged row.
cdef struct Lane:
    Rows left, right
    int8_t* step


@cython.final
cdef class Side:
    """A stream, and the place that a merge has reached in it."""

    cdef object stream
    cdef tuple batch
    cdef Text keys
    cdef size_t row

    def __cinit__(self, stream):
        self.stream = stream

    cdef bint has_rows(self) except -1:
        """Move on to the next batch if this one is used up, and return whether there is one."""
        if self.batch is None or self.row == self.keys.rows:
            self.batch = self.keys = None
            self.batch, self.row = next(self.stream, None), 0
            if self.batch is None:
                return False
            self.keys = self.batch[0]
        return True

    cdef Rows upcoming(self) noexcept:
        cdef size_t end = min(self.row + TAKEN, <size_t>self.keys.rows)
        return Rows(self.keys.keys + self.row, self.keys.keys + end)

    cdef bint precedes(self, Side other) noexcept:
        """Return whether all the rest of this batch comes before the other side."""
        return compare(self.keys.keys + self.keys.rows - 1, other.keys.keys + other.row) < 0

    cdef tuple rest(self):
        start, self.row = self.row, self.keys.rows
        return tuple([column.slice(start, self.row) for column in self.batch])

    cdef const int64_t* values(self, size_t column) noexcept:
        return (<Numbers>self.batch[column]).values + self.row


@cython.final
cdef class Pair:
    """Merges two streams, neither of which has an empty batch or holds a key twice."""

    cdef Side left, right

    def __cinit__(self, left, right):
        self.left, self.right = Side(left), Side(right)

    def __iter__(self):
        return self

    def __next__(self):
        cdef bint has_left = self.left.has_rows(), has_right = self.right.has_rows()
        if has_left and (not has_right or self.left.precedes(self.right)):
            return self.left.rest()
        if has_right and (not has_left or self.right.precedes(self.left)):
            return self.right.rest()
        if not has_left:
            raise StopIteration
        return self.merged()

    cdef tuple merged(self):
        cdef int8_t steps[2 * TAKEN]
        cdef Rows left = self.left.upcoming(), right = self.right.upcoming()
        cdef size_t column, rows
        with nogil:
            if compare(left.end - 1, right.end - 1) < 0:
                right.end = first_after(right, left.end - 1)
            else:
                left.end = first_after(left, right.end - 1)
            rows = find_steps(left, right, steps)
        cdef Text keys = Text(rows, self.left.keys.owners + self.right.keys.owners)
        pick_keys(steps, rows, left.first, right.first, keys.keys)
        batch = [keys]
        for column in range(1, len(self.left.batch)):
            batch.append(sums_of(steps, rows, self.left.values(column), self.right.values(column)))
        self.left.row += left.end - left.first
        self.right.row += right.end - right.first
        return tuple(batch)


cdef const Key* first_after(Rows rows, const Key* key) noexcept nogil:
    cdef const Key* middle
    while rows.first < rows.end:
        middle = rows.first + (rows.end - rows.first) // 2
        if compare(middle, key) <= 0:
            rows.first = middle + 1
        else:
            rows.end = middle
    return rows.first


cdef inline size_t sure_steps(const Lane* lane) noexcept nogil:
    """Return how many steps cannot pass the end of either side."""
    return min(lane.left.end - lane.left.first, lane.right.end - lane.right.first)


cdef inline void take_step(Lane* lane) noexcept nogil:
    cdef int order = compare(lane.left.first, lane.right.first)
    lane.step[0] = (order > 0) - (order < 0)
    lane.step += 1
    lane.left.first += order <= 0
    lane.right.first += order >= 0


cdef inline int8_t* finish(Lane lane) noexcept nogil:
    """Take all the steps that are left, and return their end."""
    while sure_steps(&lane):
        take_step(&lane)
    cdef size_t rest = (lane.left.end - lane.left.first) + (lane.right.end - lane.right.first)
    memset(lane.step, -1 if lane.left.first < lane.left.end else 1, rest)
    return lane.step + rest


cdef size_t find_steps(Rows left, Rows right, int8_t* steps) noexcept nogil:
    """Write the steps that merge these rows, and return how many they are.

    Each comparison must wait for the one before, so two halves are merged side by side.
    """
    cdef int8_t later[2 * TAKEN]
    cdef Rows longer = left if left.end - left.first > right.end - right.first else right
    cdef const Key* middle = longer.first + (longer.end - longer.first) // 2
    cdef const Key* left_cut = first_after(left, middle)
    cdef const Key* right_cut = first_after(right, middle)
    cdef Lane low = Lane(Rows(left.first, left_cut), Rows(right.first, right_cut), steps)
    cdef Lane high = Lane(Rows(left_cut, left.end), Rows(right_cut, right.end), &later[0])
    cdef size_t _, sure = 1
    while sure:
        sure = min(sure_steps(&low), sure_steps(&high))
        for _ in range(sure):
            take_step(&low)
            take_step(&high)
    cdef size_t lows = finish(low) - steps, highs = finish(high) - later
    memcpy(steps + lows, later, highs)
    return lows + highs


cdef void pick_keys(
    const int8_t* steps, size_t rows, const Key* left, const Key* right, Key* keys
) noexcept nogil:
    cdef size_t i, is_right
    for i in range(rows):
        is_right = steps[i] > 0
        keys[i] = (<const Key*>(<size_t>left ^ (<size_t>left ^ <size_t>right) & -is_right))[0]
        left += 1 - is_right
        right += steps[i] >= 0


cdef Numbers sums_of(const int8_t* steps, size_t rows, const int64_t* left, const int64_t* right):
    """Return each step's value. A side that has ended is read one further, into its padding."""
    cdef Numbers column = Numbers(rows)
    cdef int64_t* sums = column.values
    cdef int64_t has_left, has_right
    cdef bint overflow = False
    cdef size_t i
    for i in range(rows):
        has_left, has_right = steps[i] <= 0, steps[i] >= 0
        overflow |= add_overflows(left[0] & -has_left, right[0] & -has_right, sums + i)
        left += has_left
        right += has_right
    refuse_overflow(overflow)
    return column


cdef int refuse_overflow(bint overflow) except -1:
    if overflow:
        raise OverflowError("a count is more than 64 bits hold")
    return 0


def checked(stream, size_t width):
    """Yield the batches that have rows, as keys and `width` columns of numbers."""
    for batch in stream:
        if (<Text?>batch[0]).rows:
            for column in range(1, 1 + width):
                if (<Numbers?>batch[column]).rows != (<Text>batch[0]).rows:
                    raise ValueError("the columns do not fit together")
            yield tuple(batch[:1 + width])
        del batch


cdef tuple collapsed(tuple batch, tuple before):
    """Return one row for each key. Rows with the last key of `before` are added to that row."""
    cdef Text keys = batch[0]
    cdef Numbers is_new = Numbers(keys.rows), firsts, sums
    cdef const int64_t* values
    cdef int64_t* total = NULL
    cdef Py_ssize_t i, column, rows
    cdef bint overflow = False
    is_new.values[0] = before is None or keys[0] != before[0][len(before[0]) - 1]
    for i in range(1, keys.rows):
        is_new.values[i] = compare(keys.keys + i - 1, keys.keys + i) != 0
    firsts = is_new.at_least(1)
    result = tuple([part.take(firsts) for part in batch])
    for column in range(1, len(batch)):
        values, sums, rows = (<Numbers>batch[column]).values, result[column], 0
        if before is not None:
            total = (<Numbers>before[column]).values + len(before[0]) - 1
        for i in range(keys.rows):
            if is_new.values[i]:
                total, rows = sums.values + rows, rows + 1
            else:
                overflow |= add_overflows(total[0], values[i], total)
    refuse_overflow(overflow)
    return result


def summed(stream):
    """Yield a sorted stream with one row for each key."""
    before = None
    for batch in stream:
        batch = collapsed(batch, before)
        if len(batch[0]):
            if before is not None:
                yield before
            before = batch
    if before is not None:
        yield before


@cython.final
cdef class Merge:
    """Merges streams that yield batches of keys and `width` columns of numbers.

    Unless `unique` is false, no stream may hold a key twice. Their `sizes`, in any unit, save time.
    """

    cdef object root

    def __cinit__(self, streams, size_t width, bint unique=True, sizes=None):
        streams = [checked(stream, width) for stream in streams] or [iter(())]
        heap = [
            (sizes[way] if sizes else 1, way, stream if unique else summed(stream))
            for way, stream in enumerate(streams)
        ]
        heapify(heap)
        while len(heap) > 1:
            (size, way, stream), (other_size, _, other) = heappop(heap), heappop(heap)
            heappush(heap, (size + other_size + 1, way, Pair(stream, other)))
        self.root = heap[0][2]

    def __iter__(self):
        return self

    def __next__(self):
        return next(self.root)
