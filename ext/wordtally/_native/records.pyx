"""Documents as one block of text, each with a line end, and an array of where they end."""
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND, PyUnicode_READ
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from wordtally._native.bits cimport PADDING, load, trailing_zeros
from wordtally._native.columns cimport Numbers
from wordtally._native.memory cimport Borrowed, Buffer, append, extend, reserve
from wordtally._native.unicode cimport encode

from wordtally.errors import UsageError

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object)


cdef inline int end_document(Buffer text, Buffer ends, size_t start) except -1:
    if text.size > start and text.data[text.size - 1] != b"\n":
        extend(text, 1)[0] = b"\n"
    (<int64_t*>extend(ends, sizeof(int64_t)))[0] = text.size
    return 0


cdef Numbers as_numbers(Buffer values):
    cdef Numbers column = Numbers(values.size // sizeof(int64_t))
    append(column.cells, values.data, values.size)
    return column


cdef tuple finish(Buffer text, Buffer ends):
    memset(extend(text, PADDING), 0, PADDING)
    return text, as_numbers(ends)


cdef int append_utf8(Buffer text, str string) except -1:
    """Unlike str.encode, this makes no object, and turns a lone surrogate into U+FFFD."""
    cdef Py_ssize_t i, length = PyUnicode_GET_LENGTH(string)
    cdef void* data = PyUnicode_DATA(string)
    if PyUnicode_IS_ASCII(string):
        return append(text, data, length)
    cdef int kind = PyUnicode_KIND(string)
    cdef uint8_t* out = reserve(text, length * min(kind + 1, 4))
    cdef uint32_t point
    for i in range(length):
        point = PyUnicode_READ(kind, data, i)
        out = encode(out, 0xFFFD if point >> 11 == 27 else point)
    text.size = out - text.data
    return 0


def pack_strings(strings, size_t limit):
    """(padded text, ends) for the next strings of an iterator, up to about `limit` bytes.

    None and NaN, which mark missing values, are empty documents.
    """
    cdef Buffer text = Buffer(), ends = Buffer()
    cdef size_t start
    for string in strings:
        start = text.size
        if isinstance(string, str):
            append_utf8(text, <str>string)
        elif string is not None and not (isinstance(string, float) and string != string):
            raise UsageError(f"the texts must be strings, not {type(string).__name__}")
        end_document(text, ends, start)
        if text.size + ends.size >= limit:
            break
    return finish(text, ends)


def pack_arrow(offsets, data, Py_ssize_t rows):
    """(padded text, ends) for strings that lie in `data` between 64-bit offsets."""
    cdef Borrowed bounds = Borrowed(offsets), source = Borrowed(data)
    cdef const int64_t* at = <const int64_t*>bounds.data
    cdef Py_ssize_t i
    if bounds.size < (rows + 1) * sizeof(int64_t):
        raise ValueError("too few offsets")
    cdef Buffer text = Buffer(max(at[rows] - at[0], 0) + rows + PADDING), ends = Buffer(8 * rows)
    cdef size_t start
    for i in range(rows):
        if not 0 <= at[i] <= at[i + 1] <= <int64_t>source.size:
            raise ValueError("an offset is outside the data")
        start = text.size
        append(text, source.data + at[i], at[i + 1] - at[i])
        end_document(text, ends, start)
    return finish(text, ends)


cdef inline uint64_t bytes_equal(uint64_t word, uint8_t byte) noexcept nogil:
    """The high bit of each byte of the word that equals `byte`."""
    cdef uint64_t low = 0x7F7F7F7F7F7F7F7F
    word ^= byte * <uint64_t>0x0101010101010101
    return ~(((word & low) + low) | word | low)


def line_ends(data, size_t start, size_t end):
    """Where each line of data[start:end] stops, after its line end and relative to `start`."""
    cdef Borrowed source = Borrowed(data)
    cdef Buffer ends = Buffer(), spare = Buffer()
    cdef const uint8_t* text = source.padded(start, end, spare)
    cdef size_t size = end - start, word, at, last = 0
    cdef uint64_t found
    for word in range((size + 7) // 8):
        found = load(text + 8 * word)
        found = bytes_equal(found, b"\n") | bytes_equal(found, b"\r")
        while found:
            at = 8 * word + (trailing_zeros(found) >> 3) + 1
            found &= found - 1
            if at == size or at < size and not (text[at - 1] == b"\r" and text[at] == b"\n"):
                (<int64_t*>extend(ends, sizeof(int64_t)))[0] = last = at
    if last < size:
        (<int64_t*>extend(ends, sizeof(int64_t)))[0] = size
    return as_numbers(ends)


def count_lines(data, size_t start, size_t end):
    """len(line_ends(data, start, end)), in a loop that compilers vectorize."""
    cdef Borrowed source = Borrowed(data)
    if not start <= end <= source.size:
        raise ValueError("the range is outside the buffer")
    cdef const uint8_t* text = source.data + start
    cdef size_t i, left = end - start, step, lines = left > 0
    cdef uint8_t found
    while left > 1:
        step, found = min(left - 1, <size_t>240), 0
        for i in range(step):
            found += (text[i] == b"\n") | (text[i] == b"\r") & (text[i + 1] != b"\n")
        lines, text, left = lines + found, text + step, left - step
    return lines
