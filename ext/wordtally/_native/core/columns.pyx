"""Columns, which carry results between stages. A batch is a tuple of columns of one length."""
cimport cython
from cpython.buffer cimport PyBUF_FORMAT, PyBuffer_FillInfo
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from wordtally._native.core.memory cimport Buffer, append, reserve


cdef class Column:
    def __len__(self):
        return self.rows

    cdef Column like(self, Py_ssize_t rows):
        """An unfilled column of the same kind, which keeps this one's text alive."""
        raise NotImplementedError

    def slice(self, Py_ssize_t start, Py_ssize_t stop):
        stop = max(0, min(stop, self.rows))
        start = max(0, min(start, stop))
        if stop - start == self.rows:
            return self
        cdef Column part = self.like(stop - start)
        memcpy(part.cells.data, self.cells.data + start * self.width, part.rows * self.width)
        return part

    def take(self, Numbers rows not None):
        cdef Column taken = self.like(rows.rows)
        cdef Py_ssize_t i
        for i in range(rows.rows):
            if <size_t>rows.values[i] >= <size_t>self.rows:
                raise IndexError("no such row")
            if self.width == sizeof(Key):
                (<Key*>taken.cells.data)[i] = (<Key*>self.cells.data)[rows.values[i]]
            else:
                (<int64_t*>taken.cells.data)[i] = (<int64_t*>self.cells.data)[rows.values[i]]
        return taken

    def followed_by(self, others):
        cdef Column part, joined = self.like(self.rows + sum(map(len, others)))
        for part in (self, *others):
            if part.width != self.width:
                raise TypeError("columns of different kinds")
            append(joined.cells, part.cells.data, part.rows * part.width)
            if isinstance(part, Text) and part is not self:
                (<Text>joined).owners += (<Text>part).owners
        return joined


@cython.final
cdef class Text(Column):
    def __cinit__(self, Py_ssize_t rows, list owners not None):
        self.rows, self.width, self.owners = rows, sizeof(Key), owners
        self.cells = Buffer.__new__(Buffer, rows * sizeof(Key))
        self.keys = <Key*>self.cells.data

    cdef Column like(self, Py_ssize_t rows):
        return Text(rows, list(self.owners))

    @staticmethod
    def of(strings):
        cdef TextBuilder builder = TextBuilder()
        cdef bytes string
        for string in strings:
            append(builder.data, <const char*>string, len(string))
            end_key(builder)
        return builder.finish()

    def __reduce__(self):
        return text_from_strings, ([self[row] for row in range(self.rows)],)

    def __getitem__(self, Py_ssize_t row):
        if not 0 <= row < self.rows:
            raise IndexError("no such row")
        return self.keys[row].data[:self.keys[row].size]

    def tolist(self):
        return [
            PyUnicode_DecodeUTF8(<const char*>self.keys[i].data, self.keys[i].size, "replace")
            for i in range(self.rows)
        ]

    def size(self):
        """The bytes in all the strings."""
        cdef size_t size = 0
        cdef Py_ssize_t i
        for i in range(self.rows):
            size += self.keys[i].size
        return size

    def rows_in(self, Py_ssize_t start, size_t most_bytes):
        """How many strings from `start` on it takes to reach so many bytes, or else the end."""
        cdef size_t size = 0
        cdef Py_ssize_t end = max(start, 0)
        start = end
        while end < self.rows and size < most_bytes:
            size += self.keys[end].size
            end += 1
        return end - start

    def bisect(self, bytes key not None):
        """How many strings of this sorted column are less than `key`."""
        cdef Text wanted = Text.of([key])
        cdef Py_ssize_t low = 0, high = self.rows, middle
        while low < high:
            middle = (low + high) // 2
            if compare(self.keys + middle, wanted.keys) < 0:
                low = middle + 1
            else:
                high = middle
        return low

    def packed(self):
        """(offsets, bytes), as Arrow lays out a large string array."""
        cdef TextBuilder builder = TextBuilder()
        cdef Py_ssize_t i
        reserve(builder.data, self.size())
        reserve(builder.ends, (self.rows + 1) * sizeof(size_t))
        end_key(builder)
        for i in range(self.rows):
            put(builder, self.keys[i].data, self.keys[i].size)
            end_key(builder)
        return builder.ends, builder.data


@cython.final
cdef class Numbers(Column):
    def __cinit__(self, Py_ssize_t rows, bint floating=False):
        self.rows, self.width, self.floating = rows, sizeof(int64_t), floating
        self.cells = Buffer.__new__(Buffer, rows * sizeof(int64_t))
        self.values = <int64_t*>self.cells.data

    cdef Column like(self, Py_ssize_t rows):
        return Numbers(rows, self.floating)

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.values, self.rows * self.width, False, flags)
        if flags & PyBUF_FORMAT:
            view.format = <char*>"d" if self.floating else <char*>"q"
            view.itemsize, view.shape = self.width, &self.rows

    def __reduce__(self):
        return numbers_from_bytes, (memoryview(self).tobytes(), self.floating)

    @staticmethod
    def of(values):
        cdef Numbers column = Numbers(len(values))
        cdef Py_ssize_t i
        for i in range(column.rows):
            column.values[i] = values[i]
        return column

    @staticmethod
    def repeat(int64_t value, Py_ssize_t rows):
        cdef Numbers column = Numbers(rows)
        cdef Py_ssize_t i
        for i in range(rows):
            column.values[i] = value
        return column

    def __getitem__(self, Py_ssize_t row):
        if not 0 <= row < self.rows:
            raise IndexError("no such row")
        if self.floating:
            return (<double*>self.values)[row]
        return self.values[row]

    def tolist(self):
        return memoryview(self).tolist()

    def sum(self):
        cdef uint64_t total = 0, bits = 0
        cdef Py_ssize_t i
        for i in range(self.rows):
            total += self.values[i]
            bits |= self.values[i]
        return total if bits >> 32 == 0 and self.rows >> 32 == 0 else sum(self.tolist())

    def plus(self, Numbers other not None):
        cdef Numbers sums = Numbers(min(self.rows, other.rows))
        cdef Py_ssize_t i
        for i in range(sums.rows):
            sums.values[i] = <uint64_t>self.values[i] + <uint64_t>other.values[i]
        return sums

    def buckets(self, int64_t most):
        """The numbers of the rows that hold 0 or less, 1, 2 and so on to `most`, and more."""
        cdef int64_t* ends[16]
        cdef Py_ssize_t i, bucket
        if not 0 <= most < 15:
            raise ValueError("too many buckets")
        found = [Numbers(self.rows) for _ in range(most + 2)]
        for i in range(most + 2):
            ends[i] = (<Numbers>found[i]).values
        for i in range(self.rows):
            bucket = max(0, min(self.values[i], most + 1))
            ends[bucket][0] = i
            ends[bucket] += 1
        for i in range(most + 2):
            (<Numbers>found[i]).rows = ends[i] - (<Numbers>found[i]).values
        return found

    def at_least(self, int64_t least):
        """The numbers of the rows that hold `least` or more."""
        cdef Numbers found = Numbers(self.rows)
        cdef Py_ssize_t i
        found.rows = 0
        for i in range(self.rows):
            found.values[found.rows] = i
            found.rows += self.values[i] >= least
        return found


def text_from_strings(strings):
    return Text.of(strings)


def numbers_from_bytes(bytes data not None, bint floating):
    cdef Numbers column = Numbers(len(data) // sizeof(int64_t), floating)
    memcpy(column.values, <const char*>data, column.rows * sizeof(int64_t))
    return column


@cython.final
cdef class TextBuilder:
    def __cinit__(self):
        self.data, self.ends = Buffer(), Buffer()

    cdef Text finish(self):
        cdef Text text = Text(self.ends.size // sizeof(size_t), [self.data])
        cdef const size_t* ends = <const size_t*>self.ends.data
        cdef const uint8_t* data = self.data.data
        cdef size_t start = 0
        cdef Py_ssize_t i
        for i in range(text.rows):
            text.keys[i] = Key(data + start, ends[i] - start)
            start = ends[i]
        return text
