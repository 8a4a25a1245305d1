"""Cutting the text of a table into rows and cells."""
cimport cython
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcmp

from wordtally._native.core.bits cimport copy, rarely, trailing_zeros
from wordtally._native.core.kernel cimport kernel
from wordtally._native.core.memory cimport Borrowed, Buffer, extend, reserve
from wordtally._native.tokenize.scanner cimport Scanner


@cython.final
cdef class Dialect:
    """How a table is written. With `backslashes`, a quote within quotes is not doubled."""

    def __cinit__(self, bytes delimiter not None, bint has_quotes, bint backslashes, bint spaced):
        if not delimiter:
            raise ValueError("a table needs a delimiter")
        self.delimiter, self.has_quotes = delimiter, has_quotes
        self.backslashes, self.spaced = backslashes, spaced
        self.quoting = Scanner((b'"\\' if backslashes else b'"') if has_quotes else b"").blanks
        self.stopping = Scanner(delimiter[:1] + b"\r\n").blanks

    def __reduce__(self):
        return Dialect, (self.delimiter, self.has_quotes, self.backslashes, self.spaced)


cdef inline bint is_mark(const uint8_t* at) noexcept:
    return at[0] == 0xEF and at[1] == 0xBB and at[2] == 0xBF


cdef inline bint is_line_end(uint8_t byte) noexcept:
    return byte == b"\n" or byte == b"\r"


cdef inline bint is_delimiter(Lines self, const uint8_t* at) noexcept:
    if self.delimiter_size == 1:
        return at[0] == self.delimiter[0]
    return at + self.delimiter_size <= self.end and not memcmp(
        at, self.delimiter, self.delimiter_size
    )


cdef inline const uint8_t* next_in(Lines self, const uint64_t* mask, const uint8_t* at) noexcept:
    """The first byte from `at` on that a mask marks, or the end."""
    cdef size_t place = at - self.text, word = place >> 6
    cdef uint64_t bits = mask[word] >> (place & 63)
    # The next 64 bytes as one word, so that most cells take no turn of the loop.
    bits |= mask[word + 1] << 1 << 63 - (place & 63)
    if bits:
        return at + trailing_zeros(bits)
    word += 1
    while not mask[word]:
        word += 1
    return self.text + 64 * word + trailing_zeros(mask[word])


cdef inline const uint8_t* line_end(Lines self, const uint8_t* at) noexcept:
    while at < self.end and not is_line_end(at[0]):
        at += 1
    return at


cdef inline const uint8_t* closing_quote(Lines self, const uint8_t* at, bint* escapes) noexcept:
    """The quote that closes a cell whose text goes on at `at`, or the end."""
    while at < self.end:
        at = next_in(self, self.quotes, at)
        if at == self.end:
            break
        if at[0] == b'"' and (at[1] != b'"' or self.dialect.backslashes or at + 1 == self.end):
            return at
        at, escapes[0] = at + 2, True
    return self.end


cdef inline bint starts_cell(Lines self, const uint8_t* at) noexcept:
    while at > self.text:
        if at >= self.text + self.delimiter_size and is_delimiter(self, at - self.delimiter_size):
            return True
        if self.dialect.spaced and (at - 1)[0] == b" ":
            at -= 1
        elif at >= self.text + 3 and is_mark(at - 3):
            at -= 3
        else:
            return is_line_end((at - 1)[0])
    return True


@cython.final
cdef class Lines:
    """data[start:end], which begins at the start of a line."""

    def __cinit__(self, Dialect dialect not None, data, size_t start, size_t end):
        self.dialect, self.source, self.spare = dialect, Borrowed(data), Buffer()
        self.delimiter, self.delimiter_size = dialect.delimiter, len(dialect.delimiter)
        self.text, self.start = self.source.padded(start, end, self.spare), start
        self.end = self.text + (end - start)
        cdef size_t words = (end - start) // 64 + 1
        cdef uint64_t last = <uint64_t>1 << (end - start) % 64
        self.masks = Buffer(2 * (words + 1) * sizeof(uint64_t))
        self.quotes = <uint64_t*>self.masks.data
        self.stops = self.quotes + words + 1
        kernel.mark_bytes(self.text, words, &dialect.quoting, self.quotes)
        kernel.mark_bytes(self.text, words, &dialect.stopping, self.stops)
        self.quotes[words - 1] |= last
        self.stops[words - 1] |= last
        self.quotes[words] = self.stops[words] = 0

    cdef int read_row(self, const uint8_t** cursor, Buffer cells) except -1:
        cdef const uint8_t* at = cursor[0]
        cdef const uint8_t* end = self.end
        cdef bint spaced = self.dialect.spaced, has_quotes = self.dialect.has_quotes
        cdef Fault fault = SOUND
        cdef Cell* cell
        cells.size = 0
        while True:
            while rarely(at < end and (spaced and at[0] == b" " or is_mark(at))):
                at = min(at + (1 if at[0] == b" " else 3), end)
            if rarely(cells.size == MAX_CELLS * sizeof(Cell)):
                fault, cells.size = TOO_WIDE, cells.size - sizeof(Cell)
            cell = <Cell*>extend(cells, sizeof(Cell))
            cell.is_quoted, cell.has_escapes = has_quotes and at < end and at[0] == b'"', False
            if cell.is_quoted:
                cell.start, cell.end = at + 1, closing_quote(self, at + 1, &cell.has_escapes)
                at = min(cell.end + 1, end)
                if cell.end == end:
                    fault = OPEN_QUOTE
                elif at < end and not is_line_end(at[0]) and not is_delimiter(self, at):
                    fault, at = STRAY_QUOTE, line_end(self, at)
            else:
                cell.start, at = at, next_in(self, self.stops, at)
                while rarely(at < end and at[0] > 127 and not is_delimiter(self, at)):
                    at = next_in(self, self.stops, at + 1)
                cell.end = at
            if at == end or is_line_end(at[0]):
                cursor[0] = min(at + 1 + (at < end and at[0] == b"\r" and at[1] == b"\n"), end)
                return fault
            at += self.delimiter_size

    cdef int append_cell(self, const Cell* cell, Buffer out) except -1:
        cdef const uint8_t* at = cell.start
        cdef const uint8_t* escape
        cdef uint8_t* target = reserve(out, cell.end - at)
        while cell.has_escapes:
            escape = next_in(self, self.quotes, at)
            if escape + 1 >= cell.end:
                break
            copy(target, at, escape + 1 - at)
            # A backslash before anything else stands for itself.
            target += escape - at + (escape[1] != b'"' and escape[1] != escape[0])
            target[0] = escape[1]
            target, at = target + 1, escape + 2
        copy(target, at, cell.end - at)
        out.size = target + (cell.end - at) - out.data
        return 0

    cdef str cell_text(self, const Cell* cell, const char* errors):
        if not cell.has_escapes:
            return PyUnicode_DecodeUTF8(<const char*>cell.start, cell.end - cell.start, errors)
        cdef Buffer text = Buffer()
        self.append_cell(cell, text)
        return PyUnicode_DecodeUTF8(<const char*>text.data, text.size, errors)

    def row_at(self, size_t offset):
        """The cells of the row that starts at an offset in the data, and the offset after it."""
        if not 0 <= <Py_ssize_t>(offset - self.start) <= self.end - self.text:
            raise ValueError("the offset is outside the lines")
        cdef const uint8_t* at = self.text + (offset - self.start)
        cdef Buffer cells = Buffer()
        self.read_row(&at, cells)
        texts = [
            self.cell_text(<Cell*>cells.data + i, "replace")
            for i in range(cells.size // sizeof(Cell))
        ]
        return texts, self.start + (at - self.text)

    def last_row_end(self, bint quoted):
        """Where the last whole row ends in the data, or -1; and whether the lines end in quotes.

        `quoted` says whether they start in quotes. Only quotes are visited, which is several times
        faster than reading the cells.
        """
        cdef const uint8_t* at = self.text
        cdef Buffer stretches = Buffer()  # of text outside quotes
        cdef Cell* outside
        cdef bint escapes
        while at <= self.end:
            if quoted:
                at = closing_quote(self, at, &escapes) + 1
                if at > self.end:
                    break
                if at < self.end and not is_delimiter(self, at):
                    at = line_end(self, at)
            outside = <Cell*>extend(stretches, sizeof(Cell))
            outside.start, outside.end = at, next_in(self, self.quotes, at)
            at = outside.end
            quoted = at < self.end and at[0] == b'"' and starts_cell(self, at)
            at += 1
        while stretches.size:
            stretches.size -= sizeof(Cell)
            outside = <Cell*>(stretches.data + stretches.size)
            at = outside.end
            while at > outside.start:
                if is_line_end((at - 1)[0]):
                    return self.start + (at - self.text), quoted
                at -= 1
        return -1, quoted
