"""The dictionary page of a Parquet column of strings: a length of 4 bytes, a string, and so on."""
from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from wordtally._native.core.memory cimport Borrowed


def longest_entry(page):
    """Return the length of the longest string. That of a damaged page is at most its size."""
    cdef Borrowed source = Borrowed(page)
    cdef size_t at = 0, longest = 0
    cdef uint32_t size
    while at + 4 <= source.size:
        memcpy(&size, source.data + at, 4)
        at, longest = at + 4 + size, max(longest, size)
    return min(longest, source.size)
