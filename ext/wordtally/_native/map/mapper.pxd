from libc.stdint cimport int64_t, uint8_t

from wordtally._native.combine.combiner cimport Combiner
from wordtally._native.core.memory cimport Buffer
from wordtally._native.tokenize.refine cimport Refiner
from wordtally._native.map.stream cimport Documents, TokenStream
from wordtally._native.tokenize.scanner cimport Scanner


cdef class Mapper:
    cdef Refiner refiner
    cdef readonly TokenStream stream
    cdef Buffer spare
    cdef readonly int64_t tokens  # counted without passing through the stream
    cdef readonly size_t spills
    # Take one block of padded text.
    cdef int map(self, const uint8_t* text, size_t size, Documents documents) except -1


cdef class ChunkMapper(Mapper):
    cdef Scanner scanner
    cdef Combiner chunks
