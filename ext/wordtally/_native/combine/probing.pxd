# Finding a batch of keys in one shelf of the combiner. Nothing here inserts a key.
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from wordtally._native.core.bits cimport common_prefix, leading_zeros, prefetch
from wordtally._native.combine.combiner cimport ADD, COUNT, NUMBER, Action, Shelf
from wordtally._native.core.kernel cimport kernel
from wordtally._native.combine.slots cimport Inline, Long, Medium, Record, Short, Slot
from wordtally._native.combine.slots cimport hash_long, same_words, slot_at
from wordtally._native.tokenize.scanner cimport Span

cdef enum:
    BATCH = 512  # keys that are hashed before any of them is probed
    AHEAD = 128  # probes between a prefetch and its use

# Keys of one length class, on their way into its shelf.
cdef struct Batch:
    const uint8_t* text
    const Span* spans
    const uint32_t* picks
    int64_t* values
    size_t size
    uint64_t keys[4 * BATCH]
    uint64_t offsets[BATCH]  # of their home slots
    uint32_t misses[BATCH]


cdef inline const uint64_t* key_in(const Batch* batch, size_t i, const Slot* kind) noexcept nogil:
    if Slot is Medium:
        return batch.keys + 4 * i
    else:
        return batch.keys + i


cdef inline void load_keys(const Shelf* shelf, Batch* batch, Inline* kind) noexcept nogil:
    (kernel.load_short if Inline is Short else kernel.load_medium)(
        batch.text, <const uint32_t*>batch.spans, batch.picks, batch.size, &shelf.hasher,
        batch.keys, batch.offsets,
    )


cdef inline void load_long(const Shelf* shelf, Batch* batch, size_t i) noexcept nogil:
    cdef Span span = batch.spans[batch.picks[i]]
    batch.keys[i] = hash_long(batch.text + span.start, span.end - span.start, &shelf.hasher)
    batch.offsets[i] = batch.keys[i] >> shelf.hasher.shift & shelf.hasher.mask
    prefetch(shelf.pages.data + batch.offsets[i])
    prefetch(shelf.pages.data + batch.offsets[i] + 64)


cdef inline uint64_t probe_block(
    Inline* slots, const Batch* batch, size_t start, size_t end, Action action
) noexcept nogil:
    """Settle the keys that are in their home slots, with no branch, and mark the others."""
    cdef uint64_t hits = ~<uint64_t>0
    cdef int64_t hit, flip = -<int64_t>(action == NUMBER)
    cdef const uint32_t* picks = batch.picks
    cdef int64_t* values = batch.values
    cdef Inline* home
    cdef size_t i
    for i in range(start, end):
        home = slot_at(slots, batch.offsets[i])
        hit = same_words(home, key_in(batch, i, slots))
        if action == COUNT:
            home.value += hit
        elif action == ADD:
            home.value += values[picks[i]] & -hit
        else:
            values[picks[i]] = home.value ^ flip
        hits = 2 * hits + hit
    return ~hits


cdef inline void prefetch_homes(
    const void* slots, const Batch* batch, size_t start, size_t end
) noexcept nogil:
    """In a loop of their own, so that the CPU walks the page tables for several at once."""
    cdef size_t i
    for i in range(start, min(end, batch.size)):
        prefetch(<const uint8_t*>slots + batch.offsets[i])


cdef inline size_t probe_homes(Inline* slots, Batch* batch, Action action) noexcept nogil:
    """Most keys are in their home slot. The rest are listed, and their number returned."""
    cdef size_t i, start = 0, end, missed = 0
    cdef uint64_t misses
    prefetch_homes(slots, batch, 0, AHEAD)
    while start < batch.size:
        end = min(start + 64, batch.size)
        prefetch_homes(slots, batch, start + AHEAD, end + AHEAD)
        if action == COUNT:  # a constant action keeps its test out of the loop
            misses = probe_block(slots, batch, start, end, COUNT)
        elif action == ADD:
            misses = probe_block(slots, batch, start, end, ADD)
        else:
            misses = probe_block(slots, batch, start, end, action)
        while misses:
            i = end - 64 + leading_zeros(misses)
            misses ^= <uint64_t>1 << 63 - leading_zeros(misses)
            batch.misses[missed] = i
            missed += 1
            prefetch(<uint8_t*>slots + batch.offsets[i] + 64)
            if Inline is Medium:
                prefetch(<uint8_t*>slots + batch.offsets[i] + 128)
        start = end
    return missed


cdef inline void approach(Long* slots, uint64_t mask, Batch* batch, size_t i) noexcept nogil:
    """Move a long key's offset to the first slot that may be its own, and prefetch the record."""
    cdef uint64_t at = batch.offsets[i], hashed = batch.keys[i]
    while (slot_at(slots, at).key[0] != hashed) & (slot_at(slots, at).key[0] != 0):
        at = (at + sizeof(Long)) & mask
    batch.offsets[i] = at
    cdef Span span = batch.spans[batch.picks[i]]
    cdef size_t last = sizeof(Record) + span.end - span.start + 31  # that a comparison reads
    cdef const uint8_t* record = <const uint8_t*>slot_at(slots, at).record
    if record != NULL:
        prefetch(record)
        prefetch(record + 64)
        prefetch(record + min(last, <size_t>128))


cdef inline Slot* seek(Slot* slots, uint64_t mask, const Batch* batch, size_t i) noexcept nogil:
    """The slot that holds a key, or the empty one where it belongs."""
    cdef uint64_t at = batch.offsets[i]
    cdef const Span* span = batch.spans + batch.picks[i]
    cdef Slot* slot
    while True:
        slot = slot_at(slots, at)
        if same_words(slot, key_in(batch, i, slots)):
            if Slot is not Long:
                return slot
            elif slot.record.size == span.end - span.start and slot.record.size == common_prefix(
                <const uint8_t*>(slot.record + 1), batch.text + span.start, span.end - span.start
            ):
                return slot
        elif slot.key[0] == 0:
            return slot
        at = (at + sizeof(Slot)) & mask


cdef inline bint holds(const Shelf* shelf, Batch* batch, Slot* kind) noexcept nogil:
    if Slot is Long:
        load_long(shelf, batch, 0)
    else:
        load_keys(shelf, batch, kind)
    return seek(<Slot*>shelf.pages.data, shelf.hasher.mask, batch, 0).key[0] != 0
