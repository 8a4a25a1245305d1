"""From the rows of a table to documents and columns."""
cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memchr

from wordtally._native.core.bits cimport rarely
from wordtally._native.core.columns cimport Numbers
from wordtally._native.core.memory cimport Buffer, extend
from wordtally._native.parse.cells cimport MAX_CELLS, OPEN_QUOTE, SOUND, STRAY_QUOTE, TOO_WIDE
from wordtally._native.parse.cells cimport Cell, Lines
from wordtally._native.parse.records cimport end_document, packed

FAULTS = {
    STRAY_QUOTE: "text follows a quote",
    OPEN_QUOTE: "a quote is not closed",
    TOO_WIDE: f"more than {<int>MAX_CELLS:,} cells",
}


cdef inline bint is_space(uint8_t byte) noexcept:
    return byte == b" " or byte == b"\t" or byte == 0x1A  # the last ends files from DOS


cdef inline Cell trimmed(Cell cell) noexcept:
    while cell.start < cell.end and is_space(cell.start[0]):
        cell.start += 1
    while cell.start < cell.end and is_space((cell.end - 1)[0]):
        cell.end -= 1
    return cell


cdef inline size_t label_bit(const uint8_t* label, size_t size) noexcept:
    """A small hash, which the case of ASCII letters does not change."""
    return ((label[0] | 32) + 31 * (label[size - 1] | 32) + 961 * size) & 4095


cdef bint has_line_end(const Cell* cell) noexcept:
    cdef size_t size = cell.end - cell.start
    return memchr(cell.start, b"\n", size) != NULL or memchr(cell.start, b"\r", size) != NULL


@cython.final
cdef class RowParser:
    """Reads the rows under a header with these `labels`.

    The cells at the indexes `texts` are the lines of a row's document, and each index in `values`
    gives a column. A row that may be no record is put to a judge: see `parse`.
    """

    cdef size_t width
    cdef Numbers texts, values
    cdef bint exact, doubts_quotes
    cdef bytes errors
    cdef uint8_t labels[4096]  # by label_bit
    cdef Buffer cells

    def __cinit__(
        self, labels, texts, values, *, bint exact, bint doubts_quotes, str errors not None
    ):
        self.width, self.cells, self.errors = len(labels), Buffer(), errors.encode()
        self.texts, self.values = Numbers.of(texts), Numbers.of(values)
        self.exact, self.doubts_quotes = exact, doubts_quotes
        cdef bytes label
        for label in [text.encode() for text in labels if text]:
            self.labels[label_bit(label, len(label))] = True

    cdef inline bint is_unusual(self, const Cell* cells, size_t n) noexcept:
        """Whether a row has too many cells, or only cells that are blank or look like labels."""
        cdef size_t i
        cdef Cell cell
        if n > self.width or self.width == 1:
            return n > self.width or cells.start == cells.end and not cells.is_quoted
        for i in range(n):
            cell = trimmed(cells[i])
            if cell.start < cell.end and not self.labels[
                label_bit(cell.start, cell.end - cell.start)
            ]:
                return False
        return True

    cdef bint spans_lines(self, const Cell* cells, size_t n) noexcept:
        cdef size_t i
        for i in range(n):
            if cells[i].is_quoted and has_line_end(cells + i):
                return True
        return False

    def parse(self, Lines lines not None, judge):
        """Return (text, ends), the columns, and how many records lack each cell of `texts`.

        The judge's methods get the offsets of a row: `malformed(start, end, why, records before)`,
        `spans_lines(start, end)` if quotes are in doubt, and `is_record(start, end, cells, records
        before)` for an unusual row.
        """
        cdef Buffer text = Buffer(lines.end - lines.text + 64), ends = Buffer()
        cdef const uint8_t* at = lines.text
        cdef size_t start, end = lines.start
        cdef const Cell* cells
        cdef size_t n, index, records = 0
        cdef Py_ssize_t i
        cdef bint has_line
        cdef int fault
        cdef list columns = [[] for _ in range(self.values.rows)], lacking = [0] * len(self.texts)
        while at < lines.end:
            fault = lines.read_row(&at, self.cells)
            start, end = end, lines.start + (at - lines.text)
            cells, n = <const Cell*>self.cells.data, self.cells.size // sizeof(Cell)
            if rarely(fault != SOUND):
                judge.malformed(start, end, FAULTS[fault], records)
                continue
            if self.doubts_quotes and self.spans_lines(cells, n):
                judge.spans_lines(start, end)
            if rarely(self.is_unusual(cells, n)):
                found = [lines.cell_text(cells + i, "replace") for i in range(n)]
                if not judge.is_record(start, end, found, records):
                    continue
            has_line = False
            for i in range(self.texts.rows):
                index = self.texts.values[i]
                if index >= n:
                    lacking[i] += 1
                    continue
                if has_line:
                    extend(text, 1)[0] = b"\n"
                lines.append_cell(cells + index, text)
                has_line = True
            end_document(text, ends, self.exact)
            for i in range(self.values.rows):
                index = self.values.values[i]
                (<list>columns[i]).append(
                    lines.cell_text(cells + index, self.errors)
                    if index < n and cells[index].start < cells[index].end else None
                )
            records += 1
        return packed(text, ends), columns, lacking
