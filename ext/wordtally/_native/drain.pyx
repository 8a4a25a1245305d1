"""From a full combiner to the items that are sorted."""
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from wordtally._native.bits cimport is_ascii, leading_zeros, sort_prefix
from wordtally._native.combiner cimport Combiner, Shelf
from wordtally._native.memory cimport Buffer
from wordtally._native.slots cimport STRETCH, Inline, Medium, Record, Short, find_filled, is_plain
from wordtally._native.sort cimport Item, Sorter, make_ref

# Items are placed from both ends of their array: plain ASCII keys first, and the others last.
cdef struct Ends:
    Item* plain
    Item* other


cdef inline void place(Ends* ends, const uint8_t* key, size_t size, bint plain) noexcept nogil:
    cdef Item* item = ends.plain if plain else ends.other - 1
    item.prefix, item.ref = sort_prefix(key, size), make_ref(key, size)
    ends.plain += plain
    ends.other -= not plain


cdef Ends gather_slots(const Shelf* shelf, Inline* slots, Ends ends) noexcept nogil:
    """Decodes the keys in place."""
    cdef uint32_t filled[STRETCH]
    cdef uint64_t padding = shelf.hasher.padding
    cdef size_t _, i, size, last, words = sizeof(slots.key) // 8
    cdef uint64_t* key
    cdef bint plain
    for _ in range(shelf.slots // STRETCH if shelf.used else 0):
        for i in range(find_filled(slots, filled)):
            key = slots[filled[i]].key
            plain = is_plain(key, words, padding)
            last = 0 if words == 1 else 1 + (key[words - 1] != 0)
            size = 8 * last + 8 - (leading_zeros(key[last]) >> 3)
            for last in range(words):
                key[last] ^= padding
            place(&ends, <const uint8_t*>key, size, plain)
        slots += STRETCH
    return ends


cdef Ends gather_records(Buffer records, Ends ends) noexcept nogil:
    cdef const Record* record
    cdef const uint8_t* key
    cdef size_t i
    for i in range(records.size // sizeof(Record*)):
        record = (<Record**>records.data)[i]
        key = <const uint8_t*>(record + 1)
        place(&ends, key, record.size, is_ascii(key, record.size))
    return ends


cdef Sorter drain(Combiner table, size_t* plain):
    cdef Sorter sorter = Sorter(table.size, table)
    cdef Ends ends = Ends(sorter.items, sorter.items + table.size)
    with nogil:
        ends = gather_slots(&table.shelves[0], <Short*>table.shelves[0].pages.data, ends)
        ends = gather_slots(&table.shelves[1], <Medium*>table.shelves[1].pages.data, ends)
        ends = gather_records(table.records, ends)
    sorter.size, plain[0] = table.size, ends.plain - sorter.items
    return sorter
