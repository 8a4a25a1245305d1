# Hashes for filters. They only rule text out, so they need no seed and may collide.
from libc.stdint cimport uint8_t, uint64_t

from wordtally._native.core.bits cimport load, low_bytes, uint128


cdef inline uint64_t fold(uint64_t a, uint64_t b) noexcept nogil:
    cdef uint128 product = <uint128>(a ^ 0x9E3779B97F4A7C15ULL) * (b ^ 0xC2B2AE3D27D4EB4FULL)
    return <uint64_t>product ^ <uint64_t>(product >> 64)


cdef inline uint64_t fingerprint(const uint8_t* text, size_t size) noexcept nogil:
    """A hash of the size and of the first, middle and last eight bytes. Any size costs the same."""
    if size < 8:
        return fold(fold(load(text) & low_bytes(size), size), 0)
    return fold(fold(load(text), load(text + size - 8)), load(text + size // 2 - 4) + size)


cdef inline size_t word_for(uint64_t hashed, size_t words) noexcept nogil:
    """Which word of a Bloom filter holds the bits of a hash."""
    return <size_t>(<uint128>hashed * words >> 64)


cdef inline uint64_t bits_of(uint64_t hashed) noexcept nogil:
    cdef uint64_t one = 1
    return one << (hashed & 63) | one << (hashed >> 6 & 63) | one << (hashed >> 12 & 63)
