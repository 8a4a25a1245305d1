# Word-at-a-time helpers. Every key in the engine is followed by at least PADDING readable
# bytes, so these load past its end and mask off what they do not need.
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy

cdef extern from * nogil:
    ctypedef unsigned long long uint128 "unsigned __int128"
    int trailing_zeros "__builtin_ctzll"(uint64_t)
    int leading_zeros "__builtin_clzll"(uint64_t)
    uint64_t swap_bytes "__builtin_bswap64"(uint64_t)
    void prefetch "__builtin_prefetch"(const void*)
    bint add_overflows "__builtin_add_overflow"(...)
    bint rarely "unlikely"(bint)

cdef extern from "compare.h" nogil:
    size_t agreeing "wt_agreeing"(const uint8_t*, const uint8_t*)  # of the first 32 bytes

cdef enum:
    PADDING = 64


cdef inline uint64_t load(const uint8_t* source) noexcept nogil:
    cdef uint64_t word
    memcpy(&word, source, 8)
    return word


cdef inline void store(uint8_t* target, uint64_t word) noexcept nogil:
    memcpy(target, &word, 8)


cdef inline uint64_t low_bytes(size_t size) noexcept nogil:
    """A mask of the first `size` bytes of a word, for sizes from 0 to 7."""
    return (<uint64_t>1 << 8 * size) - 1


cdef inline void copy(uint8_t* target, const uint8_t* source, size_t size) noexcept nogil:
    """memcpy between padded buffers, with no branch on the size of an ordinary word."""
    memcpy(target, source, 32)
    if size > 32:
        memcpy(target + 32, source + 32, size - 32)


cdef inline size_t common_prefix(const uint8_t* a, const uint8_t* b, size_t limit) noexcept nogil:
    cdef size_t step = agreeing(a, b), at = step
    while (step == 32) & (at < limit):
        step = agreeing(a + at, b + at)
        at += step
    return min(at, limit)


cdef inline uint64_t sort_prefix(const uint8_t* key, size_t size) noexcept nogil:
    """Seven bytes and min(size, 8): orders as the keys do, and tells `a` from `a` and a NUL."""
    return swap_bytes(load(key) & low_bytes(min(size, <size_t>7))) | min(size, <size_t>8)


cdef inline uint64_t unusual_bytes(uint64_t word) noexcept nogil:
    """Not zero if the word holds a NUL or a byte beyond ASCII."""
    return (word | (word - <uint64_t>0x0101010101010101)) & <uint64_t>0x8080808080808080


cdef inline bint is_ascii(const uint8_t* text, size_t size) noexcept nogil:
    """Whether every byte is from 1 to 127."""
    cdef uint64_t found = 0
    cdef size_t i
    for i in range(size >> 3):
        found |= unusual_bytes(load(text + 8 * i))
    return not found | unusual_bytes(load(text + size - (size & 7))) & low_bytes(size & 7)
