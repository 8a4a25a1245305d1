"""The mapper for n-grams and documents."""
cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from wordtally._native.core.bits cimport copy, is_ascii, prefetch
from wordtally._native.combine.combiner cimport NUMBER
from wordtally._native.map.mapper cimport ChunkMapper
from wordtally._native.core.memory cimport Buffer, extend, reserve
from wordtally._native.tokenize.segment cimport END_OF_TOKEN
from wordtally._native.map.stream cimport Boundaries, keep_up
from wordtally._native.tokenize.scanner cimport MAX_SPANS, Span

cdef enum:
    INLINE = 14

# What a chunk refines to: the tokens themselves if they fit, or else their place in a buffer.
cdef union Refined:
    uint8_t text[INLINE + 2]  # the last byte is their size + 1, or 0 if they are not here
    uint32_t place[4]  # start, size, whether the chunk has been refined yet


@cython.final
cdef class OrderedMapper(ChunkMapper):
    """Passes tokens on in order, and remembers each chunk's."""

    cdef Buffer refined, overflow
    cdef int64_t numbers[MAX_SPANS]

    def __cinit__(self):
        self.refined, self.overflow = Buffer(), Buffer()

    cdef int map(self, const uint8_t* text, size_t size, Boundaries boundaries) except -1:
        cdef const Span* spans = self.scanner.spans
        cdef size_t i, n
        cdef bint plain
        with nogil:
            self.scanner.start(text, size)
            while self.scanner.advance():
                n = self.scanner.found
                if n == 0:
                    continue
                plain = (
                    self.refiner.keeps_ascii
                    and spans[0].end - spans[0].start <= self.refiner.longest
                    and is_ascii(text + spans[0].start, spans[n - 1].end - spans[0].start)
                )
                if not plain:
                    self.look_up(text, spans, n)
                i = 0
                while i < n:
                    boundaries.begin_up_to(self.stream, spans[i].start)
                    if plain:
                        i = emit_chunks(self.stream.text, text, spans, i, n, boundaries.next_start)
                    else:
                        i = self.recall(spans, i, n, boundaries.next_start)
                keep_up(self.stream)
        return 0

    cdef int look_up(self, const uint8_t* text, const Span* spans, size_t n) except -1 nogil:
        """Number the chunks, and refine the new ones."""
        if self.chunks.is_full() or self.overflow.size > min(self.chunks.room // 2, 1 << 30):
            self.chunks.clear(True)
            self.refined.size = self.overflow.size = 0
        self.chunks.apply(NUMBER, text, spans, n, self.numbers)
        cdef size_t i, start, size, known = self.refined.size // sizeof(Refined)
        cdef size_t added = (self.chunks.size - known) * sizeof(Refined)
        memset(extend(self.refined, added), 0, added)
        cdef Refined* entry
        if self.refiner.segmenter.slow:
            for i in range(n):
                entry = <Refined*>self.refined.data + self.numbers[i]
                if <size_t>self.numbers[i] >= known and not entry.place[0]:
                    entry.place[0] = True  # announced
                    self.refiner.foresee(text + spans[i].start, spans[i].end - spans[i].start)
        for i in range(n):
            entry = <Refined*>self.refined.data + self.numbers[i]
            prefetch(entry)
            if <size_t>self.numbers[i] < known or entry.place[2] or entry.text[INLINE + 1]:
                continue
            start = self.overflow.size
            self.refiner.refine(text + spans[i].start, spans[i].end - spans[i].start, self.overflow)
            size = self.overflow.size - start
            if size <= INLINE:
                memcpy(entry.text, self.overflow.data + start, INLINE)
                entry.text[INLINE + 1], self.overflow.size = size + 1, start
            else:
                entry.place[0], entry.place[1], entry.place[2] = start, size, True
        return 0

    cdef size_t recall(self, const Span* spans, size_t i, size_t n, size_t stop) except? 0 nogil:
        """As emit_chunks, with the tokens that the chunks refine to."""
        cdef const Refined* entry
        while i < n and spans[i].start < stop:
            entry = <Refined*>self.refined.data + self.numbers[i]
            if entry.text[INLINE + 1]:
                memcpy(reserve(self.stream.text, sizeof(Refined)), entry.text, sizeof(Refined))
                self.stream.text.size += entry.text[INLINE + 1] - 1
            else:
                copy(
                    extend(self.stream.text, entry.place[1]),
                    self.overflow.data + entry.place[0], entry.place[1],
                )
            i += 1
        return i


cdef size_t emit_chunks(
    Buffer out, const uint8_t* text, const Span* spans, size_t i, size_t n, size_t stop
) except? 0 nogil:
    """Emit spans[i:n] as far as the offset `stop`, and return the index of the next."""
    cdef uint8_t* target = reserve(out, spans[n - 1].end - spans[i].start + 1)
    cdef size_t size
    while i < n and spans[i].start < stop:
        size = spans[i].end - spans[i].start
        copy(target, text + spans[i].start, size)
        target[size] = END_OF_TOKEN
        target, i = target + size + 1, i + 1
    out.size = target - out.data
    return i
