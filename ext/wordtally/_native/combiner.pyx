"""The map-side hash table. Keys of up to 8 and up to 24 bytes live in their slots.

An inline key is stored XORed with a padding byte that no key holds, and filled with zeros: so
its length is part of it, and a zero word marks an empty slot. Whole keys are always compared.
"""
cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from wordtally._native.bits cimport common_prefix, copy, is_ascii, leading_zeros, load, prefetch
from wordtally._native.bits cimport rarely, sort_prefix, uint128, unusual_bytes
from wordtally._native.memory cimport Arena, Pages, map_pages, unmap_pages
from wordtally._native.sort cimport SORT_BYTES, Item, Sorter, make_ref
from wordtally._native.tokenizer cimport MAX_SPANS, Span, find_kernel

import os

cdef enum:
    BATCH = 256  # keys hashed and prefetched before any of them is probed
    FEWEST_SLOTS = 1024
    SPARSE_BYTES = 4 << 20  # smaller tables are kept nearly empty, so that first probes hit

cdef struct Short:
    int64_t value
    uint64_t key[1]

cdef struct Medium:
    int64_t value
    uint64_t key[3]

cdef struct Record:  # followed by the key
    size_t size
    int64_t value

cdef struct Long:
    Record* record
    uint64_t key[1]  # the hash, never zero

ctypedef fused Slot:
    Short
    Medium
    Long

# KEY_MASKS[size] keeps the first `size` bytes of three words.
cdef uint64_t KEY_MASKS[25][4]
for size in range(25):
    memset(KEY_MASKS[size], 0xFF, size)


cdef inline uint64_t mix(uint64_t a, uint64_t b) noexcept nogil:
    cdef uint128 product = <uint128>a * b
    return <uint64_t>product ^ <uint64_t>(product >> 64)


cdef inline uint64_t hash_of(const Slot* slot, const uint64_t* seeds) noexcept nogil:
    if Slot is Short:
        return mix(slot.key[0] ^ seeds[0], seeds[1]) * seeds[3]
    elif Slot is Medium:
        return mix(mix(slot.key[0] ^ seeds[0], slot.key[1] ^ seeds[1]), slot.key[2] ^ seeds[2])
    else:
        return slot.key[0]


cdef inline void set_key(
    Slot* slot, const uint8_t* key, size_t size, uint64_t padding, const uint64_t* seeds
) noexcept nogil:
    cdef uint64_t state = seeds[0] + size
    if Slot is Short:
        slot.key[0] = (load(key) ^ padding) & KEY_MASKS[size][0]
    elif Slot is Medium:
        slot.key[0] = load(key) ^ padding
        slot.key[1] = (load(key + 8) ^ padding) & KEY_MASKS[size][1]
        slot.key[2] = (load(key + 16) ^ padding) & KEY_MASKS[size][2]
    else:
        if size:  # the only long key under 25 bytes is the empty one
            state = mix(load(key + size - 16) ^ seeds[2], load(key + size - 8) ^ state)
            while size > 16:
                state = mix(load(key) ^ seeds[1], load(key + 8) ^ state)
                key, size = key + 16, size - 16
        slot.key[0] = mix(state, seeds[3]) | 1


cdef inline bint same_words(const Slot* a, const Slot* b) noexcept nogil:
    if Slot is Medium:
        return not (a.key[0] ^ b.key[0]) | (a.key[1] ^ b.key[1]) | (a.key[2] ^ b.key[2])
    else:
        return a.key[0] == b.key[0]


cdef inline int64_t* value_in(Slot* slot) noexcept nogil:
    if Slot is Long:
        return &slot.record.value
    else:
        return &slot.value


cdef inline Slot* seek(
    const Shelf* shelf, const Slot* wanted, uint64_t code, const uint8_t* key, size_t size
) noexcept nogil:
    """The slot that holds the key, or the empty one where it belongs."""
    cdef size_t at = code >> shelf.shift
    cdef Slot* slot
    while True:
        slot = <Slot*>shelf.pages.data + at
        if slot.key[0] == 0:
            return slot
        if same_words(slot, wanted):
            if Slot is not Long:
                return slot
            elif slot.record.size == size:
                if common_prefix(<const uint8_t*>(slot.record + 1), key, size) == size:
                    return slot
        at = (at + 1) & shelf.mask


cdef int resize(Combiner table, Shelf* shelf, size_t slots, Slot* kind) except -1 nogil:
    cdef Pages old = shelf.pages
    map_pages(&shelf.pages, slots * sizeof(Slot))
    shelf.mask, shelf.shift = slots - 1, leading_zeros(slots - 1)
    cdef Slot* source = <Slot*>old.data
    cdef Slot* target = <Slot*>shelf.pages.data
    cdef uint32_t filled[BATCH]
    cdef size_t start, i, n, at
    for start in range(old.size // sizeof(Slot) // BATCH):
        n = find_filled(source, filled)
        for i in range(n):
            at = hash_of(source + filled[i], table.seeds) >> shelf.shift
            while target[at].key[0]:
                at = (at + 1) & shelf.mask
            target[at] = source[filled[i]]
        source += BATCH
    unmap_pages(&old)
    return 0


cdef inline size_t find_filled(const Slot* slots, uint32_t* filled) noexcept nogil:
    cdef size_t i, n = 0
    for i in range(BATCH):
        filled[n] = i
        n += slots[i].key[0] != 0
    return n


cdef inline int make_room(Combiner table, Shelf* shelf, Slot* kind) except -1 nogil:
    """Grow before a batch if the budget allows, and in any case leave room for the batch."""
    cdef size_t slots = shelf.mask + 1, size = shelf.pages.size
    if shelf.used <= (slots // 8 if size < SPARSE_BYTES else slots // 2):
        return 0
    # While it grows, the old table takes the place that is kept for the sort.
    cdef size_t needed = table.footprint() + size - min(size, table.size * SORT_BYTES)
    if needed + 3 * size <= table.room // 4:
        resize(table, shelf, 4 * slots, kind)
    elif needed + size <= table.room or shelf.used + BATCH > slots - slots // 8:
        resize(table, shelf, 2 * slots, kind)
    elif shelf.used > slots // 2 + slots // 5:
        table.crowded = True
    return 0


cdef inline int insert(
    Combiner table, Shelf* shelf, Slot* slot, const Slot* wanted, const uint8_t* key, size_t size
) except -1 nogil:
    if table.inspector != NULL and (Slot is Long or rarely(not is_plain(wanted, table.padding))):
        table.inspector(table.context, key, size)
    slot[0] = wanted[0]
    if Slot is Long:
        slot.record = <Record*>table.arena.allocate(sizeof(Record) + ((size + 7) & ~<size_t>7))
        slot.record.size = size
        copy(<uint8_t*>(slot.record + 1), key, size)
    value_in(slot)[0] = 0
    shelf.used += 1
    table.size += 1
    return 0


cdef inline bint is_plain(const Slot* slot, uint64_t padding) noexcept nogil:
    if Slot is Long:
        return is_ascii(<const uint8_t*>(slot.record + 1), slot.record.size)
    elif Slot is Short:
        return not unusual_bytes(slot.key[0] ^ padding)
    else:
        return not (
            unusual_bytes(slot.key[0] ^ padding)
            | unusual_bytes(slot.key[1] ^ padding)
            | unusual_bytes(slot.key[2] ^ padding)
        )


cdef int apply_batch(
    Combiner table, Shelf* shelf, Slot* wanted, Action action,
    const uint8_t* text, const Span* spans, const uint32_t* picks, size_t n, int64_t* values,
) except -1 nogil:
    """Numbers are stored inverted, so that a greater value always means a likelier key."""
    make_room(table, shelf, wanted)
    cdef Slot* slots = <Slot*>shelf.pages.data
    cdef Slot* homes[BATCH]
    cdef Slot* slot
    cdef uint32_t misses[BATCH]
    cdef uint64_t padding = table.padding
    cdef uint64_t[4] seeds = table.seeds
    cdef size_t i, k, missed = 0
    cdef int shift = shelf.shift
    cdef int64_t hit
    cdef Span span
    for i in range(n):
        span = spans[picks[i]]
        set_key(wanted + i, text + span.start, span.end - span.start, padding, seeds)
        homes[i] = slots + (hash_of(wanted + i, seeds) >> shift)
        prefetch(homes[i])

    # Most keys are in their home slot. Those are settled with no branch; the rest are listed.
    if Slot is Long:
        for i in range(n):
            prefetch(homes[i].record)
            misses[i] = i
        missed = n
    elif action == COUNT:
        for i in range(n):
            hit = same_words(homes[i], wanted + i)
            homes[i].value += hit
            misses[missed] = i
            missed += 1 - hit
    else:
        for i in range(n):
            hit = same_words(homes[i], wanted + i)
            if action == ADD:
                homes[i].value += values[picks[i]] & -hit
            else:
                values[picks[i]] = homes[i].value ^ -<int64_t>(action == NUMBER)
            misses[missed] = i
            missed += 1 - hit

    for k in range(missed):
        i = misses[k]
        span = spans[picks[i]]
        slot = seek(
            shelf, wanted + i, <uint64_t>(homes[i] - slots) << shift,
            text + span.start, span.end - span.start,
        )
        if slot.key[0] == 0:
            if action == FIND:
                values[picks[i]] = 0
                continue
            insert(table, shelf, slot, wanted + i, text + span.start, span.end - span.start)
            if action == NUMBER:
                value_in(slot)[0] = -<int64_t>table.size
        if action == COUNT:
            value_in(slot)[0] += 1
        elif action == ADD:
            value_in(slot)[0] += values[picks[i]]
        else:
            values[picks[i]] = value_in(slot)[0] ^ -<int64_t>(action == NUMBER)
        if Slot is not Long:
            if slot.value > homes[i].value:
                slot[0], homes[i][0] = homes[i][0], slot[0]
    return 0


cdef inline int apply_class(
    Combiner table, Shelf* shelf, Slot* wanted, Action action,
    const uint8_t* text, const Span* spans, const uint64_t* masks, size_t blocks, int64_t* values,
) except -1 nogil:
    cdef uint32_t picks[MAX_SPANS + 64]
    cdef size_t start = 0, n = table.kernel.positions(masks, blocks, 0, picks)
    while start < n:
        apply_batch(
            table, shelf, wanted, action, text, spans, picks + start,
            min(n - start, <size_t>BATCH), values,
        )
        start += BATCH
    return 0


cdef inline bint holds(
    Combiner table, const Shelf* shelf, Slot* wanted, const uint8_t* key, size_t size
) noexcept nogil:
    set_key(wanted, key, size, table.padding, table.seeds)
    return seek(shelf, wanted, hash_of(wanted, table.seeds), key, size).key[0] != 0


cdef void gather(Combiner table, Shelf* shelf, Slot* slots, Item** ends) noexcept nogil:
    """Decode the keys in place. Plain ones go to ends[1], upwards; others to ends[0], downwards."""
    cdef uint32_t filled[BATCH]
    cdef size_t start, i, n, size, last
    cdef const uint8_t* key
    cdef Slot* slot
    cdef Item* item
    cdef Item* plain_end = ends[1]
    cdef Item* other_end = ends[0]
    cdef bint plain
    for start in range((shelf.mask + 1) // BATCH):
        n = find_filled(slots, filled)
        if Slot is Long:
            for i in range(n):
                prefetch(slots[filled[i]].record)
                prefetch(slots[filled[i]].record + 4)
        for i in range(n):
            slot = slots + filled[i]
            plain = is_plain(slot, table.padding)
            if Slot is Long:
                key, size = <const uint8_t*>(slot.record + 1), slot.record.size
            else:
                last = 0
                if Slot is Medium:
                    last = 1 + (slot.key[2] != 0)
                size = 8 * last + 8 - (leading_zeros(slot.key[last]) >> 3)
                for last in range(sizeof(slot.key) // 8):
                    slot.key[last] ^= table.padding
                key = <const uint8_t*>slot.key
            item = plain_end if plain else other_end - 1
            item.prefix, item.ref = sort_prefix(key, size), make_ref(key, size)
            plain_end += plain
            other_end -= not plain
        slots += BATCH
    ends[0], ends[1] = other_end, plain_end


cdef int empty(Combiner table, Shelf* shelf, Slot* kind) except -1 nogil:
    """Keep a shelf that was well used, since fresh pages are dear; give back the others."""
    if shelf.used > shelf.mask // 4 and shelf.pages.size <= table.room:
        memset(shelf.pages.data, 0, shelf.pages.size)
    else:
        unmap_pages(&shelf.pages)
        resize(table, shelf, FEWEST_SLOTS, kind)
    shelf.used = 0
    return 0


@cython.final
cdef class Combiner:
    """`room` bounds the table, its sort, and `per_key` bytes that the caller keeps for each key."""

    def __cinit__(self, str kernel not None, uint8_t padding, size_t room, size_t per_key=0):
        cdef size_t i
        self.kernel = find_kernel(kernel)
        self.padding = padding * <uint64_t>0x0101010101010101
        self.room, self.per_key, self.arena = room, per_key + SORT_BYTES, Arena()
        for i in range(4):
            self.seeds[i] = int.from_bytes(os.urandom(8), "little") | 1
        self.clear()

    def __dealloc__(self):
        cdef size_t i
        for i in range(3):
            unmap_pages(&self.shelves[i].pages)

    cdef int apply(
        self, Action action, const uint8_t* text, const Span* spans, size_t n, int64_t* values
    ) except -1 nogil:
        cdef uint64_t masks[3][(MAX_SPANS >> 6) + 1]
        cdef Short shorts[BATCH]
        cdef Medium mediums[BATCH]
        cdef Long longs[BATCH]
        cdef size_t i, blocks = (n + 63) // 64
        self.kernel.mark_lengths(<const uint32_t*>spans, blocks, masks[0], masks[1])
        for i in range(blocks):
            masks[2][i] = ~masks[1][i]
            masks[1][i] &= ~masks[0][i]
        if n % 64:
            for i in range(3):
                masks[i][blocks - 1] &= (<uint64_t>1 << n % 64) - 1
        cdef Shelf* shelves = self.shelves
        apply_class(self, shelves, &shorts[0], action, text, spans, masks[0], blocks, values)
        apply_class(self, shelves + 1, &mediums[0], action, text, spans, masks[1], blocks, values)
        apply_class(self, shelves + 2, &longs[0], action, text, spans, masks[2], blocks, values)
        return 0

    cdef bint contains(self, const uint8_t* key, size_t size) noexcept nogil:
        cdef Short small
        cdef Medium medium
        cdef Long large
        if size - 1 < 8:
            return holds(self, &self.shelves[0], &small, key, size)
        if size - 1 < 24:
            return holds(self, &self.shelves[1], &medium, key, size)
        return holds(self, &self.shelves[2], &large, key, size)

    cdef size_t footprint(self) noexcept nogil:
        cdef size_t total = self.arena.size + self.size * self.per_key
        cdef size_t i
        for i in range(3):
            total += self.shelves[i].pages.size
        return total

    cdef bint is_full(self) noexcept nogil:
        return self.size and (self.crowded or self.footprint() > self.room)

    cdef Sorter drain(self, size_t* plain):
        cdef Sorter sorter = Sorter(self.size, self)
        cdef Item* ends[2]
        ends[0], ends[1] = sorter.items + self.size, sorter.items
        with nogil:
            gather(self, &self.shelves[0], <Short*>self.shelves[0].pages.data, ends)
            gather(self, &self.shelves[1], <Medium*>self.shelves[1].pages.data, ends)
            gather(self, &self.shelves[2], <Long*>self.shelves[2].pages.data, ends)
        sorter.size, plain[0] = self.size, ends[1] - sorter.items
        return sorter

    cdef int clear(self) except -1 nogil:
        empty(self, &self.shelves[0], <Short*>NULL)
        empty(self, &self.shelves[1], <Medium*>NULL)
        empty(self, &self.shelves[2], <Long*>NULL)
        self.arena.release()
        self.size, self.crowded = 0, False
        return 0
