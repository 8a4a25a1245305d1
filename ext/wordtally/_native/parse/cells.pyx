"""Cutting the text of a table into rows and cells."""
cimport cython
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memchr, memcmp

from wordtally._native.core.bits cimport copy, load, rarely, trailing_zeros
from wordtally._native.core.memory cimport Borrowed, Buffer, extend, reserve
from wordtally._native.parse.records cimport bytes_equal


cdef inline bint is_mark(const uint8_t* at) noexcept:
    return at[0] == 0xEF and at[1] == 0xBB and at[2] == 0xBF


cdef inline bint is_line_end(uint8_t byte) noexcept:
    return byte == b"\n" or byte == b"\r"


cdef inline bint is_delimiter(Dialect self, const uint8_t* at, const uint8_t* end) noexcept:
    if self.separator_size == 1:
        return at[0] == self.separator[0]
    return at + self.separator_size <= end and not memcmp(at, self.separator, self.separator_size)


cdef inline const uint8_t* find_any(
    const uint8_t* at, const uint8_t* end, uint8_t a, uint8_t b, uint8_t c
) noexcept:
    """The first of three bytes in padded text, or `end`."""
    cdef uint64_t word
    while at < end:
        word = load(at)
        word = bytes_equal(word, a) | bytes_equal(word, b) | bytes_equal(word, c)
        if word:
            return min(at + (trailing_zeros(word) >> 3), end)
        at += 8
    return end


cdef inline const uint8_t* find_quote(const uint8_t* at, const uint8_t* end) noexcept:
    at = <const uint8_t*>memchr(at, b'"', end - at)
    return end if at == NULL else at


cdef inline const uint8_t* closing_quote(
    Dialect self, const uint8_t* at, const uint8_t* end, bint* has_escapes
) noexcept:
    """The quote that closes a cell whose text goes on at `at`, or `end`."""
    while at < end:
        at = find_any(at, end, b'"', b"\\", b"\\") if self.backslashes else find_quote(at, end)
        if at == end or at[0] == b'"' and (self.backslashes or at + 1 == end or at[1] != b'"'):
            return at
        at, has_escapes[0] = at + 2, True
    return end


cdef inline bint starts_cell(Dialect self, const uint8_t* text, const uint8_t* at) noexcept:
    while True:
        if self.spaced and at > text and (at - 1)[0] == b" ":
            at -= 1
        elif at >= text + 3 and is_mark(at - 3):
            at -= 3
        else:
            break
    return at == text or is_line_end((at - 1)[0]) or (
        at >= text + self.separator_size and is_delimiter(self, at - self.separator_size, at)
    )


@cython.final
cdef class Dialect:
    """How a table is written. With `backslashes`, a quote within quotes is not doubled."""

    def __cinit__(self, bytes delimiter not None, bint has_quotes, bint backslashes, bint spaced):
        if not delimiter:
            raise ValueError("a table needs a delimiter")
        self.delimiter, self.has_quotes = delimiter, has_quotes
        self.backslashes, self.spaced = backslashes, spaced
        self.separator, self.separator_size = delimiter, len(delimiter)

    def __reduce__(self):
        return Dialect, (self.delimiter, self.has_quotes, self.backslashes, self.spaced)

    cdef int read_row(self, const uint8_t** cursor, const uint8_t* end, Buffer cells) except -1:
        cdef const uint8_t* at = cursor[0]
        cdef Fault fault = SOUND
        cdef Cell* cell
        cells.size = 0
        while True:
            while rarely(at < end and (self.spaced and at[0] == b" " or is_mark(at))):
                at = min(at + (1 if at[0] == b" " else 3), end)
            if rarely(cells.size == MAX_CELLS * sizeof(Cell)):
                fault, cells.size = TOO_WIDE, cells.size - sizeof(Cell)
            cell = <Cell*>extend(cells, sizeof(Cell))
            cell.is_quoted, cell.has_escapes = self.has_quotes and at < end and at[0] == b'"', False
            if cell.is_quoted:
                cell.start, cell.end = at + 1, closing_quote(self, at + 1, end, &cell.has_escapes)
                at = min(cell.end + 1, end)
                if cell.end == end:
                    fault = OPEN_QUOTE
                elif at < end and not is_line_end(at[0]) and not is_delimiter(self, at, end):
                    fault, at = STRAY_QUOTE, find_any(at, end, b"\n", b"\r", b"\r")
            else:
                cell.start, at = at, find_any(at, end, self.separator[0], b"\n", b"\r")
                while rarely(at < end and at[0] > 127 and not is_delimiter(self, at, end)):
                    at = find_any(at + 1, end, self.separator[0], b"\n", b"\r")
                cell.end = at
            if at == end or is_line_end(at[0]):
                cursor[0] = min(at + 1 + (at < end and at[0] == b"\r" and at[1] == b"\n"), end)
                return fault
            at += self.separator_size

    cdef int append_cell(self, const Cell* cell, Buffer out) except -1:
        cdef const uint8_t* at = cell.start
        cdef const uint8_t* stop
        cdef uint8_t escape = b"\\" if self.backslashes else b'"'
        cdef uint8_t* target = reserve(out, cell.end - at)
        while cell.has_escapes:
            stop = <const uint8_t*>memchr(at, escape, cell.end - at)
            if stop == NULL or stop + 1 == cell.end:
                break
            copy(target, at, stop + 1 - at)
            target += stop - at + (stop[1] != b'"' and stop[1] != escape)
            target[0] = stop[1]
            target, at = target + 1, stop + 2
        copy(target, at, cell.end - at)
        out.size = target + (cell.end - at) - out.data
        return 0

    cdef str cell_text(self, const Cell* cell, const char* errors):
        if not cell.has_escapes:
            return PyUnicode_DecodeUTF8(<const char*>cell.start, cell.end - cell.start, errors)
        cdef Buffer text = Buffer()
        self.append_cell(cell, text)
        return PyUnicode_DecodeUTF8(<const char*>text.data, text.size, errors)

    def row_at(self, data, size_t start, size_t end):
        """The cells of the first row in data[start:end], and the offset after that row."""
        cdef Borrowed source = Borrowed(data)
        cdef Buffer spare = Buffer(), cells = Buffer()
        cdef const uint8_t* text = source.padded(start, end, spare)
        cdef const uint8_t* at = text
        self.read_row(&at, text + (end - start), cells)
        texts = [
            self.cell_text(<Cell*>cells.data + i, "replace")
            for i in range(cells.size // sizeof(Cell))
        ]
        return texts, start + (at - text)

    def last_row_end(self, data, size_t start, size_t end, bint quoted):
        """Where the last whole row in these lines ends, or -1; and whether they end within quotes.

        `quoted` says whether they start within quotes. Only quotes are visited, which is several
        times faster than reading the cells.
        """
        cdef Borrowed source = Borrowed(data)
        cdef Buffer spare = Buffer()
        cdef const uint8_t* text = source.padded(start, end, spare)
        cdef const uint8_t* stop = text + (end - start)
        cdef const uint8_t* at = text
        cdef const uint8_t* quote
        cdef const uint8_t* line
        cdef Py_ssize_t last = -1
        cdef bint has_escapes
        while True:
            if quoted:
                at = closing_quote(self, at, stop, &has_escapes) + 1
                if at > stop:
                    return last, True
                if at < stop and not is_delimiter(self, at, stop):
                    at = find_any(at, stop, b"\n", b"\r", b"\r")
            line = quote = find_quote(at, stop) if self.has_quotes else stop
            while line > at and not is_line_end((line - 1)[0]):
                line -= 1
            if line > at:
                last = start + (line - text)
            if quote == stop:
                return last, False
            at, quoted = quote + 1, starts_cell(self, text, quote)
