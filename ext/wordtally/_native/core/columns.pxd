cimport cython
from libc.stdint cimport int64_t, uint8_t

from wordtally._native.core.bits cimport common_prefix, copy
from wordtally._native.core.memory cimport Buffer, reserve

cdef struct Key:
    const uint8_t* data  # followed by PADDING readable bytes
    size_t size

cdef enum:
    BATCH_ROWS = 8192
    BATCH_BYTES = 262144


cdef class Column:
    cdef Buffer cells
    cdef Py_ssize_t rows, width
    cdef Column like(self, Py_ssize_t rows)


# Strings by reference, so that sorting, merging and filtering move no text.
@cython.final
cdef class Text(Column):
    cdef Key* keys
    cdef list owners


# 64-bit integers, or the bits of doubles.
@cython.final
cdef class Numbers(Column):
    cdef int64_t* values
    cdef readonly bint floating


# Makes a Text of new strings, each from one or more pieces.
@cython.final
cdef class TextBuilder:
    cdef Buffer data, ends
    cdef Text finish(self)


cdef inline int put(TextBuilder builder, const uint8_t* padded, size_t size) except -1 nogil:
    copy(reserve(builder.data, size), padded, size)
    builder.data.size += size
    return 0


cdef inline int end_key(TextBuilder builder) except -1 nogil:
    (<size_t*>reserve(builder.ends, sizeof(size_t)))[0] = builder.data.size
    builder.ends.size += sizeof(size_t)
    return 0


cdef inline int compare(const Key* a, const Key* b) noexcept nogil:
    """Return a number with the sign of a - b. Keys that differ early take no branch."""
    cdef size_t limit = min(a.size, b.size)
    cdef size_t at = common_prefix(a.data, b.data, limit)
    cdef int by_byte = <int>a.data[at] - <int>b.data[at]
    cdef int by_size = (a.size > b.size) - (a.size < b.size)
    return by_size ^ (by_size ^ by_byte) & -<int>(at < limit)
