"""The mapper for jobs that need tokens in order: n-grams, phrases, pairs, documents and groups."""
cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from wordtally._native.core.bits cimport copy, is_ascii, load, low_bytes, prefetch, unusual_bytes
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
    """Passes tokens on in order, and remembers those of odd chunks: ones refining may change."""

    cdef Buffer refined, overflow
    cdef uint32_t odd[MAX_SPANS + 1]  # the indexes of a window's odd chunks
    cdef Span odd_spans[MAX_SPANS + 64]
    cdef int64_t numbers[MAX_SPANS]  # of the odd chunks

    def __cinit__(self):
        self.refined, self.overflow = Buffer(), Buffer()

    cdef int map(self, const uint8_t* text, size_t size, Boundaries boundaries) except -1:
        cdef const Span* spans = self.scanner.spans
        cdef size_t i, n, odd, recalled
        with nogil:
            self.scanner.start(text, size)
            while self.scanner.advance():
                n = self.scanner.found
                odd = self.pick_odd(text, spans, n) if n else 0
                if odd:
                    self.look_up(text, spans if odd == n else self.odd_spans, odd)
                i = recalled = 0
                while i < n:
                    boundaries.begin_up_to(self.stream, spans[i].start)
                    if i < self.odd[recalled]:
                        i = emit_chunks(
                            self.stream.text, text, spans, i, self.odd[recalled],
                            boundaries.next_start,
                        )
                    while i == self.odd[recalled] < n and spans[i].start < boundaries.next_start:
                        self.recall(self.numbers[recalled])
                        i, recalled = i + 1, recalled + 1
                keep_up(self.stream)
        return 0

    cdef size_t pick_odd(self, const uint8_t* text, const Span* spans, size_t n) noexcept nogil:
        """List the chunks that refining may change, followed by `n`, and return their number."""
        cdef size_t i, odd = 0
        # Only the first chunk can have begun in an earlier window, and so be too long.
        if not self.refiner.keeps_ascii or spans[0].end - spans[0].start > self.refiner.longest:
            odd = n
            for i in range(n):
                self.odd[i] = i
        elif not is_ascii(text + spans[0].start, spans[n - 1].end - spans[0].start):
            for i in range(n):
                self.odd[odd], self.odd_spans[odd] = i, spans[i]
                odd += not is_short_ascii(text + spans[i].start, spans[i].end - spans[i].start)
        self.odd[odd] = n
        return odd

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

    cdef inline int recall(self, size_t number) except -1 nogil:
        """Emit the tokens that a chunk refines to."""
        cdef const Refined* entry = <Refined*>self.refined.data + number
        if entry.text[INLINE + 1]:
            memcpy(reserve(self.stream.text, sizeof(Refined)), entry.text, sizeof(Refined))
            self.stream.text.size += entry.text[INLINE + 1] - 1
        else:
            copy(
                extend(self.stream.text, entry.place[1]),
                self.overflow.data + entry.place[0], entry.place[1],
            )
        return 0


cdef inline bint is_short_ascii(const uint8_t* chunk, size_t size) noexcept nogil:
    """As is_ascii(), with no branch on the size of an ordinary word."""
    if size > 14:
        return is_ascii(chunk, size)
    cdef size_t first = min(size, <size_t>7)
    return not (
        unusual_bytes(load(chunk)) & low_bytes(first)
        | unusual_bytes(load(chunk + 7)) & low_bytes(size - first)
    )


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
