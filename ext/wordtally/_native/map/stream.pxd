cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from wordtally._native.core.columns cimport Numbers, Text
from wordtally._native.combine.combiner cimport Combiner
from wordtally._native.core.memory cimport Buffer
from wordtally._native.map.postings cimport Postings
from wordtally._native.tokenize.scanner cimport MAX_SPANS, WINDOW, Scanner, Span

cdef enum:
    MAX_NGRAM = 100

# Something that takes effect at an offset in the stream: a new weight, or a new document.
cdef struct Mark:
    size_t offset
    int64_t weight
    bint begins, cut
    uint64_t document
    size_t name_start, name_end
    size_t gram  # how many n-grams of the batch come before it


# Finished tokens in order, to be counted. Callers append to `text` and then call keep_up().
@cython.final
cdef class TokenStream:
    cdef Buffer text, marks, names
    cdef size_t carried  # leading tokens that only give context to the n-grams after them
    cdef size_t shortest, longest
    cdef Scanner scanner
    cdef Combiner combiner
    cdef Postings postings
    cdef object write
    cdef int64_t weight
    cdef size_t marks_read, marks_done, pending
    cdef readonly int64_t tokens  # the sum of the counts
    cdef readonly size_t spills
    cdef Span spans[MAX_SPANS + MAX_NGRAM]
    cdef Span grams[MAX_SPANS + 64]
    cdef int64_t weights[MAX_SPANS]
    cdef int64_t numbers[MAX_SPANS]

    cdef int weigh(self, int64_t weight) except -1 nogil
    cdef int begin(
        self, uint64_t document, bint cut, const uint8_t* name, size_t size
    ) except -1 nogil
    cpdef int settle(self) except -1
    cdef int count_all(self) except -1 nogil


# The documents in one block of text. None of them is cut.
cdef class Boundaries:
    cdef Numbers ends
    cdef Text names, groups
    cdef uint64_t first
    cdef Py_ssize_t begun
    cdef size_t next_start
    # Call this before a block's text is mapped.
    cdef void start(self, TokenStream stream, const uint8_t* text, size_t size) noexcept nogil
    cdef int begin_up_to(self, TokenStream stream, size_t offset) except -1 nogil


cdef class Documents(Boundaries):
    pass


cdef inline int keep_up(TokenStream stream) except -1 nogil:
    if stream.text.size + stream.marks.size + stream.names.size > 4 * WINDOW and stream.write is not None:
        stream.count_all()
    return 0
