"""The k-way merge: a loser tree over sorted streams of batches, which sums equal keys."""
cimport cython
from libc.stdint cimport UINT64_MAX, int64_t, uint64_t

from wordtally._native.core.bits cimport add_overflows, rarely, sort_prefix, uint128
from wordtally._native.core.columns cimport BATCH_BYTES, BATCH_ROWS, Key, Numbers, Text, compare
from wordtally._native.core.memory cimport Buffer

cdef enum:
    MAX_VALUES = 4

cdef struct Cursor:
    uint128 prefix  # of the current key: two sort prefixes, or all ones at the end
    const Key* keys
    size_t row, rows
    const int64_t* values[MAX_VALUES]


cdef inline void load_prefix(Cursor* cursor) noexcept nogil:
    cdef Key key = cursor.keys[cursor.row]
    cursor.prefix = <uint128>sort_prefix(key.data, key.size) << 64 | sort_prefix(
        key.data + 7, key.size - min(key.size, <size_t>7)
    )


cdef inline bint is_long(uint128 prefix) noexcept nogil:
    """Whether a key goes on past this prefix."""
    return <uint64_t>prefix & 255 == 8


cdef inline bint precedes(const Cursor* a, const Cursor* b) noexcept nogil:
    if rarely(a.prefix == b.prefix) and is_long(a.prefix):
        return compare(a.keys + a.row, b.keys + b.row) < 0
    return a.prefix < b.prefix


@cython.final
cdef class Merge:
    """Each stream yields batches of keys and `width` columns of numbers.

    Unless `unique` is false, no stream may hold a key twice.
    """

    cdef list streams, batches, owners
    cdef Buffer memory
    cdef Cursor* cursors
    cdef Cursor** losers  # the root is at 1, and the winner at 0
    cdef size_t ways, width, held
    cdef bint unique, refilled

    def __cinit__(self, streams, size_t width, bint unique=True):
        cdef size_t way
        if width > MAX_VALUES:
            raise ValueError("too many columns to merge")
        self.streams = [iter(stream) for stream in streams] or [iter(())]
        self.ways, self.width, self.unique = len(self.streams), width, unique
        self.batches, self.owners = [None] * self.ways, []
        self.memory = Buffer(self.ways * (sizeof(Cursor) + sizeof(Cursor*)))
        self.cursors = <Cursor*>self.memory.data
        self.losers = <Cursor**>(self.cursors + self.ways)
        for way in range(self.ways):
            self.refill(self.cursors + way)
        self.losers[0] = self.play(1)

    cdef Cursor* play(self, size_t node) noexcept:
        if node >= self.ways:
            return self.cursors + node - self.ways
        cdef Cursor* winner = self.play(2 * node)
        cdef Cursor* loser = self.play(2 * node + 1)
        if precedes(loser, winner):
            winner, loser = loser, winner
        self.losers[node] = loser
        return winner

    cdef inline Cursor* replay(self, Cursor* winner) noexcept nogil:
        cdef size_t node = (self.ways + (winner - self.cursors)) >> 1
        cdef Cursor* other
        cdef size_t swap
        while node:
            other = self.losers[node]
            # Arithmetic, since a branch here would be mispredicted half of the time.
            swap = (<size_t>other ^ <size_t>winner) & -<size_t>precedes(other, winner)
            self.losers[node] = <Cursor*>(<size_t>other ^ swap)
            winner = <Cursor*>(<size_t>winner ^ swap)
            node >>= 1
        return winner

    cdef int refill(self, Cursor* cursor) except -1:
        cdef size_t way = cursor - self.cursors, i
        cdef Text keys
        cursor.row = cursor.rows = 0
        cursor.prefix = <uint128>UINT64_MAX << 64 | UINT64_MAX
        self.batches[way], self.refilled = None, True
        for batch in self.streams[way]:
            keys = batch[0]
            if keys.rows:
                for i in range(self.width):
                    if (<Numbers?>batch[1 + i]).rows != keys.rows:
                        raise ValueError("the columns do not fit together")
                    cursor.values[i] = (<Numbers>batch[1 + i]).values
                cursor.keys, cursor.rows = keys.keys, keys.rows
                load_prefix(cursor)
                self.batches[way] = batch
                self.owners += keys.owners
                self.held += keys.rows * 16 + keys.size()
                break
        return 0

    cdef bint leads_throughout(self, const Cursor* winner) noexcept nogil:
        """Whether the rest of the winner's batch comes before every other stream."""
        cdef size_t node = (self.ways + (winner - self.cursors)) >> 1
        cdef const Cursor* other
        while node:
            other = self.losers[node]
            if other.rows and compare(winner.keys + winner.rows - 1, other.keys + other.row) >= 0:
                return False
            node >>= 1
        return self.unique

    def __iter__(self):
        return self

    def __next__(self):
        cdef Cursor* winner = self.losers[0]
        cdef size_t i
        self.owners = []
        if winner.rows == 0:
            raise StopIteration
        if self.leads_throughout(winner):
            batch = self.batches[winner - self.cursors][:1 + self.width]
            batch = tuple([column.slice(winner.row, winner.rows) for column in batch])
            self.refill(winner)
            self.losers[0] = self.replay(winner)
            return batch

        for batch in self.batches:
            if batch is not None:
                self.owners += (<Text>batch[0]).owners
        cdef Text keys = Text(BATCH_ROWS, self.owners)
        cdef int64_t* values[MAX_VALUES]
        columns = [Numbers(BATCH_ROWS) for _ in range(self.width)]
        for i in range(self.width):
            values[i] = (<Numbers>columns[i]).values
        with nogil:
            keys.rows = self.fill(keys.keys, values)
        for column in columns:
            (<Numbers>column).rows = keys.rows
        return (keys, *columns)

    cdef Py_ssize_t fill(self, Key* keys, int64_t** values) except -1 nogil:
        cdef Cursor* winner = self.losers[0]
        cdef uint128 last = 0
        cdef size_t i, rows = 0, width = self.width
        cdef bint overflow = False
        self.held, self.refilled = 0, False
        while winner.rows:
            if rows and winner.prefix == last and (
                not is_long(last) or compare(keys + rows - 1, winner.keys + winner.row) == 0
            ):
                for i in range(width):
                    overflow |= add_overflows(
                        values[i][rows - 1], winner.values[i][winner.row], values[i] + rows - 1
                    )
            else:
                if rarely(self.refilled):
                    self.refilled = False
                    if self.held > 4 * BATCH_BYTES or self.leads_throughout(winner):
                        break
                if rows == BATCH_ROWS:
                    break
                keys[rows], last = winner.keys[winner.row], winner.prefix
                for i in range(width):
                    values[i][rows] = winner.values[i][winner.row]
                rows += 1
            winner.row += 1
            if rarely(winner.row == winner.rows):
                with gil:
                    self.refill(winner)
            else:
                load_prefix(winner)
            winner = self.replay(winner)
        self.losers[0] = winner
        if overflow:
            with gil:
                raise OverflowError("a count is more than 64 bits hold")
        return rows
