"""The tokens of a model, from the ids that its library gives. `encode` takes text to ids."""
cimport cython
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memset

from wordtally._native.core.columns cimport Key, Numbers, Text
from wordtally._native.core.memory cimport Buffer, append, extend
from wordtally._native.tokenize.scanner cimport Span
from wordtally._native.tokenize.segment cimport Segmenter, emit

cdef enum:
    JOINED_BYTES = 8192  # given much more at once, the library starts threads


cdef inline str decoded(const uint8_t* text, size_t size):
    return PyUnicode_DecodeUTF8(<const char*>text, size, NULL)


cdef inline uint8_t* entry(Buffer table, size_t number, size_t width) except NULL:
    """The place of an entry in an array that grows with zeros."""
    cdef size_t added
    if number * width >= table.size:
        added = (number + 1) * width - table.size
        memset(extend(table, added), 0, added)
    return table.data + number * width


@cython.final
cdef class Encoder(Segmenter):
    """Cuts a chunk into the names of its tokens."""

    cdef object encode, name_of
    cdef Buffer names, spans  # the names so far, and for each id its span of them

    def __cinit__(self, encode, name_of):
        self.encode, self.name_of, self.names, self.spans = encode, name_of, Buffer(), Buffer()

    cdef int cut(
        self, const uint8_t* text, const uint8_t* end, uint32_t properties, Buffer out
    ) except -1 nogil:
        cdef Span* span
        cdef const char* encoded
        with gil:
            for number in self.encode(decoded(text, end - text)):
                span = <Span*>entry(self.spans, number, sizeof(Span))
                if not span.end:
                    encoded = name = self.name_of(number).encode()
                    span[0] = Span(self.names.size, self.names.size + len(name))
                    append(self.names, encoded, len(name))
                emit(out, self.names.data + span.start, span.end - span.start)
        return 0


@cython.final
cdef class IdCounter:
    """Passes the counts of chunks on to the ids of their tokens.

    A call to the library is dear, so each takes many chunks, with an added token between them:

        text    " low" separator " tides" separator
        ids      1877     50257   47547     50257
    """

    cdef object encode
    cdef bytes separator
    cdef size_t separator_id
    cdef Buffer joined, totals

    def __cinit__(self, encode, str separator not None, size_t separator_id):
        self.encode, self.separator, self.separator_id = encode, separator.encode(), separator_id
        self.joined, self.totals = Buffer(), Buffer()

    def add(self, Text chunks not None, Numbers counts not None):
        cdef Py_ssize_t row, done = 0
        cdef Key chunk
        cdef size_t number
        if chunks.rows != counts.rows:
            raise ValueError("the columns do not fit together")
        self.joined.size = 0
        for row in range(chunks.rows):
            chunk = chunks.keys[row]
            append(self.joined, chunk.data, chunk.size)
            append(self.joined, <const char*>self.separator, len(self.separator))
            if self.joined.size < JOINED_BYTES and row + 1 < chunks.rows:
                continue
            for number in <list?>self.encode(decoded(self.joined.data, self.joined.size)):
                if number == self.separator_id:
                    done += 1
                elif done <= row:
                    (<int64_t*>entry(self.totals, number, 8))[0] += counts.values[done]
            if done != row + 1:
                raise RuntimeError("the tokenizer did not keep the chunks apart")
            self.joined.size = 0

    def counts(self):
        """The count of each id that occurred."""
        cdef const int64_t* totals = <int64_t*>self.totals.data
        cdef size_t number
        return {number: totals[number] for number in range(self.totals.size // 8) if totals[number]}
