"""Choosing rows by their text."""
from libc.string cimport memcmp

from wordtally._native.core.columns cimport Numbers, Text


def rows_starting_with(Text strings not None, bytes prefix not None):
    """Return the numbers of the rows whose strings start with the prefix."""
    cdef Numbers found = Numbers(strings.rows)
    cdef const char* start = prefix
    cdef size_t size = len(prefix)
    cdef Py_ssize_t i
    found.rows = 0
    for i in range(strings.rows):
        if strings.keys[i].size >= size and memcmp(strings.keys[i].data, start, size) == 0:
            found.values[found.rows] = i
            found.rows += 1
    return found
