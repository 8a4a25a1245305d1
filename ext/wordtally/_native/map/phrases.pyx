"""Finding the phrases of a list in the token stream, without making its other n-grams."""
cimport cython
from libc.stdint cimport SIZE_MAX, uint8_t, uint64_t
from libc.string cimport memset

from wordtally._native.combine.combiner cimport COUNT, Combiner
from wordtally._native.core.bits cimport copy
from wordtally._native.core.columns cimport Key, Text
from wordtally._native.core.memory cimport Buffer, append, extend
from wordtally._native.map.counter cimport KeyCounter, queue_spans
from wordtally._native.map.fingerprint cimport bits_of, fingerprint, word_for
from wordtally._native.map.grams cimport Grams
from wordtally._native.tokenize.scanner cimport MAX_SPANS, Span
from wordtally._native.tokenize.segment cimport END_OF_TOKEN

cdef enum:
    FIRST_ENDING = 16  # bytes; each further ending is twice as long
    FEW_LENGTHS = 3  # are tried sooner than endings could rule them out


@cython.final
cdef class Phrases(Grams):
    """The n-grams that are in a list of about `count` phrases, of these `lengths` in tokens.

    A Bloom filter of fingerprints turns nearly all others away, and a table of the whole phrases
    decides. With many lengths the filter also holds each phrase's last 16, 32, 64… bytes: where
    the text ends in none of those, no longer n-gram is tried.
    """

    cdef Combiner table
    cdef Buffer filter, lengths, staged
    cdef size_t words, first_ending  # `words` is the size of the filter
    cdef Span spans[MAX_SPANS + 64]

    def __cinit__(self, size_t count, lengths):
        cdef size_t length
        self.table, self.staged = Combiner(END_OF_TOKEN, SIZE_MAX), Buffer()
        self.filter, self.lengths = Buffer(), Buffer()
        for length in sorted(lengths):
            append(self.lengths, &length, sizeof(length))
            self.reach = length - 1
        self.first_ending = FIRST_ENDING if len(lengths) > FEW_LENGTHS else SIZE_MAX
        self.words = 512 + (count if len(lengths) > FEW_LENGTHS else count // 3)
        memset(extend(self.filter, 8 * self.words), 0, 8 * self.words)

    cdef inline uint64_t* word_of(self, uint64_t hashed) noexcept nogil:
        return <uint64_t*>self.filter.data + word_for(hashed, self.words)

    cdef inline void remember(self, const uint8_t* text, size_t size) noexcept nogil:
        cdef uint64_t hashed = fingerprint(text, size)
        self.word_of(hashed)[0] |= bits_of(hashed)

    cdef inline bint may_hold(self, const uint8_t* text, size_t size) noexcept nogil:
        cdef uint64_t hashed = fingerprint(text, size)
        return bits_of(hashed) & ~self.word_of(hashed)[0] == 0

    def add(self, Text phrases not None):
        """Add phrases, each of which is its tokens with one blank between them."""
        cdef size_t ending, n = 0
        cdef Py_ssize_t i
        cdef Key phrase
        for i in range(phrases.rows):
            phrase, ending = phrases.keys[i], self.first_ending
            self.most_bytes = max(self.most_bytes, phrase.size)
            self.remember(phrase.data, phrase.size)
            while ending < phrase.size:
                self.remember(phrase.data + phrase.size - ending, ending)
                ending *= 2
            self.spans[n] = Span(self.staged.size, self.staged.size + phrase.size)
            copy(extend(self.staged, phrase.size), phrase.data, phrase.size)
            n += 1
            if n == MAX_SPANS or self.staged.size > 1 << 18 or i + 1 == phrases.rows:
                self.table.apply(COUNT, self.staged.data, self.spans, n, NULL)
                n = self.staged.size = 0

    cdef int form(
        self, KeyCounter counter, const Span* tokens, size_t first, size_t end
    ) except -1 nogil:
        cdef const size_t* lengths = <const size_t*>self.lengths.data
        cdef const uint8_t* text = counter.text
        cdef size_t count = self.lengths.size // sizeof(size_t), i, j, start, stop, ending
        for i in range(first, end):
            stop, ending = tokens[i].end, self.first_ending
            for j in range(count):
                if lengths[j] > i + 1:
                    break
                start = tokens[i + 1 - lengths[j]].start
                while ending < stop - start and self.may_hold(text + stop - ending, ending):
                    ending *= 2
                if ending < stop - start:
                    break
                if self.may_hold(text + start, stop - start):
                    if self.table.contains(text + start, stop - start):
                        counter.spans[counter.queued].start = start
                        counter.spans[counter.queued].end = stop
                        queue_spans(counter, counter.queued + 1, stop - start)
        return 0
