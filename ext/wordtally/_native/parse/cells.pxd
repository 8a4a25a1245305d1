# The grammar of a table. A row is cells between delimiters, up to LF, CR or CRLF:
#
#     plain text , "quoted, with ""quotes"" and line ends" , "or with \"backslashes\""
#
# A quote opens a cell only at its start, which a byte-order mark or, in a spaced table, spaces
# may come before. A row with anything else after a closing quote is malformed to its line's end.
cimport cython
from libc.stdint cimport uint8_t, uint64_t

from wordtally._native.core.kernel cimport ByteSet
from wordtally._native.core.memory cimport Borrowed, Buffer

cdef struct Cell:
    const uint8_t* start
    const uint8_t* end
    bint is_quoted, has_escapes

cdef enum Fault:
    SOUND, STRAY_QUOTE, OPEN_QUOTE, TOO_WIDE

cdef enum:
    MAX_CELLS = 250000


@cython.final
cdef class Dialect:
    cdef readonly bytes delimiter
    cdef readonly bint has_quotes, backslashes, spaced
    cdef ByteSet quoting, stopping


# Some lines of a table, with a bit for each byte that can matter. Each mask also marks the end.
#
#     text      1,"a,b"⏎2,c⏎
#     quotes    001000100000 1     and backslashes, if they escape
#     stops     010010010101 1     the delimiter's first byte, and line ends
@cython.final
cdef class Lines:
    cdef Dialect dialect
    cdef Borrowed source
    cdef Buffer spare, masks
    cdef const uint8_t* text
    cdef const uint8_t* end
    cdef size_t start  # of `text` in the data that it came from
    cdef uint64_t* quotes
    cdef uint64_t* stops
    cdef const uint8_t* delimiter
    cdef size_t delimiter_size

    # Put the cells of the row at `cursor[0]` in `cells`, move past it, and return its Fault.
    cdef int read_row(self, const uint8_t** cursor, Buffer cells) except -1
    cdef int append_cell(self, const Cell* cell, Buffer out) except -1
    cdef str cell_text(self, const Cell* cell, const char* errors)
