"""Finding a table's header, which says how its rows are written and where the fields are."""

import csv
from collections.abc import Iterable
from typing import Any, NamedTuple

from wordtally._native.refine import nfc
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


def _check_no_rival(source: Source, header: Header, above: list[str], field: str) -> None:
    """Under a full row of its own width, the row that holds the field may well be a record.

    A title with a comma in it has two cells, so tables that narrow are taken as they come.
    """
    width, rival = len(header.cells), None
    for row in reversed(list(header.dialect.rows(above, strict=False))):
        if len(row) != width or width < 3 or not any(row):
            break
        rival = row if all(row[1:]) else rival
    if rival:
        raise InputError(
            f"{source.label}: line {len(above) + 1} holds {field!r}, but seems to be a record under"
            f" the fields {_listed(rival)}. Choose one with --field or, if that line is the header,"
            " remove the rows above it"
        )


def find_header(source: Source, lines: list[str], reading: Reading) -> Header:
    """The first row that holds the field, cut at the delimiter that gives it the most cells."""
    options, fields = reading.options, wanted_fields(reading)
    usual = "\t,;" if split_extensions(source.name)[0] == ".tsv" else ",;\t"
    widest: list[str] = []
    for number, line in enumerate(lines):
        found = []
        for delimiter in options.delimiter or usual:
            dialect = Dialect(delimiter, not options.literal_quotes, spaced=delimiter != " ")
            rows = dialect.rows(lines[number:], strict=False)
            cells = [cell.strip() for cell in next(rows, [])]
            if _places(cells, fields[0]):
                found.append((dialect, cells, number + rows.line_num))
            elif len(cells) > len(widest) and line.strip() and number < 5:
                widest = cells
        if found:
            dialect, cells, end = max(found, key=lambda header: len(header[1]))
            spaced = dialect.spaced and f"{dialect.delimiter} " in lines[end - 1]
            columns = [_column(source, cells, field) for field in fields]
            header = Header(dialect._replace(spaced=spaced), cells, columns, end)
            _check_no_rival(source, header, lines[:number], fields[0])
            return header
    raise InputError(
        f"{source.label}: no header holds the field {fields[0]!r}; the fields found"
        f" are {_listed(widest)}. Choose one with --field, or set the separator with --delimiter"
    )
