cimport cython
from libc.stdint cimport uint8_t

from wordtally._native.core.memory cimport Buffer


# ICU's word breaker. Making one costs as much as cutting 20 bytes, so pieces of text can be queued
# and then share one. A line feed ends each piece, and no rule or dictionary looks across it.
#
#     queued    我们喜欢 LF 北京，Debian LF ภาษาไทย LF
#                          ↑ done: the pieces before this offset have been given out
@cython.final
cdef class Dictionary:
    cdef Buffer queued
    cdef size_t done
    cdef object shared  # the iterator of the queue's segments, once the first piece is asked for

    cdef int queue(self, const uint8_t* piece, size_t size) except -1 nogil
    # An iterator from which the caller takes the piece's segments, and one more, with next().
    # A for loop would rewind it.
    cdef segments(self, const uint8_t* piece, size_t size)
