cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from wordtally._native.combine.combiner cimport Combiner
from wordtally._native.core.columns cimport Key, Numbers, Text
from wordtally._native.core.memory cimport Buffer
from wordtally._native.map.counter cimport KeyCounter
from wordtally._native.map.grams cimport Grams
from wordtally._native.tokenize.scanner cimport WINDOW, Scanner

cdef enum:
    LINE_END = 0xF9  # the placeholder for the end of a line

# A token's fate, which its first byte decides, is a sum of these.
cdef enum:
    RUNS = 1  # it is a running word
    KEPT = 2  # it stays in its place among its neighbours
    BREAKS = 4  # no key reaches across it

# Something that takes effect at an offset in the text: a new weight, or a new document.
cdef struct Event:
    size_t offset
    bint begins, is_cut
    int64_t weight
    uint64_t document
    size_t name_start, group_start, group_end  # in `names`, where the group follows the name


# Finished tokens in order, to be counted. Callers append to `text` and then call keep_up().
#
#     text     salt·of·the·▒·earth·low·tide·       · is END_OF_TOKEN, and ▒ a placeholder
#              └carried┘           ↑
#     events                       a document begins at this offset
#     names                        its name, and then its group
#
# The carried tokens have been counted already. They are there for the keys that start among them.
@cython.final
cdef class TokenStream:
    cdef Buffer text, events, names
    cdef size_t carried
    cdef uint8_t fates[256]
    cdef bint has_placeholders, ends_lines
    cdef Scanner scanner
    cdef Buffer neighbours  # the spans of the latest tokens that no break has come between
    cdef size_t held  # how many those are
    cdef Grams grams
    cdef KeyCounter counter
    cdef Combiner combiner  # the counter's
    cdef object write  # the counter's

    cdef int weigh(self, int64_t weight) except -1 nogil
    cdef int begin(self, uint64_t document, bint is_cut, Key name, Key group) except -1 nogil
    cpdef int settle(self) except -1
    cdef int count_all(self) except -1 nogil


# The places in one block of text that the stream must hear of: where documents begin and, if keys
# break at them, where lines end. A mapper calls begin_up_to() before it passes on any token at or
# after `next_start`. None of the documents is cut.
@cython.final
cdef class Boundaries:
    cdef Numbers ends
    cdef Text names, groups
    cdef uint64_t first
    cdef Py_ssize_t begun
    cdef const uint8_t* text
    cdef size_t size, next_document, next_line, next_start

    # Call this before a block's text is mapped.
    cdef void start(self, TokenStream stream, const uint8_t* text, size_t size) noexcept nogil
    cdef int begin_up_to(self, TokenStream stream, size_t offset) except -1 nogil
    # Begin exactly one more document, even an empty one.
    cdef int begin_next(self, TokenStream stream) except -1 nogil


cdef inline int keep_up(TokenStream stream) except -1 nogil:
    if stream.text.size + stream.events.size + stream.names.size > 4 * WINDOW:
        if stream.counter is not None:
            stream.count_all()
    return 0
