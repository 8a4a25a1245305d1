cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from wordtally._native.memory cimport Borrowed, Buffer

cdef extern from "kernel.h" nogil:
    ctypedef struct ByteSet "wt_byte_set":
        uint8_t low[16]
        uint8_t high[16]
        uint8_t member[256]

    ctypedef struct Hasher "wt_hasher":
        uint64_t padding
        uint64_t even[4]
        uint64_t odd[4]
        uint64_t last, shift, mask

    uint64_t hash_words "wt_hash"(const Hasher*, const uint64_t* key, int words)

    ctypedef void (*KeyLoader "wt_key_loader")(
        const uint8_t*, const uint32_t*, const uint32_t*, size_t, const Hasher*,
        uint64_t*, uint64_t*
    ) noexcept nogil

    ctypedef struct Kernel "wt_kernel":
        const char* name
        int (*supported)() noexcept nogil
        void (*mark_bytes)(const uint8_t*, size_t, const ByteSet*, uint64_t*) noexcept nogil
        void (*mark_lengths)(const uint32_t*, size_t, uint64_t*, uint64_t*) noexcept nogil
        size_t (*positions)(const uint64_t*, size_t, uint32_t, uint32_t*) noexcept nogil
        KeyLoader load_short, load_medium

cdef enum:
    WINDOW = 16384  # bytes scanned at a time: their spans and keys stay in cache
    MAX_SPANS = (WINDOW >> 1) + 1

cdef struct Span:
    uint32_t start, end

cdef const Kernel* find_kernel(str name) except NULL


# Finds the chunks between blanks, one window at a time. The text must be padded.
@cython.final
cdef class Scanner:
    cdef const Kernel* kernel
    cdef ByteSet blanks
    cdef const uint8_t* text
    cdef size_t size, position
    cdef bint inside  # the last window ended within a chunk
    cdef size_t found
    cdef Span spans[MAX_SPANS + 64]
    cdef void start(self, const uint8_t* text, size_t size) noexcept nogil
    cdef Borrowed start_on(self, data, size_t start, size_t end, Buffer spare)
    cdef bint advance(self) noexcept nogil
