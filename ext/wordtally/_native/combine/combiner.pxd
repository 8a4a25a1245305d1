cimport cython
from libc.stdint cimport int64_t, uint8_t

from wordtally._native.core.kernel cimport Hasher
from wordtally._native.core.memory cimport Arena, Buffer, Pages
from wordtally._native.tokenize.scanner cimport Span

cdef extern from *:
    const int64_t FLAG "(1LL << 62)"

cdef enum Action:
    COUNT  # add 1 to each key
    ADD  # add values[i] to each key
    NUMBER  # number new keys from 0, and put each key's number in values[i]
    FIND  # put each key's value in values[i], or 0; insert nothing

# An open-addressing table for the keys of one length class.
cdef struct Shelf:
    Pages pages
    Hasher hasher
    size_t slots, used

# Sees each new key that is over 1 KB, or holds a NUL or a byte beyond ASCII. It may raise, or
# return true to flag the key, whose count then starts from FLAG.
ctypedef int (*Inspector)(void* context, const uint8_t* key, size_t size) except -1 nogil


@cython.final
cdef class Combiner:
    cdef Shelf shelves[3]
    cdef Arena arena
    cdef Buffer records  # the addresses of the keys in the arena
    cdef size_t room, per_key
    cdef readonly size_t size
    cdef bint crowded
    cdef Inspector inspector
    cdef void* context

    # At most MAX_SPANS spans of padded text, and 64 more readable ones.
    cdef int apply(
        self, Action action, const uint8_t* text, const Span* spans, size_t n, int64_t* values
    ) except -1 nogil
    # Keep each key with a count of 1, and leave it to the sort to find any repeats.
    cdef int collect(self, const uint8_t* text, const Span* spans, size_t n) except -1 nogil
    cdef bint contains(self, const uint8_t* key, size_t size) noexcept nogil
    cdef size_t footprint(self) noexcept nogil
    cdef bint is_full(self) noexcept nogil
    # The hashes in a fixed, small share of all possible ones.
    cdef set sample(self)
    cdef int clear(self, bint keep_memory) except -1 nogil
