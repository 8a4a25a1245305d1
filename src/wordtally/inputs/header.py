"""Finding a table's header, which says how its rows are written and where the fields are."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile
from typing import Any, NamedTuple

from wordtally._native.tokenize.refine import nfc
from wordtally.compression import split_extensions
from wordtally.errors import InputError
from wordtally.inputs.blocks import MAX_RECORD, Reading
from wordtally.inputs.fields import wanted_fields
from wordtally.inputs.sources import Source


class Dialect(NamedTuple):
    delimiter: str
    has_quotes: bool
    spaced: bool  # spaces before a cell are not part of it

    def rows(self, lines: Iterable[str], strict: bool) -> Any:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.has_quotes else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=strict,
        )


class Header(NamedTuple):
    dialect: Dialect
    cells: list[str]
    columns: list[int]  # of the wanted fields
    lines: int  # that come before the first record


def _listed(cells: list[str]) -> str:
    return ", ".join(cell[:40] for cell in cells[:30]) or "none"


def _places(cells: list[str], field: str) -> list[int]:
    """The columns that have this name or, if none does, this name in another letter case."""
    exact = [index for index, name in enumerate(cells) if name == field]
    return exact or [i for i, name in enumerate(cells) if nfc(name.lower()) == nfc(field.lower())]


def _column(source: Source, cells: list[str], field: str) -> int:
    if len(places := _places(cells, field)) != 1:
        raise InputError(
            f"{source.label}: {len(places)} columns are named {field!r};"
            f" the fields found are {_listed(cells)}"
        )
    return places[0]


class _Row(NamedTuple):
    dialect: Dialect
    cells: list[str]
    start: int  # line
    end: int

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def _readings(lines: list[str], dialects: list[Dialect]) -> Iterator[list[_Row]]:
    """Each row, in each dialect. A line within a quoted cell of any of them starts no row."""
    start = 0
    while start < len(lines):
        found = []
        for dialect in dialects:
            rows = dialect.rows(lines[start:], strict=False)
            cells = [cell.strip() for cell in next(rows, [])]
            found.append(_Row(dialect, cells, start, start + rows.line_num))
        yield found
        start = max(row.end for row in found)


def _row_with(field: str, readings: Iterator[list[_Row]]) -> _Row | None:
    """The first, in the dialect that gives it most cells; but a title may say the same."""
    title = None
    for rows in readings:
        if holding := [row for row in rows if _places(row.cells, field)]:
            row = max(holding, key=lambda row: len(row.cells))
            if row.filled > 1 or (row.cells == [field] and not title):
                return row
            title = title or row
    return title


def _rival(header: _Row, lines: list[str]) -> _Row | None:
    """A row above that may be the real header, with this one among its records.

    A title with a comma in it has two cells, so one such row is not enough.
    """
    above = [row for (row,) in _readings(lines[: header.start], [header.dialect])]
    alike = list(takewhile(lambda r: r.filled and len(r.cells) == len(header.cells), above[::-1]))
    for row in alike[::-1]:
        pairs = zip(row.cells[1:], header.cells[1:], strict=True)  # pandas names no index
        if row.filled > (1 if len(alike) > 1 else 2) and all(n or not cell for n, cell in pairs):
            return row
    return None


def find_header(source: Source, lines: list[str], reading: Reading) -> Header:
    options, fields = reading.options, wanted_fields(reading)
    usual = "\t,;" if split_extensions(source.name)[0] == ".tsv" else ",;\t"
    dialects = [
        Dialect(delimiter, not options.literal_quotes, spaced=delimiter != " ")
        for delimiter in options.delimiter or usual
    ]
    if not (row := _row_with(fields[0], _readings(lines, dialects))):
        first = chain.from_iterable(islice(_readings(lines, dialects), 5))
        widest = max(first, key=lambda row: row.filled).cells
        raise InputError(
            f"{source.label}: no header holds the field {fields[0]!r}; the fields found are"
            f" {_listed(widest)}. Choose one with --field, or set the separator with --delimiter"
        )
    if rival := _rival(row, lines):
        raise InputError(
            f"{source.label}: line {row.start + 1} holds {fields[0]!r}, but seems to be a record"
            f" under the fields {_listed(rival.cells)}. Choose one with --field or, if that line is"
            " the header, remove the rows above it"
        )
    spaced = row.dialect.spaced and f"{row.dialect.delimiter} " in lines[row.end - 1]
    columns = [_column(source, row.cells, field) for field in fields]
    return Header(row.dialect._replace(spaced=spaced), row.cells, columns, row.end)
