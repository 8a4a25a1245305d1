cimport cython
from libc.stdint cimport uint8_t

from wordtally._native.combine.combiner cimport Combiner
from wordtally._native.core.memory cimport Buffer


# Python does this step, so each word's answer is remembered.
#
#   words:    word -> its number n, in order of arrival
#   ends:     0, then for each n the offset in `answers` at which its answer ends
#   answers:  the answers one after another, each a token with its END_OF_TOKEN, or nothing
@cython.final
cdef class LastStep:
    cdef object root_of, is_kept
    cdef Combiner words
    cdef Buffer ends, answers
    # Append the answer for a padded word. The word may lie in `out`, past its size.
    cdef int answer(self, const uint8_t* word, size_t size, Buffer out) except -1 nogil
