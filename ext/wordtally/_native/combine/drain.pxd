from wordtally._native.combine.combiner cimport Combiner
from wordtally._native.reduce.sort cimport Sorter


# A table's keys and values, unsorted, and first the `unflagged` ones. They stay in the table's
# memory, which is of no other use until it is cleared.
cdef Sorter drain(Combiner table, size_t* unflagged)
