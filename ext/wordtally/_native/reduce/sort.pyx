"""A stable radix sort on cached prefixes, which descends into ties seven bytes at a time."""
cimport cython
from libc.stdint cimport INT64_MAX, INT64_MIN, UINT32_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from wordtally._native.core.bits cimport common_prefix, copy, leading_zeros, prefetch, sort_prefix
from wordtally._native.core.columns cimport BATCH_BYTES, Key, Numbers, Text, compare
from wordtally._native.core.kernel cimport kernel
from wordtally._native.core.memory cimport Buffer, append, map_pages, reserve, unmap_pages

cdef enum:
    SMALL = 64  # groups up to this size are sorted by comparison
    STEP = 1024  # rows in a batch: few enough to be still in cache when they are written
    AHEAD = 16  # rows between a prefetch and its use

# Items that agree in their first `depth` bytes. Groups wait on a stack in the heap, since keys
# with long common prefixes would nest too deep for the call stack.
cdef struct Group:
    Item* items  # in either half of the sorter's memory
    uint32_t size, depth
    bint stale  # the prefixes are still those of the level above


@cython.final
cdef class Sorter:
    """Room for `capacity` items. Once they are sorted, it yields (keys, summed values)."""

    def __cinit__(self, size_t capacity, owner=None):
        if capacity > UINT32_MAX:
            raise MemoryError
        map_pages(&self.pages, 2 * capacity * sizeof(Item))
        self.items, self.capacity, self.owner = <Item*>self.pages.data, capacity, owner
        self.groups, self.counts = Buffer(), Buffer()

    def __dealloc__(self):
        unmap_pages(&self.pages)

    cdef int sort(self, bint keys) except -1 nogil:
        """Sort by prefix and, if the items are keys, by the rest of each key."""
        cdef Group group
        push(self, self.items, self.size, 0, False)
        while self.groups.size:
            self.groups.size -= sizeof(Group)
            group = (<Group*>(self.groups.data + self.groups.size))[0]
            if group.stale:
                reload(&group)
            if group.size <= SMALL:
                sort_small(self, group.items, group.size, group.depth, keys)
            else:
                distribute(self, &group, keys)
        return 0

    def __iter__(self):
        return self

    def __next__(self):
        cdef const Item* item = self.items + self.emitted
        cdef const Item* end = self.items + self.size
        if item == end:
            raise StopIteration
        cdef Text keys = Text(STEP, [self.owner])
        cdef Numbers values = Numbers(STEP)
        cdef size_t rows = 0, held = 0
        cdef Key key
        cdef bint tied
        while item < end:
            if item + AHEAD < end:
                prefetch(<const uint8_t*>(item[AHEAD].ref >> 16) - 8)
                prefetch(<const uint8_t*>(item[AHEAD].ref >> 16) + 23)
            key = key_of(item.ref)
            tied = rows and item.prefix == (item - 1).prefix
            if tied and compare(&key, keys.keys + rows - 1) == 0:
                values.values[rows - 1] += value_of(item.ref)
                self.repeats += 1
            elif rows == STEP or held >= BATCH_BYTES:
                break
            else:
                keys.keys[rows], values.values[rows] = key, value_of(item.ref)
                rows, held = rows + 1, held + key.size
            item += 1
        keys.rows = values.rows = rows
        self.emitted = item - self.items
        return keys, values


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
    """Queue keys with equal prefixes, unless they have ended and so are equal."""
    cdef size_t i
    if tied[0].prefix & 8:
        for i in range(min(size, <size_t>AHEAD)):
            prefetch(<const uint8_t*>(tied[i].ref >> 16) + depth + 7)
        push(sorter, tied, size, depth + 7, True)
    return 0


cdef void reload(Group* group) noexcept nogil:
    """Load the next prefixes, passing over whatever all the keys have in common."""
    cdef Item* items = group.items
    cdef Key key, first = key_of(items[0].ref)
    cdef size_t i, depth = group.depth, shared = first.size - depth
    for i in range(1, group.size):
        key = key_of(items[i].ref)
        shared = common_prefix(first.data + depth, key.data + depth, min(shared, key.size - depth))
        if shared < 4:
            shared = 0
            break
    depth += shared
    for i in range(group.size):
        if i + AHEAD < group.size:
            prefetch(<const uint8_t*>(items[i + AHEAD].ref >> 16) + depth)
        key = key_of(items[i].ref)
        items[i].prefix = sort_prefix(key.data + depth, key.size - depth)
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
    if size == 0:
        return 0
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
        target[counts[digit]] = items[i]
        counts[digit] += 1

    start = 0
    for i in range(buckets):
        end = counts[used[i]]
        if end - start == 1:
            home[start] = target[start]
        elif end - start <= SMALL:
            sort_small(sorter, target + start, end - start, group.depth, keys)
        else:
            push(sorter, target + start, end - start, group.depth, False)
        start = end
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
