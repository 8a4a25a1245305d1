"""The keys that are made of neighbouring tokens: n-grams, and pairs within a window."""
cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcmp

from wordtally._native.core.bits cimport copy
from wordtally._native.core.columns cimport Key
from wordtally._native.map.counter cimport MOST_QUEUED, SINGLE, KeyCounter
from wordtally._native.map.counter cimport open_key, queue_key, queue_spans
from wordtally._native.reduce.prefixes cimport write_prefix
from wordtally._native.reduce.rowkeys cimport WORD
from wordtally._native.tokenize.scanner cimport MAX_SPANS, Span

from wordtally.errors import InputError


cdef class Grams:
    cdef int form(
        self, KeyCounter counter, const Span* tokens, size_t first, size_t end
    ) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef int finish(self, KeyCounter counter) except -1:
        return 0

    cdef int refuse_length(self) except -1 nogil:
        with gil:
            raise InputError(
                f"up to {self.reach + 1} neighbouring tokens are held together, and some pass"
                f" {self.most_bytes:,} bytes, the most for this --memory; lower --ngram or"
                " --window, or drop long tokens with --keep '.{1,999}'"
            )


@cython.final
cdef class Ngrams(Grams):
    """Every run of `shortest` to `longest` tokens. Each is one span of the text, and no copy."""

    cdef size_t shortest

    def __cinit__(self, size_t shortest, size_t longest, size_t most_bytes):
        if not 1 <= shortest <= longest:
            raise ValueError("no such n-grams")
        self.shortest, self.reach = shortest, longest - 1
        self.most_bytes, self.is_limit = most_bytes, True

    cdef int form(
        self, KeyCounter counter, const Span* tokens, size_t first, size_t end
    ) except -1 nogil:
        cdef Span* gram
        cdef size_t back, i, stop, size
        for back in range(self.shortest - 1, min(self.reach + 1, end)):
            i = max(first, back)
            while i < end:
                gram, size = counter.spans + counter.queued, 0
                stop = min(end, i + MAX_SPANS - counter.queued)
                while i < stop and size < MOST_QUEUED:
                    gram.start, gram.end = tokens[i - back].start, tokens[i].end
                    size += gram.end - gram.start
                    gram, i = gram + 1, i + 1
                if back and (gram - 1).end - (gram - 1).start > self.most_bytes:
                    self.refuse_length()
                queue_spans(counter, gram - counter.spans, size)
        return 0


@cython.final
cdef class Pairs(Grams):
    """Each token by itself, and with each of the `window` tokens before it.

        a pair      escaped a | WORD | b       as in prefixes.pxd, so pairs sort by a and then b
        a single    a | SINGLE

    A placeholder keeps its place and forms nothing. Given `word`, only pairs with it are formed.
    """

    cdef bytes word
    cdef Key wanted

    def __cinit__(self, size_t window, size_t most_bytes, bytes word=None):
        self.reach, self.most_bytes, self.is_limit, self.word = window, most_bytes, True, word
        if word is not None:
            self.wanted = Key(word, len(word))

    cdef inline bint is_wanted(self, Key token) noexcept nogil:
        return self.wanted.data == NULL or (
            token.size == self.wanted.size and memcmp(token.data, self.wanted.data, token.size) == 0
        )

    cdef int form(
        self, KeyCounter counter, const Span* tokens, size_t first, size_t end
    ) except -1 nogil:
        cdef const uint8_t* text = counter.text
        cdef uint8_t* out
        cdef Key a, b
        cdef size_t i, before
        cdef bint wants_b
        for i in range(first, end):
            b.data, b.size = text + tokens[i].start, tokens[i].end - tokens[i].start
            if is_placeholder(b.data[0]):
                continue
            out = open_key(counter, b.size + 1)
            copy(out, b.data, b.size)
            out[b.size] = SINGLE
            queue_key(counter, out + b.size + 1)
            wants_b = self.is_wanted(b)
            for before in range(i - min(i, self.reach), i):
                a.data = text + tokens[before].start
                a.size = tokens[before].end - tokens[before].start
                if is_placeholder(a.data[0]) or not (wants_b or self.is_wanted(a)):
                    continue
                out = write_prefix(open_key(counter, 2 * a.size + 1 + b.size), a, WORD)
                copy(out, b.data, b.size)
                counter.tokens += 1
                queue_key(counter, out + b.size)
        return 0
