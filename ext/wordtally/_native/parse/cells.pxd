# The grammar of a table. A row is cells between delimiters, up to LF, CR or CRLF:
#
#     plain text , "quoted, with ""quotes"" and line ends" , "or with \"backslashes\""
#
# A quote opens a cell only at its start, which a byte-order mark or, in a spaced table, spaces
# may come before. A row with anything else after a closing quote is malformed to its line's end.
cimport cython
from libc.stdint cimport uint8_t

from wordtally._native.core.memory cimport Buffer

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
    cdef const uint8_t* separator
    cdef size_t separator_size

    # Put the cells of the row at `cursor[0]` in `cells`, and move past it. The text is padded.
    cdef int read_row(self, const uint8_t** cursor, const uint8_t* end, Buffer cells) except -1
    cdef int append_cell(self, const Cell* cell, Buffer out) except -1
    cdef str cell_text(self, const Cell* cell, const char* errors)
