"""From a full combiner to the items that are sorted."""
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from wordtally._native.core.bits cimport leading_zeros, sort_prefix
from wordtally._native.combine.combiner cimport FLAG, Combiner, Shelf
from wordtally._native.core.memory cimport Buffer
from wordtally._native.combine.slots cimport STRETCH, Inline, Medium, Record, Short, find_filled
from wordtally._native.reduce.sort cimport Item, Sorter, make_ref

# Items are placed from both ends of their array: flagged keys last, and the others first.
cdef struct Ends:
    Item* first
    Item* last
    int64_t flag  # 0 if the table flags nothing, and so may hold any values


cdef inline void place(Ends* ends, int64_t* value, size_t size) noexcept nogil:
    """Every key follows its value."""
    cdef const uint8_t* key = <const uint8_t*>(value + 1)
    cdef bint flagged = value[0] & ends.flag != 0
    cdef Item* item = ends.last - 1 if flagged else ends.first
    item.prefix, item.ref = sort_prefix(key, size), make_ref(key, size)
    if flagged:
        value[0] -= FLAG
    ends.first += not flagged
    ends.last -= flagged


cdef Ends gather_slots(const Shelf* shelf, Inline* slots, Ends ends) noexcept nogil:
    """Decodes the keys in place."""
    cdef uint32_t filled[STRETCH]
    cdef uint64_t padding = shelf.hasher.padding
    cdef size_t _, i, size, word, words = sizeof(slots.key) // 8
    cdef Inline* slot
    for _ in range(shelf.slots // STRETCH if shelf.used else 0):
        for i in range(find_filled(slots, filled)):
            slot = slots + filled[i]
            word = 0 if words == 1 else 1 + (slot.key[words - 1] != 0)
            size = 8 * word + 8 - (leading_zeros(slot.key[word]) >> 3)
            for word in range(words):
                slot.key[word] ^= padding
            place(&ends, &slot.value, size)
        slots += STRETCH
    return ends


cdef Ends gather_records(Buffer addresses, Ends ends) noexcept nogil:
    cdef Record** records = <Record**>addresses.data
    cdef size_t i
    for i in range(addresses.size // sizeof(Record*)):
        place(&ends, &records[i].value, records[i].size)
    return ends


cdef Sorter drain(Combiner table, size_t* unflagged):
    cdef Sorter sorter = Sorter(table.size, table)
    cdef Ends ends = Ends(sorter.items, sorter.items + table.size, FLAG * (table.inspector != NULL))
    with nogil:
        ends = gather_slots(&table.shelves[0], <Short*>table.shelves[0].pages.data, ends)
        ends = gather_slots(&table.shelves[1], <Medium*>table.shelves[1].pages.data, ends)
        ends = gather_records(table.records, ends)
    sorter.size, unflagged[0] = table.size, ends.first - sorter.items
    return sorter
