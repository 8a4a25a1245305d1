"""The map-side hash table. Keys of up to 8 and up to 24 bytes live in their slots."""
cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from wordtally._native.core.bits cimport copy, is_ascii, leading_zeros
from wordtally._native.core.kernel cimport Hasher, kernel
from wordtally._native.core.memory cimport Arena, Buffer, Pages, allocate, extend, map_pages
from wordtally._native.core.memory cimport unmap_pages
from wordtally._native.combine.probing cimport BATCH, Batch, holds, key_in, load_keys
from wordtally._native.combine.probing cimport load_long
from wordtally._native.combine.probing cimport approach, probe_homes, seek
from wordtally._native.combine.slots cimport STRETCH, Long, Medium, Record, Short, Slot
from wordtally._native.combine.slots cimport find_filled, hash_of, is_plain, slot_at, value_in
from wordtally._native.reduce.sort cimport SORT_BYTES
from wordtally._native.tokenize.scanner cimport MAX_SPANS, Span

import os

cdef enum:
    FEWEST_SLOTS = 1024
    SPARSE_BYTES = 4 << 20  # smaller tables are kept nearly empty, so that first probes hit


cdef int resize(Shelf* shelf, size_t slots, Slot* kind) except -1 nogil:
    cdef Pages old = shelf.pages
    map_pages(&shelf.pages, slots * sizeof(Slot))
    shelf.slots = slots
    shelf.hasher.mask = shelf.pages.size - sizeof(Slot)
    shelf.hasher.shift = leading_zeros(shelf.hasher.mask)
    cdef Hasher hasher = shelf.hasher
    cdef Slot* source = <Slot*>old.data
    cdef Slot* target = <Slot*>shelf.pages.data
    cdef uint32_t filled[STRETCH]
    cdef size_t _, i, at
    for _ in range(old.size // sizeof(Slot) // STRETCH):
        for i in range(find_filled(source, filled)):
            at = hash_of(source + filled[i], &hasher) >> hasher.shift & hasher.mask
            while slot_at(target, at).key[0]:
                at = (at + sizeof(Slot)) & hasher.mask
            slot_at(target, at)[0] = source[filled[i]]
        source += STRETCH
    unmap_pages(&old)
    return 0


cdef inline int make_room(Combiner table, Shelf* shelf, Slot* kind) except -1 nogil:
    """Grow before a batch if the budget allows, and in any case leave room for the batch."""
    cdef size_t slots = shelf.slots, size = shelf.pages.size
    if shelf.used <= (slots // 8 if size < SPARSE_BYTES else slots // 2 + slots // 8):
        return 0
    # While it grows, the old table takes the place that is kept for the sort.
    cdef size_t needed = table.footprint() + size - min(size, table.size * SORT_BYTES)
    if size <= 4 * SPARSE_BYTES and needed + 3 * size <= table.room // 2:
        resize(shelf, 4 * slots, kind)
    elif needed + size <= table.room or shelf.used + BATCH > slots - slots // 8:
        resize(shelf, 2 * slots, kind)
    elif shelf.used > slots - slots // 4:
        table.crowded = True
    return 0


cdef inline int64_t first_value(Combiner table, const uint8_t* key, size_t size) except -1 nogil:
    return FLAG * table.inspector(table.context, key, size)


cdef inline Record* add_record(Combiner table, const uint8_t* key, size_t size) except NULL nogil:
    cdef int64_t value = 0
    if table.inspector != NULL and (size > 1024 or not is_ascii(key, size)):
        value = first_value(table, key, size)
    cdef Record* record = <Record*>allocate(table.arena, sizeof(Record) + ((size + 7) & ~<size_t>7))
    record.size, record.value = size, value
    copy(<uint8_t*>(record + 1), key, size)
    (<Record**>extend(table.records, sizeof(Record*)))[0] = record
    return record


cdef inline int insert(
    Combiner table, Shelf* shelf, Slot* slot, const Batch* batch, size_t i
) except -1 nogil:
    cdef const Span* span = batch.spans + batch.picks[i]
    cdef const uint64_t* key = key_in(batch, i, slot)
    cdef size_t word
    if Slot is Long:
        slot.record = add_record(table, batch.text + span.start, span.end - span.start)
    elif table.inspector != NULL and not is_plain(key, sizeof(slot.key) // 8, shelf.hasher.padding):
        slot.value = first_value(table, batch.text + span.start, span.end - span.start)
    for word in range(sizeof(slot.key) // 8):
        slot.key[word] = key[word]
    shelf.used += 1
    table.size += 1
    return 0


cdef inline int settle(
    Combiner table, Shelf* shelf, Slot* slots, Batch* batch, size_t i, Action action
) except -1 nogil:
    """Numbers are stored inverted, so that a greater value always means a likelier key."""
    cdef Slot* slot = seek(slots, shelf.hasher.mask, batch, i)
    cdef Slot* home = slot_at(slots, batch.offsets[i])
    if slot.key[0] == 0:
        if action == FIND:
            batch.values[batch.picks[i]] = 0
            return 0
        insert(table, shelf, slot, batch, i)
        if action == NUMBER:
            value_in(slot)[0] = -<int64_t>table.size
    if action == COUNT:
        value_in(slot)[0] += 1
    elif action == ADD:
        value_in(slot)[0] += batch.values[batch.picks[i]]
    else:
        batch.values[batch.picks[i]] = value_in(slot)[0] ^ -<int64_t>(action == NUMBER)
    if Slot is not Long:
        if <int64_t>(<uint64_t>slot.value << 2) > <int64_t>(<uint64_t>home.value << 2):  # no FLAG
            slot[0], home[0] = home[0], slot[0]
    return 0


cdef int apply_batch(
    Combiner table, Shelf* shelf, Slot* slots, Batch* batch, Action action
) except -1 nogil:
    cdef size_t i
    if Slot is Long:
        # Each loop asks for the memory that the next one reads.
        for i in range(batch.size):
            load_long(shelf, batch, i)
        for i in range(batch.size):
            approach(slots, shelf.hasher.mask, batch, i)
        for i in range(batch.size):
            settle(table, shelf, slots, batch, i, action)
    else:
        load_keys(shelf, batch, slots)
        for i in range(probe_homes(slots, batch, action)):
            settle(table, shelf, slots, batch, batch.misses[i], action)
    return 0


cdef inline int apply_class(
    Combiner table, Shelf* shelf, Slot* kind, Action action, Batch* batch,
    const uint64_t* masks, size_t blocks,
) except -1 nogil:
    cdef uint32_t picks[MAX_SPANS + 64]
    cdef size_t i, start = 0, n = kernel.positions(masks, blocks, 0, picks)
    for i in range(3 if n else 0):
        picks[n + i] = picks[0]
    while start < n:
        batch.picks, batch.size = picks + start, min(n - start, <size_t>BATCH)
        make_room(table, shelf, kind)
        apply_batch(table, shelf, <Slot*>shelf.pages.data, batch, action)
        start += BATCH
    return 0


cdef list first_hashes(Shelf* shelf, Slot* slots):
    cdef size_t i
    return [hash_of(slots + i, &shelf.hasher) for i in range(shelf.slots >> 11) if slots[i].key[0]]


cdef int empty(Shelf* shelf, size_t keepable, Slot* kind) except -1 nogil:
    """Keep a shelf that was well used, since fresh pages are dear; give back the others."""
    if shelf.used > shelf.slots // 4 and shelf.pages.size <= keepable:
        memset(shelf.pages.data, 0, shelf.pages.size)
    else:
        unmap_pages(&shelf.pages)
        resize(shelf, FEWEST_SLOTS, kind)
    shelf.used = 0
    return 0


cdef uint64_t random_odd(int size) except 0:
    return int.from_bytes(os.urandom(size), "little") | 1 | <uint64_t>1 << 8 * size - 1


@cython.final
cdef class Combiner:
    """`room` bounds the table, its sort, and `per_key` bytes that the caller keeps for each key."""

    def __cinit__(self, uint8_t padding, size_t room, size_t per_key=0):
        cdef size_t shelf, i
        self.room, self.per_key, self.arena = room, per_key + SORT_BYTES, Arena()
        self.records = Buffer()
        for shelf in range(3):
            self.shelves[shelf].hasher.padding = padding * <uint64_t>0x0101010101010101
            self.shelves[shelf].hasher.last = random_odd(4)
            for i in range(4):
                self.shelves[shelf].hasher.even[i] = random_odd(8 if shelf == 2 else 4)
                self.shelves[shelf].hasher.odd[i] = random_odd(8 if shelf == 2 else 4)
        self.clear(False)

    def __dealloc__(self):
        cdef size_t i
        for i in range(3):
            unmap_pages(&self.shelves[i].pages)

    cdef int apply(
        self, Action action, const uint8_t* text, const Span* spans, size_t n, int64_t* values
    ) except -1 nogil:
        cdef uint64_t masks[3][(MAX_SPANS >> 6) + 1]
        cdef size_t i, blocks = (n + 63) // 64
        cdef Batch batch
        batch.text, batch.spans, batch.values = text, spans, values
        kernel.mark_lengths(<const uint32_t*>spans, blocks, masks[0], masks[1])
        for i in range(blocks):
            masks[2][i] = ~masks[1][i]
            masks[1][i] &= ~masks[0][i]
        if n % 64:
            for i in range(3):
                masks[i][blocks - 1] &= (<uint64_t>1 << n % 64) - 1
        apply_class(self, &self.shelves[0], <Short*>NULL, action, &batch, masks[0], blocks)
        apply_class(self, &self.shelves[1], <Medium*>NULL, action, &batch, masks[1], blocks)
        apply_class(self, &self.shelves[2], <Long*>NULL, action, &batch, masks[2], blocks)
        return 0

    cdef int collect(self, const uint8_t* text, const Span* spans, size_t n) except -1 nogil:
        cdef size_t i
        for i in range(n):
            add_record(self, text + spans[i].start, spans[i].end - spans[i].start).value += 1
        self.size += n
        return 0

    cdef bint contains(self, const uint8_t* key, size_t size) noexcept nogil:
        cdef Span span
        cdef uint32_t picks[4]
        cdef Batch batch
        memset(picks, 0, sizeof(picks))
        span.start, span.end = 0, size
        batch.text, batch.spans, batch.picks, batch.size = key, &span, picks, 1
        if size - 1 < 8:
            return holds(&self.shelves[0], &batch, <Short*>NULL)
        if size - 1 < 24:
            return holds(&self.shelves[1], &batch, <Medium*>NULL)
        return holds(&self.shelves[2], &batch, <Long*>NULL)

    cdef size_t footprint(self) noexcept nogil:
        cdef size_t i, total = self.arena.size + self.records.size + self.size * self.per_key
        for i in range(3):
            total += self.shelves[i].pages.size
        return total

    cdef bint is_full(self) noexcept nogil:
        return self.size and (self.crowded or self.footprint() > self.room)

    cdef set sample(self):
        return {
            *first_hashes(&self.shelves[0], <Short*>self.shelves[0].pages.data),
            *first_hashes(&self.shelves[1], <Medium*>self.shelves[1].pages.data),
            *first_hashes(&self.shelves[2], <Long*>self.shelves[2].pages.data),
        }

    cdef int clear(self, bint keep_memory) except -1 nogil:
        empty(&self.shelves[0], self.room * keep_memory, <Short*>NULL)
        empty(&self.shelves[1], self.room * keep_memory, <Medium*>NULL)
        empty(&self.shelves[2], self.room * keep_memory, <Long*>NULL)
        self.arena.release()
        self.records.release()
        self.size, self.crowded = 0, False
        return 0
