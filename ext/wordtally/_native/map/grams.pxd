from libc.stdint cimport uint8_t

from wordtally._native.map.counter cimport KeyCounter
from wordtally._native.tokenize.scanner cimport Span


# Makes keys of neighbouring tokens, which lie in the counter's text with one blank between them.
cdef class Grams:
    cdef size_t reach  # how many tokens before its last one a key can start
    cdef size_t most_bytes  # from the start of a key's first token to the end of its last
    cdef bint is_limit  # a longer key is an error; otherwise it is only of no interest
    # Queue the keys whose last token is among tokens[first:end].
    cdef int form(
        self, KeyCounter counter, const Span* tokens, size_t first, size_t end
    ) except -1 nogil
    # Write out whatever it holds itself.
    cdef int finish(self, KeyCounter counter) except -1
    cdef int refuse_length(self) except -1 nogil


cdef inline bint is_placeholder(uint8_t first_byte) noexcept nogil:
    """Whether a token stands for something that is not counted. UTF-8 has no such bytes."""
    return 0xF8 <= first_byte <= 0xFD
