"""The mappers, which take blocks of text that are cut at blanks.

A block is bytes `start` to `end` of any buffer. Nothing outside the buffer is read.
"""
cimport cython
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.stdint cimport INT32_MAX, INT64_MAX, SIZE_MAX, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from wordtally._native.bits cimport copy, is_ascii, prefetch
from wordtally._native.columns cimport Key, Numbers
from wordtally._native.combiner cimport COUNT, NUMBER, Combiner
from wordtally._native.memory cimport Borrowed, Buffer, append, extend, reserve
from wordtally._native.refine cimport Refiner
from wordtally._native.segment cimport EMPTY_TOKEN, END_OF_TOKEN, emit
from wordtally._native.sort cimport Item, Sorter, key_of, value_of
from wordtally._native.stream cimport Documents, TokenStream, keep_up
from wordtally._native.tokenizer cimport MAX_SPANS, Scanner, Span

from operator import index


cdef class Mapper:
    cdef Refiner refiner
    cdef readonly TokenStream stream
    cdef Buffer spare
    cdef readonly int64_t tokens  # counted without passing through the stream
    cdef readonly size_t spills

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
    """Keeps a table of the distinct chunks. Each is checked as it enters."""

    cdef Scanner scanner
    cdef Combiner chunks

    def __init__(self, refiner, stream, bytes blanks, size_t room):
        Mapper.__init__(self, refiner, stream)
        if b"\n" not in blanks:
            raise ValueError("a line feed pads the keys, so it must be a blank")
        self.scanner = Scanner(blanks)
        self.chunks = Combiner(ord("\n"), room)
        self.chunks.inspector, self.chunks.context = check_chunk, <void*>self.refiner


cdef size_t FIRST_ROOM = 288 << 20
cdef size_t TRIAL_KEYS = 1 << 18


@cython.final
cdef class CountingMapper(ChunkMapper):
    """For jobs where order does not matter: counts raw chunks, and refines them as it spills.

    A larger table is slower, and pays only if keys come back after a spill. So the table starts
    with FIRST_ROOM, and gets more of the budget when a sample shows that they do. While hardly
    any key repeats, the table is bypassed.
    """

    cdef size_t most_room, scanned
    cdef bint bypass, tried
    cdef set spilled

    def __init__(self, refiner, stream, bytes blanks, size_t room):
        ChunkMapper.__init__(self, refiner, stream, blanks, min(room, FIRST_ROOM))
        self.most_room, self.spilled = room, set()

    cdef int map(self, const uint8_t* text, size_t size, Documents documents) except -1:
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
        cdef size_t plain, i
        cdef Sorter sorter = self.chunks.drain(&plain)
        self.tokens += self.scanned
        cdef Item* items = sorter.items
        cdef Key chunk
        cdef size_t kept = plain if self.refiner.keeps_ascii else 0
        with nogil:
            for i in range(kept, sorter.size):
                if i + 8 < sorter.size:
                    prefetch(key_of(items[i + 8].ref).data)
                chunk = key_of(items[i].ref)
                if self.refiner.keeps_ascii and self.refiner.keeps(chunk):
                    items[kept] = items[i]
                    kept += 1
                    continue
                self.tokens -= value_of(items[i].ref)
                self.stream.weigh(value_of(items[i].ref))
                self.refiner.refine(chunk.data, chunk.size, self.stream.text)
                keep_up(self.stream)
            sorter.size = kept
            sorter.sort(True)
        self.stream.write("words", sorter)
        self.bypass = self.tried = self.bypass and 16 * sorter.repeats < sorter.size
        self.scanned = 0
        return self.chunks.clear(more_follows)

    def is_half_full(self):
        return 2 * self.chunks.footprint() > self.chunks.room

    def flush(self, bint finished=True):
        self.spill(False)
        self.stream.flush(finished)


cdef enum:
    INLINE = 14

# What a chunk refines to: the tokens themselves if they fit, or else their place in a buffer.
cdef union Refined:
    uint8_t text[INLINE + 2]  # the last byte is their size + 1, or 0 if they are not here
    uint32_t place[4]  # start, size, whether the chunk has been refined yet


@cython.final
cdef class OrderedMapper(ChunkMapper):
    """For n-grams and documents: passes tokens on in order, and remembers each chunk's."""

    cdef Buffer refined, overflow
    cdef int64_t numbers[MAX_SPANS]

    def __cinit__(self):
        self.refined, self.overflow = Buffer(), Buffer()

    cdef int map(self, const uint8_t* text, size_t size, Documents documents) except -1:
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
                for i in range(n):
                    if spans[i].start >= documents.next_start:
                        documents.begin_up_to(self.stream, spans[i].start)
                    if plain:
                        emit(self.stream.text, text + spans[i].start, spans[i].end - spans[i].start)
                    else:
                        self.recall(<Refined*>self.refined.data + self.numbers[i])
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

    cdef inline int recall(self, const Refined* entry) except -1 nogil:
        if entry.text[INLINE + 1]:
            memcpy(reserve(self.stream.text, sizeof(Refined)), entry.text, sizeof(Refined))
            self.stream.text.size += entry.text[INLINE + 1] - 1
        else:
            copy(
                extend(self.stream.text, entry.place[1]),
                self.overflow.data + entry.place[0], entry.place[1],
            )
        return 0


@cython.final
cdef class LineMapper(Mapper):
    """Calls a Python function on each line. It gives tokens or, if `pairs`, (key, count) pairs."""

    cdef object function
    cdef bint pairs, keep_blank
    cdef Buffer token
    cdef int64_t headroom  # what is left of 64 bits, so that no sum of counts can overflow

    def __init__(self, refiner, stream, function, *, bint pairs, bint keep_blank):
        Mapper.__init__(self, refiner, stream)
        self.function, self.pairs, self.keep_blank = function, pairs, keep_blank
        self.token, self.headroom = Buffer(), INT64_MAX

    cdef int map(self, const uint8_t* text, size_t size, Documents documents) except -1:
        cdef size_t start = 0, end
        cdef Key line
        while start < size:
            end = start
            while end < size and text[end] != b"\n" and text[end] != b"\r":
                end += 1
            documents.begin_up_to(self.stream, start)
            line = Key(text + start, end - start)
            self.refiner.check(line.data, line.size)
            self.refiner.clean(&line)
            found = self.function(PyUnicode_DecodeUTF8(<const char*>line.data, line.size, NULL))
            if isinstance(found, str):
                raise TypeError("the function must return an iterable, not one str")
            for item in () if found is None and self.pairs else found:
                if self.pairs:
                    key, count = item
                    self.weigh(index(count))
                    self.add(key)
                else:
                    self.add(item)
                keep_up(self.stream)
            start = end + 1 + (end + 1 < size and text[end] == b"\r" and text[end + 1] == b"\n")
        return 0

    cdef int weigh(self, int64_t count) except -1:
        if not -self.headroom <= count <= self.headroom:
            raise OverflowError("the counts add up to more than 64 bits hold")
        self.headroom -= abs(count)
        return self.stream.weigh(count)

    cdef int add(self, token) except -1:
        cdef Py_ssize_t size
        if not isinstance(token, str):
            raise TypeError(f"the function must give str keys, not {type(token).__name__}")
        cdef const char* encoded = PyUnicode_AsUTF8AndSize(token, &size)
        if size == 0 and self.pairs:
            extend(self.stream.text, 1)[0] = EMPTY_TOKEN
            extend(self.stream.text, 1)[0] = END_OF_TOKEN
            return 0
        if size == 0 or not self.keep_blank and not 32 < encoded[0] < 127 and token.isspace():
            return 0
        self.token.size = 0
        append(self.token, encoded, size)
        if <size_t>size > self.refiner.longest:
            self.refiner.check(self.token.data, size)
        return self.refiner.finish(self.token.data, size, self.stream.text)
