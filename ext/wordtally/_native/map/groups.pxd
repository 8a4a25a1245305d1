cimport cython
from libc.stdint cimport int64_t, uint8_t

from wordtally._native.combine.combiner cimport Combiner
from wordtally._native.core.columns cimport Key, TextBuilder, put
from wordtally._native.core.memory cimport Buffer, extend
from wordtally._native.reduce.rowkeys cimport WORD, after
from wordtally._native.reduce.sort cimport Sorter

cdef struct Group:
    int64_t running  # words
    Key head  # the key of its head row; set while spilling, as are these two:
    size_t first, end  # its place among the sorted terms


# The groups that a mapper has seen since its last spill. In the mapper's table a key starts with
# its group's code, which is short however long the name is. The name takes its place in a run.
#
#     in the table   code | word             the code is the group's number, 7 bits to a byte,
#     in a run       name | WORD | word      with the top bit set in all but the last
@cython.final
cdef class Groups:
    cdef Combiner numbers  # of the head keys
    cdef Buffer groups, head, staged  # `head` is the head key of the current group
    cdef size_t current, code_size
    cdef uint8_t code[8]

    cdef int enter(self, Key name) except -1 nogil
    cdef size_t footprint(self) noexcept nogil
    # Put terms that are sorted by code in the order of their names, and write the head rows,
    # with as many columns of numbers as the rows of words have.
    cdef int arrange(self, Sorter terms, write, size_t width) except -1
    # Forget every group but the current one.
    cdef int clear(self) except -1


cdef inline Group* group_at(Groups self, size_t number) noexcept nogil:
    return <Group*>self.groups.data + number


cdef inline size_t read_code(Key* key) noexcept nogil:
    """Take the code off a key, and return the group's number."""
    cdef size_t number = 0, size = 0
    while True:
        number |= <size_t>(key.data[size] & 127) << 7 * size
        size += 1
        if key.data[size - 1] < 128:
            key[0] = after(key, size)
            return number


cdef inline int put_named(Groups self, TextBuilder builder, Key key) except -1 nogil:
    """Put a key of the table as a run holds it. The groups must have been arranged."""
    cdef Key head = group_at(self, read_code(&key)).head
    put(builder, head.data, head.size - 1)
    extend(builder.data, 1)[0] = WORD
    return put(builder, key.data, key.size)
