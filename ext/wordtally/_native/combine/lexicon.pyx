"""A table from words to numbers, filled and asked a column at a time."""
cimport cython
from libc.stdint cimport int64_t

from wordtally._native.core.bits cimport copy
from wordtally._native.core.columns cimport Numbers, Text
from wordtally._native.combine.combiner cimport ADD, FIND, Action, Combiner
from wordtally._native.core.memory cimport Buffer, extend
from wordtally._native.tokenize.segment cimport END_OF_TOKEN
from wordtally._native.reduce.sort cimport SORT_BYTES
from wordtally._native.tokenize.scanner cimport MAX_SPANS, Span


@cython.final
cdef class Lexicon:
    cdef Combiner combiner
    cdef Buffer staged
    cdef Span spans[MAX_SPANS + 64]

    def __cinit__(self, size_t room):
        self.combiner, self.staged = Combiner(END_OF_TOKEN, room), Buffer()
        self.combiner.per_key -= SORT_BYTES  # it is never sorted

    def is_full(self):
        return self.combiner.is_full()

    def add(self, Text words not None, Numbers values not None):
        if words.rows != values.rows:
            raise ValueError("the columns do not fit together")
        self.apply(ADD, words, values.values)

    def look_up(self, Text words not None, Numbers known not None):
        """For each word its number here, or else the one in `known`."""
        cdef Py_ssize_t i
        if words.rows != known.rows:
            raise ValueError("the columns do not fit together")
        cdef Numbers found = Numbers(words.rows)
        self.apply(FIND, words, found.values)
        for i in range(words.rows):
            found.values[i] = found.values[i] if found.values[i] else known.values[i]
        return found

    cdef int apply(self, Action action, Text words, int64_t* values) except -1:
        cdef Py_ssize_t start = 0, i, n
        cdef size_t size
        with nogil:
            while start < words.rows:
                n = min(words.rows - start, <Py_ssize_t>MAX_SPANS)
                self.staged.size = 0
                for i in range(n):
                    size = words.keys[start + i].size
                    self.spans[i].start = self.staged.size
                    self.spans[i].end = self.staged.size + size
                    copy(extend(self.staged, size), words.keys[start + i].data, size)
                self.combiner.apply(action, self.staged.data, self.spans, n, values + start)
                start += n
        return 0
