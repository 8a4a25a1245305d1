"""The last step on a word: it becomes its stem or its lemma, and --keep keeps it or drops it."""
cimport cython
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int64_t, uint8_t

from wordtally._native.combine.combiner cimport NUMBER, Combiner
from wordtally._native.core.bits cimport copy
from wordtally._native.core.memory cimport Buffer, extend
from wordtally._native.reduce.sort cimport SORT_BYTES
from wordtally._native.tokenize.scanner cimport Span
from wordtally._native.tokenize.segment cimport END_OF_TOKEN, emit_text

cdef enum:
    LONGEST_WORD = 200  # characters; stems and lemmas of longer tokens can take quadratic time


@cython.final
cdef class LastStep:
    """`root_of` gives a word's root, and `is_kept` tests that root. Either may be None.

    Past `room` bytes all answers are forgotten. With no room none is kept, which suits distinct
    words.
    """

    def __cinit__(self, root_of, is_kept, size_t room):
        self.root_of, self.is_kept = root_of, is_kept
        self.words = Combiner(END_OF_TOKEN, room * 2 // 3)
        self.words.per_key += sizeof(size_t) - SORT_BYTES  # it is never sorted
        self.ends, self.answers = Buffer(), Buffer()
        (<size_t*>extend(self.ends, sizeof(size_t)))[0] = 0

    cdef int answer(self, const uint8_t* word, size_t size, Buffer out) except -1 nogil:
        cdef Span spans[65]
        cdef int64_t number
        cdef size_t known = self.words.size
        if not self.words.room:
            return ask(self, word, size, out)
        spans[0] = Span(0, size)
        self.words.apply(NUMBER, word, spans, 1, &number)
        if self.words.size > known:
            ask(self, word, size, self.answers)
            (<size_t*>extend(self.ends, sizeof(size_t)))[0] = self.answers.size
        cdef const size_t* ends = <size_t*>self.ends.data + number
        copy(extend(out, ends[1] - ends[0]), self.answers.data + ends[0], ends[1] - ends[0])
        if self.words.size > known:
            if self.words.is_full() or 2 * self.answers.size > self.words.room:
                self.words.clear(True)
                self.answers.size, self.ends.size = 0, sizeof(size_t)
        return 0


cdef int ask(LastStep self, const uint8_t* word, size_t size, Buffer out) except -1 with gil:
    cdef str token = PyUnicode_DecodeUTF8(<const char*>word, size, NULL)
    if self.root_of is not None and len(token) <= LONGEST_WORD:
        token = self.root_of(token) or token
    return emit_text(out, token) if self.is_kept is None or self.is_kept(token) else 0
