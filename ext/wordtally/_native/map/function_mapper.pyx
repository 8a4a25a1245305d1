"""The mapper for a user's function, and for patterns that need whole lines or documents."""
cimport cython
from cpython.number cimport PyIndex_Check
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.stdint cimport INT64_MAX, int64_t, uint8_t

from wordtally._native.core.columns cimport Key
from wordtally._native.map.mapper cimport Mapper
from wordtally._native.core.memory cimport Buffer, append, extend
from wordtally._native.tokenize.segment cimport EMPTY_TOKEN, END_OF_TOKEN
from wordtally._native.map.stream cimport Boundaries, keep_up

from operator import index


class Exited(Exception):
    """The function called sys.exit(). That is the cause of this error."""


@cython.final
cdef class FunctionMapper(Mapper):
    """Calls a Python function on each line or, if `whole`, on each document.

    The function gives tokens or, if `pairs`, (key, count) pairs.
    """

    cdef object function
    cdef bint pairs, keep_blank, whole
    cdef Buffer token
    cdef int64_t headroom  # what is left of 64 bits, so that no sum of counts can overflow

    def __init__(self, refiner, stream, function, *, bint pairs, bint keep_blank, bint whole=False):
        Mapper.__init__(self, refiner, stream)
        self.function, self.pairs, self.keep_blank, self.whole = function, pairs, keep_blank, whole
        self.token, self.headroom = Buffer(), INT64_MAX

    cdef int map(self, const uint8_t* text, size_t size, Boundaries boundaries) except -1:
        try:
            if self.whole:
                return self.map_documents(text, size, boundaries)
            return self.map_lines(text, size, boundaries)
        except SystemExit as request:
            raise Exited from request

    cdef int map_lines(self, const uint8_t* text, size_t size, Boundaries boundaries) except -1:
        cdef size_t start = 0, end
        while start < size:
            end = start
            while end < size and text[end] != b"\n" and text[end] != b"\r":
                end += 1
            boundaries.begin_up_to(self.stream, start)
            self.call(Key(text + start, end - start))
            start = end + 1 + (end + 1 < size and text[end] == b"\r" and text[end + 1] == b"\n")
        return 0

    cdef int map_documents(self, const uint8_t* text, size_t size, Boundaries boundaries) except -1:
        cdef size_t start = 0, end
        cdef Py_ssize_t i
        for i in range(boundaries.ends.rows):
            end = boundaries.ends.values[i]
            if not start <= end <= size:
                raise ValueError("a document lies outside its block")
            boundaries.begin_next(self.stream)
            self.call(Key(text + start, end - start))
            start = end
        return self.call(Key(text + start, size - start)) if start < size else 0

    cdef int call(self, Key text) except -1:
        """Pass the function's tokens for one line or document on to the stream."""
        self.refiner.check(text.data, text.size)
        self.refiner.clean(&text)
        found = self.function(PyUnicode_DecodeUTF8(<const char*>text.data, text.size, NULL))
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
        return 0

    cdef int weigh(self, int64_t count) except -1:
        if not -self.headroom <= count <= self.headroom:
            raise OverflowError("the counts add up to more than 64 bits hold")
        self.headroom -= abs(count)
        return self.stream.weigh(count)

    cdef int add(self, token) except -1:
        cdef Py_ssize_t size
        if not isinstance(token, str):
            if not self.whole or not PyIndex_Check(token):
                raise TypeError(f"the function must give str keys, not {type(token).__name__}")
            token = str(index(token))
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
