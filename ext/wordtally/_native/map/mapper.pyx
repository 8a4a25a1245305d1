"""What the mappers share. Each takes blocks of text that are cut where its scanner allows.

A block is bytes `start` to `end` of any buffer. Nothing outside the buffer is read.
"""
from libc.stdint cimport INT32_MAX, SIZE_MAX, uint8_t
from libc.string cimport memchr

from wordtally._native.core.columns cimport Numbers
from wordtally._native.combine.combiner cimport Combiner
from wordtally._native.core.memory cimport Borrowed, Buffer, append
from wordtally._native.tokenize.refine cimport Refiner
from wordtally._native.map.stream cimport Boundaries, TokenStream
from wordtally._native.tokenize.scanner cimport Scanner

# A table pads its keys with a byte that none of them holds.
cdef enum:
    LINE_FEED = 0x0A
    NEVER_TEXT = 0xFF  # for lossless chunks, which may hold any byte of UTF-8


cdef class Mapper:
    def __init__(self, Refiner refiner not None, TokenStream stream not None):
        self.refiner, self.stream, self.spare = refiner, stream, Buffer()

    cdef int map(self, const uint8_t* text, size_t size, Boundaries boundaries) except -1:
        raise NotImplementedError

    cdef const uint8_t* prepare(
        self, const uint8_t* text, size_t size, Boundaries boundaries
    ) except NULL:
        return text

    def feed(self, data, size_t start, size_t end, Boundaries boundaries=None):
        """Count data[start:end]. With no `boundaries`, it continues the present document."""
        cdef Borrowed block = Borrowed(data)
        if end - start > INT32_MAX:
            raise ValueError("too much text for one block")
        if boundaries is None:
            boundaries = Boundaries(Numbers(0), 0)
        cdef const uint8_t* text = block.padded(start, end, self.spare)
        text = self.prepare(text, end - start, boundaries)
        boundaries.start(self.stream, text, end - start)
        self.map(text, end - start, boundaries)
        boundaries.begin_up_to(self.stream, SIZE_MAX)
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

    def __init__(self, refiner, stream, Scanner scanner not None, size_t room):
        Mapper.__init__(self, refiner, stream)
        self.scanner = scanner
        if not self.scanner.lossless and not self.scanner.blanks.member[LINE_FEED]:
            raise ValueError("a line feed pads the keys, so it must be a blank")
        self.chunks = Combiner(NEVER_TEXT if self.scanner.lossless else LINE_FEED, room)
        self.chunks.inspector, self.chunks.context = check_chunk, <void*>self.refiner

    cdef const uint8_t* prepare(
        self, const uint8_t* text, size_t size, Boundaries boundaries
    ) except NULL:
        cdef size_t i
        if not self.scanner.lossless:
            return text
        if memchr(text, NEVER_TEXT, size) != NULL:  # another invalid byte takes its place
            if text != self.spare.data:
                self.spare.size = 0
                append(self.spare, text, size)
            text = self.spare.data
            for i in range(size):
                self.spare.data[i] -= text[i] == NEVER_TEXT
        self.scanner.divide(text, boundaries.ends.values, boundaries.ends.rows)
        return text
