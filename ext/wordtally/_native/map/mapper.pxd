from libc.stdint cimport int64_t, uint8_t

from wordtally._native.combine.combiner cimport Combiner
from wordtally._native.core.memory cimport Buffer
from wordtally._native.tokenize.refine cimport Refiner
from wordtally._native.map.stream cimport Boundaries, TokenStream
from wordtally._native.tokenize.scanner cimport Scanner


cdef class Mapper:
    cdef Refiner refiner
    cdef readonly TokenStream stream
    cdef Buffer spare
    cdef readonly int64_t tokens  # counted without passing through the stream
    cdef readonly size_t spills
    # Get ready for a block of padded text, and return it or a mended copy.
    cdef const uint8_t* prepare(
        self, const uint8_t* text, size_t size, Boundaries boundaries
    ) except NULL
    # Take one block of padded text.
    cdef int map(self, const uint8_t* text, size_t size, Boundaries boundaries) except -1


cdef class ChunkMapper(Mapper):
    cdef Scanner scanner
    cdef Combiner chunks
