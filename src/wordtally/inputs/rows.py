"""Parsing a block of whole rows of a table, with Python's csv."""

import csv
import io

from wordtally.errors import InputError
from wordtally.inputs.blocks import Block, Notes, Reading
from wordtally.inputs.diagnosis import not_text
from wordtally.inputs.fields import document_names, packed

LABEL = 32  # characters, enough to tell most cells from a column's name


class _OtherHeader(Exception):
    """The rows after it would be misread, so it cannot be skipped."""


def decoded_lines(block: Block, reading: Reading) -> io.StringIO:
    data, strict = bytes(block.data[block.start : block.end]), reading.options.errors == "strict"
    try:
        if strict and b"\0" in data:
            raise not_text(block.source, data, block.offset, data.index(0))
        text = data.decode(errors="strict" if strict else "replace")
    except UnicodeDecodeError as error:
        raise not_text(block.source, data, block.offset, error.start) from None
    return io.StringIO(text.replace("\0", "\ufffd").replace("\ufeff", ""), newline="")


def parse_rows(block: Block, reading: Reading, notes: Notes) -> tuple[Block, int]:
    """A block of rows as documents, and how many records it holds, malformed ones included."""
    dialect, header, columns, _ = block.header
    rows, width = dialect.rows(decoded_lines(block, reading), strict=True), len(header)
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
