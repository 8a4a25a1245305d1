"""A stable radix sort on cached prefixes, which descends into ties seven bytes at a time.

Keys lie all over a table, and waiting for one takes longer than sorting it. So the items are dealt
into groups until a stretch of them fits in the cache. Its keys are then fetched all at once, and
sorted and handed out before the next stretch is touched:

    items   | handed out | settled | group | group |      group      |    group    |
                         ^ emitted ^ settled, and the top of the stack   its bottom ^
"""
cimport cython
from libc.stdint cimport INT64_MAX, INT64_MIN, UINT32_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from wordtally._native.core.bits cimport common_prefix, copy, leading_zeros, prefetch, sort_prefix
from wordtally._native.core.columns cimport BATCH_BYTES, Key, Numbers, Text, compare
from wordtally._native.core.kernel cimport kernel
from wordtally._native.core.memory cimport Buffer, append, map_pages, reserve, unmap_pages

cdef enum:
    FEW = 3  # ties of up to this many keys are settled by comparing whole keys
    SMALL = 64  # groups up to this size are sorted by ranking their prefixes
    STRETCH = 4096  # items whose keys fit in the cache together
    AHEAD = 64  # items between a prefetch and its use

# Items that agree in their first `depth` bytes. Groups wait on a stack in the heap, since keys
# with long common prefixes would nest too deep for the call stack.
cdef struct Group:
    Item* items  # in either half of the sorter's memory
    uint32_t size, depth
    bint stale  # the prefixes are still those of the level above


@cython.final
cdef class Sorter:
    """Has room for `capacity` items, and yields (keys, summed values) in the order of the keys."""

    def __cinit__(self, size_t capacity, owner=None):
        if capacity > UINT32_MAX:
            raise MemoryError
        map_pages(&self.pages, 2 * capacity * sizeof(Item))
        self.items, self.capacity, self.owner = <Item*>self.pages.data, capacity, owner
        self.groups, self.counts = Buffer(), Buffer()

    def __dealloc__(self):
        unmap_pages(&self.pages)

    cdef int sort(self, bint keys) except -1 nogil:
        """Sort every item now: by prefix and, if the items are keys, by the rest of each key."""
        begin(self)
        while self.groups.size:
            if keys:
                settle_stretch(self)
            else:
                divide_top(self, False)
        return 0

    def __iter__(self):
        return self

    def __next__(self):
        if self.emitted == self.size:
            raise StopIteration
        cdef Text keys = Text(STRETCH, [self.owner])
        cdef Numbers values = Numbers(STRETCH)
        with nogil:
            if not self.is_begun:
                begin(self)
            while self.groups.size and self.settled - self.emitted < STRETCH // 4:
                settle_stretch(self)
            keys.rows = values.rows = emit(self, keys.keys, values.values)
        return keys, values


cdef size_t emit(Sorter sorter, Key* keys, int64_t* values) noexcept nogil:
    """Fill a batch from the settled items, and return its rows."""
    cdef const Item* item = sorter.items + sorter.emitted
    cdef const Item* end = sorter.items + sorter.settled
    cdef size_t rows = 0, held = 0
    cdef bint may_repeat = not sorter.is_unique
    cdef Key key
    while item < end:
        if item + AHEAD < end:
            fetch(item[AHEAD].ref)
        key = key_of(item.ref)
        if may_repeat and rows and item.prefix == (item - 1).prefix and (
            compare(&key, keys + rows - 1) == 0
        ):
            values[rows - 1] += value_of(item.ref)
            sorter.repeats += 1
        elif rows == STRETCH or held >= BATCH_BYTES:
            break
        else:
            keys[rows], values[rows] = key, value_of(item.ref)
            rows, held = rows + 1, held + key.size
        item += 1
    sorter.emitted = item - sorter.items
    return rows


cdef inline void fetch(uint64_t ref) noexcept nogil:
    """Prefetch a key's value, and all that copying or comparing a key of ordinary size reads."""
    cdef const uint8_t* key = <const uint8_t*>(ref >> 16)
    cdef size_t reach = (ref & BIG_KEY) + 31
    prefetch(key - 8)
    prefetch(key + min(reach, <size_t>56))
    prefetch(key + min(reach, <size_t>120))


cdef int begin(Sorter sorter) except -1 nogil:
    sorter.is_begun, sorter.settled = True, sorter.size
    if sorter.size:
        sorter.settled = 0
        push(sorter, sorter.items, sorter.size, 0, False)
    return 0


cdef inline Group* group_below(Sorter sorter, size_t height) noexcept nogil:
    return <Group*>(sorter.groups.data + height) - 1


cdef int settle_stretch(Sorter sorter) except -1 nogil:
    """Sort the first groups that fit in the cache together, or else divide the first."""
    cdef size_t i, taken = 0, height = sorter.groups.size
    cdef Group* group
    while height and taken + group_below(sorter, height).size <= STRETCH:
        group = group_below(sorter, height)
        for i in range(group.size):
            fetch(group.items[i].ref)
        taken, height = taken + group.size, height - sizeof(Group)
    if not taken:
        divide_top(sorter, True)
    while taken and sorter.groups.size > height:
        divide_top(sorter, True)
    sorter.settled = sorter.size
    if sorter.groups.size:
        group = group_below(sorter, sorter.groups.size)
        sorter.settled = home_of(sorter, group.items) - sorter.items
    return 0


cdef inline int divide_top(Sorter sorter, bint keys) except -1 nogil:
    """Replace the group on top of the stack by what is left to sort of it."""
    cdef Group group = group_below(sorter, sorter.groups.size)[0]
    sorter.groups.size -= sizeof(Group)
    if group.stale:
        reload(&group)
    if group.size <= SMALL:
        return sort_small(sorter, group.items, group.size, group.depth, keys)
    return distribute(sorter, &group, keys)


cdef inline int push(
    Sorter sorter, Item* items, size_t size, size_t depth, bint stale
) except -1 nogil:
    cdef Group* group = <Group*>reserve(sorter.groups, sizeof(Group))
    group.items, group.size, group.depth, group.stale = items, size, depth, stale
    sorter.groups.size += sizeof(Group)
    return 0


cdef inline Item* home_of(Sorter sorter, Item* items) noexcept nogil:
    """Where these items belong in the first half, which holds the result."""
    return items - sorter.capacity if items >= sorter.items + sorter.capacity else items


cdef inline int descend(Sorter sorter, Item* tied, size_t size, size_t depth) except -1 nogil:
    """Go on with keys whose prefixes are equal, unless they have ended and so are equal."""
    cdef size_t i, j
    cdef Key key, other
    if not tied[0].prefix & 8:
        return 0
    if size > FEW:
        return push(sorter, tied, size, depth + 7, True)
    for i in range(1, size):
        for j in range(size - i):
            key, other = rest_of(tied[j].ref, depth + 7), rest_of(tied[j + 1].ref, depth + 7)
            swap_if(compare(&key, &other) > 0, &tied[j].ref, &tied[j + 1].ref)
    return 0


cdef inline Key rest_of(uint64_t ref, size_t depth) noexcept nogil:
    cdef Key key = key_of(ref)
    return Key(key.data + depth, key.size - depth)


cdef inline void swap_if(bint wanted, uint64_t* a, uint64_t* b) noexcept nogil:
    """By arithmetic, since a branch would be mispredicted half of the time."""
    cdef uint64_t change = (a[0] ^ b[0]) & -<uint64_t>wanted
    a[0], b[0] = a[0] ^ change, b[0] ^ change


cdef void reload(Group* group) noexcept nogil:
    """Load the next prefixes, passing over whatever all the keys have in common."""
    cdef Item* items = group.items
    cdef size_t i, size = group.size, depth = group.depth
    cdef Key key, first = rest_of(items[0].ref, depth)
    cdef size_t shared = first.size
    for i in range(1, size):
        if size > STRETCH and i + AHEAD < size:
            prefetch(<const uint8_t*>(items[i + AHEAD].ref >> 16) + depth)
            prefetch(<const uint8_t*>(items[i + AHEAD].ref >> 16) + depth + 31)
        key = rest_of(items[i].ref, depth)
        shared = common_prefix(first.data, key.data, min(shared, key.size))
        if shared < 3:
            shared = 0
            break
    depth += shared
    for i in range(size):
        if size > STRETCH and i + AHEAD < size:
            prefetch(<const uint8_t*>(items[i + AHEAD].ref >> 16) + depth)
            prefetch(<const uint8_t*>(items[i + AHEAD].ref >> 16) + depth + 7)
        key = rest_of(items[i].ref, depth)
        items[i].prefix = sort_prefix(key.data, key.size)
    group.depth = depth


cdef inline int sort_small(
    Sorter sorter, Item* items, size_t size, size_t depth, bint keys
) except -1 nogil:
    """Place each item by counting the smaller ones, which needs no unpredictable branch."""
    cdef Item* home = home_of(sorter, items)
    cdef int64_t prefixes[SMALL]
    cdef uint64_t refs[SMALL]
    cdef uint64_t ranks[SMALL]
    cdef uint8_t equals[SMALL]
    cdef uint8_t tied[SMALL]
    cdef size_t i, rank, ties = 0
    for i in range(size):
        prefixes[i], refs[i] = items[i].prefix ^ INT64_MIN, items[i].ref
    memset(equals, 0, SMALL)
    kernel.rank(prefixes, size, ranks)
    for i in range(size):
        rank = ranks[i]
        home[rank + equals[rank]] = Item(prefixes[i] ^ INT64_MIN, refs[i])
        tied[ties] = rank
        ties += equals[rank] == 1
        equals[rank] += 1
    for i in range(ties if keys else 0):
        descend(sorter, home + tied[i], equals[tied[i]], depth)
    return 0


cdef int distribute(Sorter sorter, Group* group, bint keys) except -1 nogil:
    """Deal a group into the other half of memory, by the highest bits in which it varies."""
    cdef Item* items = group.items
    cdef Item* home = home_of(sorter, items)
    cdef size_t i, size = group.size
    cdef uint64_t varying = 0
    for i in range(size):
        varying |= items[i].prefix ^ items[0].prefix
    if varying == 0:
        if items != home:
            memcpy(home, items, size * sizeof(Item))
        return descend(sorter, home, size, group.depth) if keys else 0

    # Text uses few of a byte's values, so a wide digit has far fewer buckets than it seems to.
    cdef int bits = 15 if size >= 8192 else 11 if size >= 1024 else 7
    cdef int shift = max(64 - leading_zeros(varying) - bits, 0)
    cdef uint64_t mask = (<uint64_t>1 << bits) - 1, digit
    cdef uint32_t* counts = <uint32_t*>reserve(sorter.counts, 2 * (mask + 1) * sizeof(uint32_t))
    cdef uint32_t* used = counts + mask + 1
    cdef size_t buckets = 0, start = 0, end
    memset(counts, 0, (mask + 1) * sizeof(uint32_t))
    for i in range(size):
        counts[items[i].prefix >> shift & mask] += 1
    for digit in range(mask + 1):
        used[buckets] = digit
        buckets += counts[digit] != 0
    for i in range(buckets):
        counts[used[i]], start = start, start + counts[used[i]]

    cdef Item* target = items + sorter.capacity if items == home else home
    for i in range(size):
        digit = items[i].prefix >> shift & mask
        end = counts[digit]
        target[end], counts[digit] = items[i], end + 1
        prefetch(target + end + 8)  # the CPU cannot follow so many streams by itself

    for i in reversed(range(buckets)):  # so that the first is on top
        start, end = counts[used[i - 1]] if i else 0, counts[used[i]]
        if end - start == 1:
            home[start] = target[start]
        elif end - start <= SMALL and size <= STRETCH:
            sort_small(sorter, target + start, end - start, group.depth, keys)
        else:
            push(sorter, target + start, end - start, group.depth, False)
    return 0


def ascending(Text keys not None):
    """The row numbers in the byte order of the keys."""
    cdef Buffer records = Buffer(keys.size() + 24 * keys.rows)
    cdef Sorter sorter = Sorter(keys.rows)
    cdef Numbers order = Numbers(keys.rows)
    cdef int64_t[2] header
    cdef Py_ssize_t i
    cdef Key key
    with nogil:
        for i in range(keys.rows):
            key = keys.keys[i]
            header[0], header[1] = key.size, i
            append(records, header, sizeof(header))
            copy(records.data + records.size, key.data, key.size)
            sorter.items[i].prefix = sort_prefix(key.data, key.size)
            sorter.items[i].ref = make_ref(records.data + records.size, key.size)
            records.size += (key.size + 7) & ~<size_t>7
        sorter.size = keys.rows
        sorter.sort(True)
        for i in range(keys.rows):
            order.values[i] = value_of(sorter.items[i].ref)
    return order


def descending(Numbers values not None):
    """The row numbers from the greatest value to the least, or None if that is their order."""
    cdef Py_ssize_t i
    for i in range(1, values.rows):
        if values.values[i] > values.values[i - 1]:
            break
    else:
        return None
    cdef Sorter sorter = Sorter(values.rows)
    cdef Numbers order = Numbers(values.rows)
    with nogil:
        for i in range(values.rows):
            sorter.items[i].prefix = <uint64_t>INT64_MAX - <uint64_t>values.values[i]
            sorter.items[i].ref = i
        sorter.size = values.rows
        sorter.sort(False)
        for i in range(values.rows):
            order.values[i] = sorter.items[i].ref
    return order
