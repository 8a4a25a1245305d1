cimport cython
from libc.stdint cimport uint8_t, uint32_t

from wordtally._native.core.memory cimport Buffer


@cython.final
cdef class Casing:
    cdef bint fold, turkic
    cdef str form
    cdef uint32_t unstable  # the properties of text that `form` may change
    # Emit a valid, padded token in this case.
    cdef int emit(self, const uint8_t* token, size_t size, Buffer out) except -1 nogil
    cpdef str apply(self, str text)
