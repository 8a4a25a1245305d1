"""What the mappers share. Each takes blocks of text that are cut at blanks.

A block is bytes `start` to `end` of any buffer. Nothing outside the buffer is read.
"""
from libc.stdint cimport INT32_MAX, SIZE_MAX, uint8_t

from wordtally._native.core.columns cimport Numbers
from wordtally._native.combine.combiner cimport Combiner
from wordtally._native.core.memory cimport Borrowed, Buffer
from wordtally._native.tokenize.refine cimport Refiner
from wordtally._native.map.stream cimport Documents, TokenStream
from wordtally._native.tokenize.scanner cimport Scanner


cdef class Mapper:
    def __init__(self, Refiner refiner not None, TokenStream stream not None):
        self.refiner, self.stream, self.spare = refiner, stream, Buffer()

    cdef int map(self, const uint8_t* text, size_t size, Documents documents) except -1:
        raise NotImplementedError

    def feed(self, data, size_t start, size_t end, Documents documents=None):
        cdef Borrowed block = Borrowed(data)
        if end - start > INT32_MAX:
            raise ValueError("too much text for one block")
        if documents is None:
            documents = Documents(Numbers(0), 0)
        self.map(block.padded(start, end, self.spare), end - start, documents)
        documents.begin_up_to(self.stream, SIZE_MAX)
        if self.spare.capacity > 8 << 20:
            self.spare.release()

    def is_half_full(self):
        return 2 * self.stream.combiner.footprint() > self.stream.combiner.room

    def flush(self, bint finished=True):
        """Write out all that has been counted."""
        self.stream.flush(finished)


cdef int check_chunk(void* refiner, const uint8_t* chunk, size_t size) except -1 nogil:
    return (<Refiner>refiner).check(chunk, size)


cdef class ChunkMapper(Mapper):
    """Keeps a table of the distinct chunks. Each is checked, and perhaps flagged, as it enters."""

    def __init__(self, refiner, stream, bytes blanks, size_t room):
        Mapper.__init__(self, refiner, stream)
        if b"\n" not in blanks:
            raise ValueError("a line feed pads the keys, so it must be a blank")
        self.scanner = Scanner(blanks)
        self.chunks = Combiner(ord("\n"), room)
        self.chunks.inspector, self.chunks.context = check_chunk, <void*>self.refiner
