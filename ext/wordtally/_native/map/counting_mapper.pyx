"""The mapper for jobs where order does not matter: the plain word count, and most others."""
cimport cython
from libc.stdint cimport uint8_t

from wordtally._native.core.bits cimport prefetch
from wordtally._native.core.columns cimport Key
from wordtally._native.combine.combiner cimport COUNT
from wordtally._native.combine.drain cimport drain
from wordtally._native.map.mapper cimport ChunkMapper
from wordtally._native.reduce.sort cimport Item, Sorter, key_of, value_of
from wordtally._native.map.stream cimport Boundaries, keep_up

cdef size_t FIRST_ROOM = 288 << 20
cdef size_t TRIAL_KEYS = 1 << 18


@cython.final
cdef class CountingMapper(ChunkMapper):
    """Counts raw chunks, and refines them as it spills.

    A larger table is slower, and pays only if keys come back after a spill. So the table starts
    with FIRST_ROOM, and gets more of the budget when a sample shows that they do. While hardly
    any key repeats, the table is bypassed.
    """

    cdef size_t most_room, scanned
    cdef bint bypass, tried
    cdef set spilled

    def __init__(self, refiner, stream, scanner, size_t room):
        ChunkMapper.__init__(self, refiner, stream, scanner, min(room, FIRST_ROOM))
        self.most_room, self.spilled = room, set()

    cdef int map(self, const uint8_t* text, size_t size, Boundaries boundaries) except -1:
        with nogil:
            self.scanner.start(text, size)
            while self.scanner.advance():
                if self.bypass:
                    self.chunks.collect(text, self.scanner.spans, self.scanner.found)
                else:
                    self.chunks.apply(COUNT, text, self.scanner.spans, self.scanner.found, NULL)
                self.scanned += self.scanner.found
                if not self.tried and self.chunks.size > min(TRIAL_KEYS, self.chunks.room // 256):
                    self.tried, self.bypass = True, 16 * self.chunks.size > 15 * self.scanned
                if self.chunks.is_full():
                    self.grow_or_spill()
        return 0

    cdef int grow_or_spill(self) except -1 with gil:
        if self.chunks.room == self.most_room:
            self.spills += 1
            return self.spill(True)
        cdef set sample = self.chunks.sample()
        if 4 * len(sample & self.spilled) > len(sample):
            self.chunks.room = min(4 * self.chunks.room, self.most_room)
            self.chunks.crowded = False
            return 0
        if len(self.spilled) < 100_000:
            self.spilled |= sample
        return self.spill(True)

    cdef int spill(self, bint more_follows) except -1:
        cdef size_t unflagged
        cdef Sorter sorter = drain(self.chunks, &unflagged)
        self.tokens += self.scanned
        cdef size_t kept = unflagged if self.refiner.keeps_ascii else 0  # as their own tokens
        with nogil:
            if self.refiner.defers:
                kept = self.set_aside(sorter.items, unflagged, sorter.size)
            self.refine(sorter.items + kept, sorter.size - kept)
        sorter.size, sorter.is_unique = kept, not self.bypass
        self.stream.write("chunks" if self.refiner.defers else "words", sorter)
        self.bypass = self.tried = self.bypass and 16 * sorter.repeats < sorter.size
        self.scanned = 0
        return self.chunks.clear(more_follows)

    cdef size_t set_aside(self, Item* items, size_t start, size_t n) noexcept nogil:
        """Put first the chunks that wait for the merge, and return how many they are.

        Those before `start` are plain ASCII, and none of them.
        """
        cdef size_t i, found = 0
        cdef Key chunk
        for i in range(start, n):
            if i + 8 < n:
                prefetch(key_of(items[i + 8].ref).data)
            chunk = key_of(items[i].ref)
            if self.refiner.can_wait(chunk.data, chunk.size):
                self.tokens -= value_of(items[i].ref)
                items[i], items[found] = items[found], items[i]
                found += 1
        return found

    cdef int refine(self, const Item* items, size_t n) except -1 nogil:
        """Pass each chunk's count on to its tokens."""
        cdef size_t i
        cdef Key chunk
        for i in range(n):
            if i + 8 < n:
                prefetch(key_of(items[i + 8].ref).data)
            chunk = key_of(items[i].ref)
            self.tokens -= value_of(items[i].ref)
            self.stream.weigh(value_of(items[i].ref))
            self.refiner.refine(chunk.data, chunk.size, self.stream.text)
            keep_up(self.stream)
        return 0

    def is_half_full(self):
        return 2 * self.chunks.footprint() > self.chunks.room

    def flush(self, bint finished=True):
        self.spill(False)
        self.stream.flush(finished)
