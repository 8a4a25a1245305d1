cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from wordtally._native.core.columns cimport Key
from wordtally._native.core.memory cimport Buffer
from wordtally._native.map.groups cimport Groups
from wordtally._native.reduce.sort cimport Sorter

cdef struct Term:
    int64_t count
    uint32_t documents
    uint32_t latest  # its last posting; while spilling, its place in word order

cdef struct Posting:
    int64_t count
    uint64_t term

cdef struct Document:
    uint64_t number
    size_t end, name_end  # of its postings, and of its name
    int64_t running  # words
    bint cut  # other mappers or spills may hold more of it


# Counts the terms of each document, by the numbers that the combiner gave them.
@cython.final
cdef class Postings:
    cdef bint per_document, doc_freq, has_heads, skips_empty
    cdef Buffer terms, postings, documents, names
    cdef size_t first  # the first posting of the last document, which is still open

    cdef int begin(self, uint64_t number, bint cut, Key name) except -1 nogil
    cdef int note(
        self, const int64_t* numbers, const int64_t* weights, size_t n, size_t known,
        int64_t running,
    ) except -1 nogil
    cdef size_t footprint(self) noexcept nogil
    cdef int spill(self, Sorter terms, Groups groups, write, bint finished) except -1
