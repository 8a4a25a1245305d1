"""Packing documents into one text, and finding the lines of a text.

    text:  first document\\n second document\\n PADDING
    ends:                   ^                 ^

Each document that has text is given a line end, unless the tokenizer needs them `exact`.
"""
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy, memset

from wordtally._native.core.bits cimport PADDING, load, rarely, trailing_zeros
from wordtally._native.core.columns cimport Numbers
from wordtally._native.core.memory cimport Borrowed, Buffer, append, extend, reserve
from wordtally._native.tokenize.scanner cimport Scanner
from wordtally._native.tokenize.unicode cimport encode

from wordtally.errors import UsageError

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object)

ctypedef fused Unit:
    uint8_t
    uint16_t
    uint32_t


cdef Numbers as_numbers(Buffer values):
    cdef Numbers column = Numbers(values.size // sizeof(int64_t))
    append(column.cells, values.data, values.size)
    return column


cdef tuple packed(Buffer text, Buffer ends):
    memset(extend(text, PADDING), 0, PADDING)
    return text, as_numbers(ends)


cdef inline uint8_t* encode_all(uint8_t* out, const Unit* points, size_t length) noexcept:
    cdef size_t i
    for i in range(length):
        if rarely(points[i] >= 0x80):
            out = encode(out, 0xFFFD if points[i] >> 11 == 27 else points[i])
        else:
            out[0], out = points[i], out + 1
    return out


cdef int append_string(Buffer text, str string) except -1:
    """Unlike str.encode, this makes no object, and turns a lone surrogate into U+FFFD."""
    cdef size_t length = PyUnicode_GET_LENGTH(string)
    cdef void* data = PyUnicode_DATA(string)
    cdef int width = 0 if PyUnicode_IS_ASCII(string) else PyUnicode_KIND(string)
    cdef uint8_t* out = reserve(text, length * min(width + 1, 4) + 1)
    if width == 0:
        out = <uint8_t*>memcpy(out, data, length) + length
    elif width == 1:
        out = encode_all(out, <const uint8_t*>data, length)
    elif width == 2:
        out = encode_all(out, <const uint16_t*>data, length)
    else:
        out = encode_all(out, <const uint32_t*>data, length)
    text.size = out - text.data
    return 0


cdef inline bint is_missing(value) except -1:
    if isinstance(value, float):
        return value != value
    return value is None or type(value).__name__ == "NAType"  # pandas.NA


def pack_strings(strings, size_t limit, bint exact=False):
    """(padded text, ends) for the next strings of an iterator, up to about `limit` bytes.

    Missing values are empty documents.
    """
    cdef Buffer text = Buffer(), ends = Buffer()
    for string in strings:
        if isinstance(string, str):
            append_string(text, <str>string)
        elif not is_missing(string):
            raise UsageError(f"the texts must be strings, not {type(string).__name__}")
        end_document(text, ends, exact)
        if text.size + ends.size >= limit:
            break
    return packed(text, ends)


def pack_bytes(documents, bint exact):
    """(padded text, ends) for documents that are already UTF-8."""
    cdef Buffer text = Buffer(), ends = Buffer()
    cdef bytes document
    for document in documents:
        append(text, <const char*>document, len(document))
        end_document(text, ends, exact)
    return packed(text, ends)


def take_documents(data, size_t start, Numbers ends not None, rows):
    """(padded text, ends) for some of the documents that begin at data[start]."""
    cdef Borrowed source = Borrowed(data)
    cdef Buffer text = Buffer(), kept = Buffer()
    cdef size_t row, first, last
    for row in rows:
        first, last = start + (ends[row - 1] if row else 0), start + ends[row]
        if not first <= last <= source.size:
            raise ValueError("a document is outside the text")
        append(text, source.data + first, last - first)
        end_document(text, kept, True)
    return packed(text, kept)


cdef inline size_t offset_at(Borrowed offsets, size_t width, size_t row) noexcept:
    if width == 4:
        return (<const uint32_t*>offsets.data)[row]
    return (<const uint64_t*>offsets.data)[row]


def pack_arrow(offsets, size_t width, data, size_t rows, bint exact=False):
    """(padded text, ends) for strings that lie in `data` between offsets of 4 or 8 bytes."""
    cdef Borrowed bounds = Borrowed(offsets), source = Borrowed(data)
    if width not in (4, 8) or bounds.size < (rows + 1) * width:
        raise ValueError("too few offsets")
    cdef size_t start = offset_at(bounds, width, 0), last = offset_at(bounds, width, rows), end, i
    if not start <= last <= source.size:
        raise ValueError("an offset is outside the data")
    cdef Buffer text = Buffer(last - start + rows + PADDING)
    cdef Buffer ends = Buffer(rows * sizeof(int64_t))
    for i in range(rows):
        end = offset_at(bounds, width, i + 1)
        if not start <= end <= last:
            raise ValueError("an offset is outside the data")
        append(text, source.data + start, end - start)
        end_document(text, ends, exact)
        start = end
    return packed(text, ends)


def holds_nul(data, size_t start, size_t end):
    cdef Borrowed source = Borrowed(data)
    if not start <= end <= source.size:
        raise ValueError("the range is outside the buffer")
    return memchr(source.data + start, 0, end - start) != NULL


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


cdef inline bint is_filler(uint8_t byte) noexcept:
    """A space, a tab, or a byte of U+FEFF."""
    return byte in (0x20, 0x09, 0xEF, 0xBB, 0xBF)


def count_json_lines(data, size_t start, size_t end):
    """(the lines of data[start:end] with more than filler, whether all are in braces)"""
    cdef Scanner scanner = Scanner(b"\r\n")
    cdef Buffer spare = Buffer()
    cdef size_t i, first, last, lines = 0, braced = 0
    _held = scanner.start_on(data, start, end, spare)
    while scanner.advance():
        for i in range(scanner.found):
            first, last = scanner.spans[i].start, scanner.spans[i].end - 1
            while first < last and is_filler(scanner.text[first]):
                first += 1
            while first < last and is_filler(scanner.text[last]):
                last -= 1
            lines += not is_filler(scanner.text[first])
            braced += scanner.text[first] == b"{" and scanner.text[last] == b"}"
    return lines, braced == lines
