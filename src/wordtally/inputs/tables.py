"""CSV and TSV. A cell may hold line ends, so a table is cut into rows from its start.

Any worker can then parse a block of those rows.
"""

import csv
import io
from collections.abc import Iterator
from itertools import chain, islice

from wordtally._native.quotes import last_row_end
from wordtally._native.records import count_lines
from wordtally.errors import InputError
from wordtally.inputs.blocks import RECORD_STEP, Block, Notes, Reading
from wordtally.inputs.cutter import Cutter
from wordtally.inputs.diagnosis import not_text, too_long
from wordtally.inputs.fields import document_names, packed
from wordtally.inputs.header import Header, find_header

HEADER_SEARCH = 100  # lines, within the first RECORD_STEP bytes
LABEL = 32  # characters, enough to tell most cells from a column's name


class _OtherHeader(Exception):
    """The rows after it would be misread, so it cannot be skipped."""


def _lines(block: Block, reading: Reading) -> io.StringIO:
    data, strict = bytes(block.data[block.start : block.end]), reading.options.errors == "strict"
    try:
        if strict and b"\0" in data:
            raise not_text(block.source, data, block.offset, data.index(0))
        text = data.decode(errors="strict" if strict else "replace")
    except UnicodeDecodeError as error:
        raise not_text(block.source, data, block.offset, error.start) from None
    return io.StringIO(text.replace("\0", "\ufffd").replace("\ufeff", ""), newline="")


def _first_block(blocks: Iterator[Block]) -> Block:
    """A block that is large enough to hold the header."""
    block = next(blocks)
    while block.end < RECORD_STEP and not block.last:
        more = next(blocks)
        data = block.data[: block.end] + more.data
        block = block._replace(data=data, end=block.end + more.end, last=more.last)
    return block


def _whole_rows(blocks: Iterator[Block], header: Header, reading: Reading) -> Iterator[Block]:
    """Blocks of whole lines, as blocks of whole rows."""
    delimiter, has_quotes, spaced = header.dialect
    held, line, quoted = bytearray(), header.lines, False
    for block in blocks:
        lines = memoryview(block.data)[block.start : block.end]
        end, offset = len(lines), block.offset - len(held)
        if has_quotes and not block.last:
            end, quoted = last_row_end(lines, delimiter.encode(errors="replace"), spaced, quoted)
        if end or block.last:
            rows, held = b"".join([held, lines[:end]]), bytearray()
            yield Block(block.source, rows, 0, len(rows), offset, line=line, header=header)
            line += count_lines(rows, 0, len(rows))
        held += lines[end:]
        if len(held) > reading.limit:  # a quote that is never closed would take in the whole file
            raise too_long(block.source, reading.limit, reading.blanks)


def _row_blocks(blocks: Iterator[Block], reading: Reading) -> Iterator[Block]:
    """The rows after the header, from all the blocks of a stream."""
    cutter, first = Cutter(reading), _first_block(blocks)
    top = next(cutter.steps(first, RECORD_STEP))
    head = list(islice(_lines(top, reading), HEADER_SEARCH))
    if top.last and len(head) < HEADER_SEARCH and not any(map(str.strip, head)):
        return
    header = find_header(first.source, head, reading)
    start = sum(map(len, first.data[: top.end].splitlines(keepends=True)[: header.lines]))
    blocks = chain([first._replace(start=start, offset=start)], blocks)
    del first, top, head
    step = min(RECORD_STEP, reading.options.split_size or RECORD_STEP)
    parts = (part for block in blocks for part in cutter.steps(block, step))
    yield from _whole_rows(parts, header, reading)


def parse_rows(block: Block, reading: Reading, notes: Notes) -> tuple[Block, int]:
    """A block of rows as documents, and how many records it holds, malformed ones included."""
    dialect, header, columns, _ = block.header
    rows, width = dialect.rows(_lines(block, reading), strict=True), len(header)
    column, id_column = columns[0], columns[-1]
    labels = [cell.lower() for cell in header]
    suspects = {"", *(label[:LABEL] for label in labels)}  # first cells of empty rows and headers
    texts, ids, malformed, ended = [], [], set[int](), 0
    while True:
        try:
            for row in rows:
                if len(row) != width or row[0].strip()[:LABEL].lower() in suspects:
                    row = _unusual_row(row, labels, column)
                if row:
                    texts.append(row[column])
                    ids.append(row[id_column])
                ended = rows.line_num
            break
        except (csv.Error, _OtherHeader) as error:
            first, last = (block.line or 0) + ended + 1, (block.line or 0) + rows.line_num
            if isinstance(error, _OtherHeader):
                raise InputError(
                    f"{block.source.label}, line {first}: a second header has the columns in"
                    " another order; give the tables as separate files"
                ) from None
            if reading.options.errors != "skip":
                raise InputError(
                    f"{block.source.label}, line {first}: malformed row ({error});"
                    " see --delimiter, --literal-quotes and --errors skip"
                ) from None
            # A quote that is not closed may have taken many records with it.
            place = f"lines {first} to {last}" if last > first else f"line {first}"
            notes.leave_out("malformed", f"{block.source.label} ({place})")
            ended = rows.line_num
            malformed.add(len(texts) + len(malformed))
    notes.counters["lacking"] += texts.count(None)
    records, names = len(texts) + len(malformed), None
    if reading.options.per_document:
        numbers = (block.record + 1 + i for i in range(records) if i not in malformed)
        given = [(len(columns) > 1 and name) or None for name in ids]
        names = document_names(block.source, numbers, given)
    return packed(block, texts, names), records


def _unusual_row(row: list[str], labels: list[str], column: int) -> list[str | None]:
    """The row at the header's width or, if it is not a record, with no cells."""
    width, cells = len(labels), [cell.strip(" \t\x1a").lower() for cell in row]
    if any(map(str.strip, row[width:])):
        raise csv.Error(f"{len(row)} cells under a header of {width}")
    if width > 1:  # in one column, a record may be empty or may equal the header
        filled = {*cells} - {""}
        if not filled or filled == {*labels} - {""}:
            if filled and cells[column : column + 1] != [labels[column]]:
                raise _OtherHeader
            return []
    return [*row, *[None] * (width - len(row))] if row else []


def table_blocks(blocks: Iterator[Block], reading: Reading, notes: Notes) -> Iterator[Block]:
    """Rows are parsed here only if they need numbers, which depend on all the rows before."""
    record = 0
    for block in _row_blocks(blocks, reading):
        if reading.options.per_document:
            block, records = parse_rows(block._replace(record=record), reading, notes)
            record += records
        yield block
