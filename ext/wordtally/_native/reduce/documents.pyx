"""Steps over a sorted stream of per-document rows. A document may span many batches."""
cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint64_t

from wordtally._native.core.columns cimport Key, Numbers, Text, TextBuilder, end_key
from wordtally._native.core.memory cimport Buffer, append
from wordtally._native.reduce.rowkeys cimport DOCUMENT_PREFIX, HEAD, NORM, WORD
from wordtally._native.reduce.rowkeys cimport after, document_of, put_document, tag_of


def words_of(Text keys not None):
    """The keys less their document."""
    cdef Text words = keys.like(keys.rows)
    cdef Py_ssize_t i
    for i in range(keys.rows):
        words.keys[i] = after(keys.keys + i, DOCUMENT_PREFIX)
    return words


def name_rows(Text keys not None):
    """1 for each row that starts a document with its name, and 0 for the others."""
    cdef Numbers found = Numbers(keys.rows)
    cdef Py_ssize_t i
    for i in range(keys.rows):
        found.values[i] = tag_of(keys.keys + i) == HEAD
    return found


@cython.final
cdef class Selector:
    """Picks the words with `least` or more, up to `most` in each document, and all other rows."""

    cdef int64_t least, most, taken

    def __cinit__(self, int64_t least, int64_t most):
        self.least, self.most = least, most

    def select(self, Text keys not None, Numbers counts not None):
        cdef Numbers chosen = Numbers(keys.rows)
        cdef Py_ssize_t i
        chosen.rows = 0
        for i in range(min(keys.rows, counts.rows)):
            if tag_of(keys.keys + i) != WORD:
                self.taken = 0
            elif counts.values[i] >= self.least and self.taken < self.most:
                self.taken += 1
            else:
                continue
            chosen.values[chosen.rows] = i
            chosen.rows += 1
        return chosen


@cython.final
cdef class Norms:
    """Sums the squared weights of each document, in word order so that the result never varies."""

    cdef uint64_t document
    cdef double squares
    cdef TextBuilder keys
    cdef Buffer lengths

    def __cinit__(self):
        self.keys, self.lengths = TextBuilder(), Buffer()

    def add(self, Text keys not None, Numbers weights not None):
        cdef const double* values = <const double*>weights.values
        cdef Py_ssize_t i
        for i in range(min(keys.rows, weights.rows)):
            if tag_of(keys.keys + i) == WORD:
                self.squares += values[i] * values[i]
            else:
                self.close()
                self.document = document_of(keys.keys + i)

    cpdef int close(self) except -1:
        cdef double length = sqrt(self.squares)
        if length:
            put_document(self.keys, self.document, NORM)
            end_key(self.keys)
            append(self.lengths, &length, sizeof(length))
        self.squares = 0
        return 0

    def rows(self):
        """Remove and return (keys, zero counts, lengths) for the documents that have ended."""
        cdef Text keys = self.keys.finish()
        cdef Numbers lengths = Numbers(keys.rows, True)
        append(lengths.cells, self.lengths.data, self.lengths.size)
        self.keys, self.lengths.size = TextBuilder(), 0
        return keys, Numbers.repeat(0, keys.rows), lengths


@cython.final
cdef class Labeller:
    """Joins each word to the name and the norm that came before it."""

    cdef Text name
    cdef double norm

    def __cinit__(self):
        self.name = Text.of([b""])

    def label(self, Text keys not None):
        """(the rows that hold words, the names of their documents)"""
        cdef Numbers rows = Numbers(keys.rows)
        cdef Text names = Text(keys.rows, keys.owners + self.name.owners)
        cdef Key name = self.name.keys[0]
        cdef Py_ssize_t i
        rows.rows = 0
        for i in range(keys.rows):
            if tag_of(keys.keys + i) == HEAD:
                name = after(keys.keys + i, DOCUMENT_PREFIX)
            elif tag_of(keys.keys + i) == WORD:
                rows.values[rows.rows], names.keys[rows.rows] = i, name
                rows.rows += 1
        names.rows = rows.rows
        self.name = Text.of([name.data[:name.size]])
        return rows, names

    def normalize(self, Text keys not None, Numbers weights not None):
        """Each weight over its document's norm, if it has one."""
        cdef Numbers scaled = Numbers(min(keys.rows, weights.rows), True)
        cdef const double* values = <const double*>weights.values
        cdef Py_ssize_t i
        for i in range(scaled.rows):
            if tag_of(keys.keys + i) != WORD:
                self.norm = values[i] if tag_of(keys.keys + i) == NORM else 1
            (<double*>scaled.values)[i] = values[i] / self.norm
        return scaled
