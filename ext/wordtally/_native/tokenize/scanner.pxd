cimport cython
from libc.stdint cimport uint8_t, uint32_t

from wordtally._native.core.kernel cimport ByteSet
from wordtally._native.core.memory cimport Borrowed, Buffer

cdef enum:
    WINDOW = 16384  # bytes scanned at a time: their spans and keys stay in cache
    MAX_SPANS = (WINDOW >> 1) + 1

cdef struct Span:
    uint32_t start, end


# Finds the chunks between blanks, one window at a time. The text must be padded.
@cython.final
cdef class Scanner:
    cdef ByteSet blanks
    cdef const uint8_t* text
    cdef size_t size, position
    cdef bint inside  # the last window ended within a chunk
    cdef size_t found
    cdef Span spans[MAX_SPANS + 64]
    cdef void start(self, const uint8_t* text, size_t size) noexcept nogil
    cdef Borrowed start_on(self, data, size_t start, size_t end, Buffer spare)
    cdef bint advance(self) noexcept nogil
