"""Where a table may be cut: at a line end that is outside quotes, as Python's csv reads them."""
from libc.stdint cimport uint8_t
from libc.string cimport memchr, memcmp

from wordtally._native.core.memory cimport Borrowed

cdef bytes MARK = b"\xef\xbb\xbf"  # U+FEFF, which is dropped before a table is parsed


cdef inline bint fits(bytes wanted, const uint8_t* at, size_t room) noexcept:
    return len(wanted) <= room and not memcmp(at, <const char*>wanted, len(wanted))


cdef inline bint comes_before(bytes wanted, const uint8_t* text, size_t at) noexcept:
    return len(wanted) <= at and fits(wanted, text + at - len(wanted), at)


cdef inline bint starts_cell(const uint8_t* text, size_t at, bytes delimiter, bint spaced) noexcept:
    while at and (spaced and text[at - 1] == b" " or comes_before(MARK, text, at)):
        at -= 1 if text[at - 1] == b" " else len(MARK)
    return at == 0 or text[at - 1] in b"\r\n" or comes_before(delimiter, text, at)


def last_row_end(lines, bytes delimiter not None, bint spaced, bint quoted):
    """(where the last row ends, or 0; whether the lines end inside quotes).

    `quoted` says whether they start inside quotes, and `spaced` that spaces may lead a cell.
    """
    cdef Borrowed source = Borrowed(lines)
    cdef const uint8_t* text = source.data
    cdef const uint8_t* found
    cdef size_t size = source.size, at = 0, last = 0, quote, end
    while True:
        found = <const uint8_t*>memchr(text + at, b'"', size - at)
        end = quote = size if found == NULL else found - text
        if not quoted:
            while end > at and text[end - 1] not in b"\r\n":
                end -= 1
            last = end if end > at else last
        if found == NULL:
            return last, quoted
        at = quote + 1
        if not quoted:
            quoted = starts_cell(text, quote, delimiter, spaced)
            continue
        while fits(MARK, text + at, size - at):
            at += len(MARK)
        if at < size and text[at] == b'"':
            at += 1
            continue
        quoted = False
        if not fits(delimiter, text + at, size - at):  # a malformed row ends with its line
            while at < size and text[at] not in b"\r\n":
                at += 1
