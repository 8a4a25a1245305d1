"""From the tokens of a list's lines to the phrases that they stand for."""
cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memchr

from wordtally._native.core.bits cimport copy
from wordtally._native.core.columns cimport BATCH_ROWS, Key, Text
from wordtally._native.core.memory cimport Buffer, append
from wordtally._native.map.stream cimport BREAKS, KEPT, Event, TokenStream
from wordtally._native.tokenize.segment cimport END_OF_TOKEN


@cython.final
cdef class Listing:
    """Takes each document of a stream as one phrase or, given `ngram`, as its n-grams."""

    cdef size_t shortest, longest  # 0 for whole documents
    cdef Buffer joined, starts, found
    cdef readonly set lengths  # of the phrases so far, in tokens
    cdef readonly list barren  # which documents of the last stream gave no phrase

    def __cinit__(self, tuple ngram=None):
        self.shortest, self.longest = ngram or (0, 0)
        self.starts, self.found, self.lengths = Buffer(), Buffer(), set()

    def phrases(self, TokenStream stream not None):
        """Empty a stream that has no counter, and yield its phrases as columns."""
        cdef const Event* events = <const Event*>stream.events.data
        cdef size_t count = stream.events.size // sizeof(Event), document, at, end, n, i
        cdef size_t* starts
        cdef size_t tokens, given
        self.joined, self.barren = Buffer(stream.text.size), []
        for document in range(count):
            at, given = events[document].offset, 0
            end = events[document + 1].offset if document + 1 < count else stream.text.size
            while at < end:
                at = self.join(stream, at, end)
                starts, tokens = <size_t*>self.starts.data, self.starts.size // sizeof(size_t) - 1
                if not self.longest:
                    if tokens and has_tokens(stream, at, end):
                        break  # it crosses a break, as no phrase of the corpus does
                    if tokens:
                        self.add(starts[0], starts[tokens])
                        self.lengths.add(tokens)
                        given = 1
                    continue
                for n in range(self.shortest, min(self.longest, tokens) + 1):
                    self.lengths.add(n)
                    for i in range(tokens + 1 - n):
                        self.add(starts[i], starts[i + n])
                        given += 1
                        if self.found.size >= BATCH_ROWS * sizeof(Key):
                            yield self.column()
            if not given:
                self.barren.append(document)
        stream.text.size = stream.events.size = stream.names.size = 0
        yield self.column()

    cdef size_t join(self, TokenStream stream, size_t at, size_t end) except? 0:
        """Join the tokens up to a break, and return its end. `starts` gets one more than them."""
        cdef const uint8_t* text = stream.text.data
        cdef size_t size
        cdef uint8_t fate
        self.starts.size = 0
        append(self.starts, &self.joined.size, sizeof(size_t))
        while at < end:
            size = <const uint8_t*>memchr(text + at, END_OF_TOKEN, end - at) - (text + at)
            fate = stream.fates[text[at]]
            if fate & KEPT:
                copy(self.joined.data + self.joined.size, text + at, size)
                self.joined.data[self.joined.size + size] = b" "
                self.joined.size += size + 1
                append(self.starts, &self.joined.size, sizeof(size_t))
            at += size + 1
            if fate & BREAKS:
                break
        return at

    cdef inline int add(self, size_t start, size_t next_start) except -1:
        cdef Key phrase = Key(self.joined.data + start, next_start - 1 - start)
        return append(self.found, &phrase, sizeof(Key))

    cdef Text column(self):
        cdef Text phrases = Text(self.found.size // sizeof(Key), [self.joined])
        append(phrases.cells, self.found.data, self.found.size)
        self.found.size = 0
        return phrases


cdef bint has_tokens(TokenStream stream, size_t at, size_t end) noexcept:
    """Whether any token there is kept. A placeholder is one byte and its END_OF_TOKEN."""
    while at < end and not stream.fates[stream.text.data[at]] & KEPT:
        at += 2
    return at < end
