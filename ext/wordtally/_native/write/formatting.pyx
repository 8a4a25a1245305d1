"""Batches as lines of text: tsv, csv, JSON, and the rows of a worksheet."""
cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memchr, memcpy

from wordtally._native.core.bits cimport copy
from wordtally._native.core.columns cimport Key, Numbers, Text
from wordtally._native.core.memory cimport Borrowed, Buffer, append, reserve

cdef enum Style:
    RAW, ESCAPED, CSV, JSON, CELL

cdef enum:
    MOST_COLUMNS = 16
    MOST_GROWTH = 7  # in bytes for one byte: a control character in a cell becomes _x0001_

STYLES = {"raw": RAW, "escaped": ESCAPED, "csv": CSV, "json": JSON, "cell": CELL}

cdef struct Field:
    Key lead  # what comes before the value
    Style style
    const Key* keys  # or NULL, for integers
    const int64_t* values

# SPECIAL[byte] has the bit of each style in which that byte cannot be written as it is.
cdef uint8_t SPECIAL[256]
for style, special in (
    (ESCAPED, b"\\\t\n\r"), (CSV, b'",;\t\n\r'), (JSON, b'"\\' + bytes(range(32)))
):
    for byte in special:
        SPECIAL[byte] |= 1 << style


cdef inline uint8_t* write_integer(uint8_t* out, int64_t value) noexcept nogil:
    cdef uint8_t digits[48]
    cdef uint64_t rest = value
    cdef size_t start = 24
    if rest < 10:
        out[0] = 48 + rest
        return out + 1
    if value < 0:
        out[0], out, rest = b"-", out + 1, -rest
    while rest:
        start -= 1
        digits[start], rest = 48 + rest % 10, rest // 10
    memcpy(out, digits + start, 24)
    return out + 24 - start


cdef inline bint needs_apostrophe(Key text) noexcept nogil:
    """Return whether a spreadsheet would run the text, once any leading apostrophes are gone.

    So `@a` becomes `'@a` and `'@a` becomes `''@a`, and a reader can undo both.
    """
    cdef size_t at = 0
    while at < text.size and text.data[at] == b"'":
        at += 1
    while at < text.size and text.data[at] == b" ":
        at += 1
    return at < text.size and text.data[at] in b"=+-@\t\r\n"


cdef uint8_t* write_text(uint8_t* out, Key text, Style style) noexcept nogil:
    cdef uint8_t byte, found = 0
    cdef size_t i
    for i in range(text.size):
        found |= SPECIAL[text.data[i]]
    found &= 1 << style
    cdef bint quoted = style == JSON or style == CSV and (found or text.size == 0)
    out[0] = b'"'
    out += quoted
    if style == CSV and needs_apostrophe(text):
        out[0], out = b"'", out + 1
    if not found:
        copy(out, text.data, text.size)
        out += text.size
    for i in range(text.size if found else 0):
        byte = text.data[i]
        if style == CSV:
            out[0] = b'"'
            out += byte == b'"'
        elif SPECIAL[byte] & found:
            out[0], out = b"\\", out + 1
            if byte in b"\t\n\r":
                byte = b"t" if byte == b"\t" else b"n" if byte == b"\n" else b"r"
            elif byte < 32:
                memcpy(out, b"u001" if byte >= 16 else b"u000", 4)
                byte, out = (<const char*>"0123456789abcdef")[byte & 15], out + 4
        out[0], out = byte, out + 1
    out[0] = b'"'
    return out + quoted


cdef inline uint8_t* write_code(uint8_t* out, unsigned code) noexcept nogil:
    """Write a character as a workbook spells those that XML cannot hold: _xHHHH_."""
    cdef int i
    out[0], out[1], out[6] = b"_", b"x", b"_"
    for i in range(4):
        out[5 - i] = (<const char*>"0123456789ABCDEF")[code >> 4 * i & 15]
    return out + 7


cdef inline bint looks_like_code(const uint8_t* text, size_t size) noexcept nogil:
    cdef int i
    if size < 7 or text[0] != b"_" or text[1] != b"x":
        return False
    for i in range(2, 6):
        if text[i] not in b"0123456789abcdefABCDEF":
            return False
    return text[6] == b"_" or text[6] < 32 or text[6] == 0xEF  # those may become codes themselves


cdef uint8_t* write_cell(uint8_t* out, Key text) noexcept nogil:
    """Write text as the content of an XML element in a worksheet."""
    cdef const uint8_t* at = text.data
    cdef const uint8_t* end = at + text.size
    while at < end:
        if at[0] in b"<>&\r":
            memcpy(out, b"&#00;", 5)
            out[2], out[3] = 48 + at[0] // 10, 48 + at[0] % 10
            out += 5
        elif at[0] < 32 and at[0] not in b"\t\n" or looks_like_code(at, end - at):
            out = write_code(out, at[0])
        elif at[0] == 0xEF and end - at >= 3 and at[1] == 0xBF and at[2] >= 0xBE:
            out, at = write_code(out, 0xFFFE + (at[2] & 1)), at + 2
        else:
            out[0], out = at[0], out + 1
        at += 1
    return out


cdef inline bint repeats(Numbers column, Py_ssize_t row) noexcept:
    """Return whether a value is that of the row before, as most are once rows are ranked."""
    return row and column.values[row] == column.values[row - 1]


cdef Text float_text(Numbers column):
    """Return the shortest decimals that read back as the same doubles."""
    cdef Py_ssize_t i
    from msgspec.json import encode

    cdef Buffer listed = Buffer()
    cdef Borrowed encoded = Borrowed(encode([
        (<const double*>column.values)[i] for i in range(column.rows) if not repeats(column, i)
    ]))
    append(listed, encoded.data, encoded.size)
    listed.data[listed.size - 1] = b","
    cdef Text text = Text(column.rows, [listed])
    cdef const uint8_t* start = listed.data + 1
    cdef const uint8_t* end
    for i in range(column.rows):
        if repeats(column, i):
            text.keys[i] = text.keys[i - 1]
            continue
        end = <const uint8_t*>memchr(start, b",", listed.data + listed.size - start)
        text.keys[i], start = Key(start, end - start), end + 1
    return text


@cython.final
cdef class LineFormatter:
    """Writes leads[0], the first value, leads[1], the second value, and so on to leads[-1]."""

    cdef Text leads
    cdef list styles
    cdef Buffer out

    def __cinit__(self, leads, styles):
        self.leads, self.styles = Text.of(leads), [STYLES[style] for style in styles]
        if not self.leads.rows - 1 == len(self.styles) <= MOST_COLUMNS:
            raise ValueError("each column needs a lead and a style")
        self.out = Buffer()

    def format(self, tuple batch not None):
        """Return the lines of a batch. They are valid until the next call."""
        cdef Field fields[MOST_COLUMNS]
        cdef size_t i, row, count = len(self.styles), rows = len(batch[0])
        cdef size_t most = rows * (self.leads.size() + 24 * count)
        if len(batch) != count or any([len(column) != rows for column in batch]):
            raise ValueError("the columns do not fit together")
        held = []
        for i in range(count):
            column = batch[i]
            fields[i] = Field(self.leads.keys[i], RAW, NULL, NULL)
            if isinstance(column, Text):
                fields[i].style = self.styles[i]
            elif (<Numbers?>column).floating:
                column = float_text(column)
                held.append(column)
            else:
                fields[i].values = (<Numbers>column).values
                continue
            fields[i].keys = (<Text>column).keys
            most += column.size() * (1 if fields[i].style == RAW else MOST_GROWTH)

        self.out.size = 0
        cdef uint8_t* out = reserve(self.out, most)
        cdef Key ending = self.leads.keys[count]
        with nogil:
            for row in range(rows):
                for i in range(count):
                    out = write_raw(out, fields[i].lead)
                    if fields[i].keys == NULL:
                        out = write_integer(out, fields[i].values[row])
                    elif fields[i].style == RAW:
                        out = write_raw(out, fields[i].keys[row])
                    elif fields[i].style == CELL:
                        out = write_cell(out, fields[i].keys[row])
                    else:
                        out = write_text(out, fields[i].keys[row], fields[i].style)
                out = write_raw(out, ending)
        self.out.size = out - self.out.data
        return self.out


cdef inline uint8_t* write_raw(uint8_t* out, Key text) noexcept nogil:
    copy(out, text.data, text.size)
    return out + text.size


def numbered(bytes prefix not None, int64_t first, Py_ssize_t rows):
    """Return the strings prefix + first, prefix + (first + 1), and so on."""
    cdef size_t size = len(prefix)
    cdef Buffer data = Buffer(rows * (size + 24))
    cdef Text names = Text(rows, [data])
    cdef uint8_t* start = data.data
    cdef uint8_t* end
    cdef Py_ssize_t i
    for i in range(rows):
        memcpy(start, <const char*>prefix, size)
        end = write_integer(start + size, first + i)
        names.keys[i], start = Key(start, end - start), end
    return names
