"""Steps over a sorted stream of rows in sections, which are documents or groups.

A section may span many batches. rowkeys.pxd draws the keys.
"""
cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcmp

from wordtally._native.core.columns cimport Key, Numbers, Text, TextBuilder, end_key, put
from wordtally._native.core.memory cimport Buffer, append, extend
from wordtally._native.reduce.rowkeys cimport DOCUMENT_PREFIX, HEAD, NORM, WORD, Sections
from wordtally._native.reduce.rowkeys cimport after, prefix_size, tag_of


def words_of(Text keys not None, Sections sections):
    """Return the keys less their section and tag."""
    cdef Text words = keys.like(keys.rows)
    cdef Py_ssize_t i
    for i in range(keys.rows):
        words.keys[i] = after(keys.keys + i, prefix_size(keys.keys + i, sections))
    return words


def are_words(Text keys not None, Sections sections):
    """Return 1 for each row of a word, and 0 for the others."""
    cdef Numbers found = Numbers(keys.rows)
    cdef Py_ssize_t i
    for i in range(keys.rows):
        found.values[i] = tag_of(keys.keys + i, sections) == WORD
    return found


def rows_within(
    Text keys not None, Numbers counts not None, int64_t least, int64_t most, Sections sections
):
    """Return the numbers of the rows with a count in that range, and of all that hold no word."""
    cdef Numbers chosen = Numbers(keys.rows)
    cdef Py_ssize_t i
    chosen.rows = 0
    for i in range(min(keys.rows, counts.rows)):
        chosen.values[chosen.rows] = i
        chosen.rows += least <= counts.values[i] <= most or tag_of(keys.keys + i, sections) != WORD
    return chosen


cdef class Walker:
    """Knows from batch to batch which section it is in."""

    cdef Sections sections
    cdef Buffer section  # the current one's prefix, whose last byte is the tag of its first row

    def __cinit__(self, Sections sections, *settings):
        self.sections, self.section = sections, Buffer()

    @cython.final
    cdef inline int step(self, const Key* key) except -1:
        """Move on to a row, and return its tag."""
        cdef size_t size = prefix_size(key, self.sections)
        if size != self.section.size or memcmp(key.data, self.section.data, size - 1):
            self.close()
            append(self.section, key.data, size)
        return key.data[size - 1]

    cpdef int close(self) except -1:
        """End the current section, if there is one."""
        if self.section.size:
            self.leave()
        self.section.size = 0
        return 0

    cdef int leave(self) except -1:
        return 0


@cython.final
cdef class Leaders(Walker):
    """Picks the first `most` words of each section, and all rows that hold no word."""

    cdef int64_t most, taken

    def __cinit__(self, Sections sections, int64_t most):
        self.most = most

    cdef int leave(self) except -1:
        self.taken = 0
        return 0

    def pick(self, Text keys not None):
        cdef Numbers chosen = Numbers(keys.rows)
        cdef Py_ssize_t i
        cdef bint is_word
        chosen.rows = 0
        for i in range(keys.rows):
            is_word = self.step(keys.keys + i) == WORD
            self.taken += is_word
            chosen.values[chosen.rows] = i
            chosen.rows += not is_word or self.taken <= self.most
        return chosen


@cython.final
cdef class Carrier(Walker):
    """Hands a value down from a section's head row, or its row of the norm, to its words."""

    cdef uint8_t tag
    cdef int64_t value

    def __cinit__(self, Sections sections, bint from_norm):
        self.tag = NORM if from_norm else HEAD

    cdef int leave(self) except -1:
        self.value = 0
        return 0

    def carry(self, Text keys not None, Numbers values not None):
        cdef Numbers carried = values.like(min(keys.rows, values.rows))
        cdef Py_ssize_t i
        for i in range(carried.rows):
            if self.step(keys.keys + i) == self.tag:
                self.value = values.values[i]
            carried.values[i] = self.value
        return carried


@cython.final
cdef class Norms(Walker):
    """Sums the squared weights of each section, in word order so that the result never varies."""

    cdef double squares
    cdef TextBuilder keys
    cdef Buffer lengths

    def __cinit__(self, Sections sections):
        self.keys, self.lengths = TextBuilder(), Buffer()

    def add(self, Text keys not None, Numbers weights not None):
        cdef const double* values = <const double*>weights.values
        cdef Py_ssize_t i
        for i in range(min(keys.rows, weights.rows)):
            if self.step(keys.keys + i) == WORD:
                self.squares += values[i] * values[i]

    cdef int leave(self) except -1:
        cdef double length = sqrt(self.squares)
        put(self.keys, self.section.data, self.section.size - 1)
        extend(self.keys.data, 1)[0] = NORM
        end_key(self.keys)
        self.squares = 0
        return append(self.lengths, &length, sizeof(length))

    def rows(self):
        """Remove and return (keys, zero counts, lengths) for the sections that have ended."""
        cdef Text keys = self.keys.finish()
        self.keys = TextBuilder()
        return keys, Numbers.repeat(0, keys.rows), emptied(self.lengths, True)


@cython.final
cdef class Totals(Walker):
    """Sums the counts of each section, and counts its words. Each must have its head row."""

    cdef int64_t tokens, words
    cdef TextBuilder keys
    cdef Buffer head, sums, sizes

    def __cinit__(self, Sections sections):
        self.keys, self.head, self.sums, self.sizes = TextBuilder(), Buffer(), Buffer(), Buffer()

    def add(self, Text keys not None, Numbers counts not None):
        cdef Py_ssize_t i
        for i in range(min(keys.rows, counts.rows)):
            if self.step(keys.keys + i) == WORD:
                self.tokens, self.words = self.tokens + counts.values[i], self.words + 1
            else:
                append(self.head, keys.keys[i].data, keys.keys[i].size)

    cdef int leave(self) except -1:
        put(self.keys, self.head.data, self.head.size)
        end_key(self.keys)
        append(self.sums, &self.tokens, sizeof(int64_t))
        append(self.sizes, &self.words, sizeof(int64_t))
        self.tokens = self.words = self.head.size = 0
        return 0

    def rows(self):
        """Remove and return (head keys, tokens, distinct) for the sections that have ended."""
        cdef Text keys = self.keys.finish()
        self.keys = TextBuilder()
        return keys, emptied(self.sums, False), emptied(self.sizes, False)


cdef Numbers emptied(Buffer values, bint floating):
    cdef Numbers column = Numbers(values.size // sizeof(int64_t), floating)
    append(column.cells, values.data, values.size)
    values.size = 0
    return column


@cython.final
cdef class DocumentNames:
    """Gives each row the name of its document, which is in the head row before it."""

    cdef Text name

    def __cinit__(self):
        self.name = Text.of([b""])

    def of(self, Text keys not None):
        cdef Text names = Text(keys.rows, keys.owners + self.name.owners)
        cdef Key name = self.name.keys[0]
        cdef Py_ssize_t i
        for i in range(keys.rows):
            if keys.keys[i].data[DOCUMENT_PREFIX - 1] == HEAD:
                name = after(keys.keys + i, DOCUMENT_PREFIX)
            names.keys[i] = name
        self.name = Text.of([name.data[:name.size]])
        return names
