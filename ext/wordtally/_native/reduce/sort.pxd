cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from wordtally._native.core.columns cimport Key
from wordtally._native.core.memory cimport Buffer, Pages

# What is sorted. For a key, `ref` packs its address (48 bits) and its size (16 bits). The 8 bytes
# before a key hold its value; a key of BIG_KEY bytes or more has its size in the 8 before those.
cdef struct Item:
    uint64_t prefix
    uint64_t ref

cdef enum:
    BIG_KEY = 0xFFFF
    SORT_BYTES = 32  # the memory that sorting takes for each row


@cython.final
cdef class Sorter:
    cdef Pages pages
    cdef Item* items
    cdef size_t size, capacity, emitted, repeats
    cdef size_t settled  # the items before this are in their final places
    cdef bint is_begun, is_unique  # if it is known that no key repeats, none is looked for
    cdef Buffer groups, counts
    cdef object owner
    cdef int sort(self, bint keys) except -1 nogil


cdef inline uint64_t make_ref(const uint8_t* key, size_t size) noexcept nogil:
    return <uint64_t>key << 16 | min(size, <size_t>BIG_KEY)


cdef inline Key key_of(uint64_t ref) noexcept nogil:
    cdef Key key
    key.data, key.size = <const uint8_t*>(ref >> 16), ref & BIG_KEY
    if key.size == BIG_KEY:
        key.size = (<const size_t*>key.data - 2)[0]
    return key


cdef inline int64_t value_of(uint64_t ref) noexcept nogil:
    return (<const int64_t*>(ref >> 16) - 1)[0]
