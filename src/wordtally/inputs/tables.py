"""CSV and TSV. A cell may hold line ends, so a table is read from its start."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from wordtally._native.refine import nfc
from wordtally.compression import split_extensions
from wordtally.errors import InputError
from wordtally.inputs.blocks import (
    MAX_RECORD,
    RECORD_STEP,
    Block,
    Notes,
    Reading,
    not_text,
    too_long,
)
from wordtally.inputs.fields import document_names, packed, wanted_fields
from wordtally.inputs.sources import Source

HEADER_SEARCH = 100  # lines


def _lines(blocks: Iterable[Block], reading: Reading) -> Iterator[str]:
    strict = reading.options.errors == "strict"
    for block in blocks:
        data = block.data[block.start : block.end]
        try:
            if strict and b"\0" in data:
                raise not_text(block.source, data, block.offset, data.index(0))
            if strict:
                data.decode()
        except UnicodeDecodeError as error:
            raise not_text(block.source, data, block.offset, error.start) from None
        for line in data.splitlines(keepends=True):
            yield line.decode(errors="replace").replace("\0", "\ufffd").lstrip("\ufeff")


def _places(header: list[str], field: str) -> list[int]:
    """The columns that have this name or, if none does, this name in another letter case."""
    exact = [index for index, name in enumerate(header) if name == field]
    return exact or [i for i, name in enumerate(header) if nfc(name.lower()) == nfc(field.lower())]


class _Table:
    def __init__(self, source: Source, lines: Iterator[str], reading: Reading) -> None:
        self.source, self.reading, self.fields = source, reading, wanted_fields(reading)
        self.quoting: Any = csv.QUOTE_NONE if reading.options.literal_quotes else csv.QUOTE_MINIMAL
        self.head = list(islice(lines, HEADER_SEARCH))
        self.lines = lines
        self.held = 0  # characters read for the current row

    def find_header(self) -> tuple[int, str, list[str]]:
        """The first row that holds the field: its line, its delimiter and its cells."""
        usual = "\t,;" if split_extensions(self.source.name)[0] == ".tsv" else ",;\t"
        delimiters = self.reading.options.delimiter or usual
        widest: list[str] = []
        for number, line in enumerate(self.head):
            found = []
            for delimiter in delimiters:
                rows = csv.reader(
                    self.head[number:], delimiter=delimiter, quoting=self.quoting,
                    skipinitialspace=delimiter != " ",
                )  # fmt: skip
                cells = [cell.strip() for cell in next(rows, [])]
                if _places(cells, self.fields[0]):
                    found.append((number + rows.line_num, delimiter, cells))
                elif len(cells) > len(widest) and line.strip() and number < 5:
                    widest = cells
            if found:
                return max(found, key=lambda header: len(header[2]))
        raise InputError(
            f"{self.source.label}: no header holds the field {self.fields[0]!r}; the fields found"
            f" are {', '.join(cell[:40] for cell in widest[:30]) or 'none'}."
            " Choose one with --field, or set the separator with --delimiter"
        )

    def _limited(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            self.held += len(line)
            if self.held > self.reading.limit:
                raise too_long(self.source, self.reading.limit, self.reading.blanks)
            yield line

    def records(self, notes: Notes) -> Iterator[list[str | None] | None]:
        """The wanted cells of each row, or None for a row that is left out."""
        skipped, delimiter, header = self.find_header()
        columns = []
        for field in self.fields:
            if len(places := _places(header, field)) != 1:
                raise InputError(
                    f"{self.source.label}: {len(places)} columns are named {field!r};"
                    f" the fields found are {', '.join(header[:30])}"
                )
            columns += places
        rows = csv.reader(
            self._limited(chain(self.head[skipped:], self.lines)),
            delimiter=delimiter, quoting=self.quoting, strict=True,
            skipinitialspace=f"{delimiter} " in self.head[skipped - 1] and delimiter != " ",
        )  # fmt: skip
        while True:
            line, self.held = skipped + rows.line_num + 1, 0
            try:
                if (row := next(rows, None)) is None:
                    return
                if len(row) > len(header) and any(map(str.strip, row[len(header) :])):
                    raise csv.Error(f"{len(row)} cells under a header of {len(header)}")
            except csv.Error as error:
                if self.reading.options.errors != "skip":
                    raise InputError(
                        f"{self.source.label}, line {line}: malformed row ({error}); see"
                        " --delimiter, --literal-quotes and --errors skip"
                    ) from None
                notes.leave_out("malformed", f"{self.source.label} (malformed rows)")
                yield None
                continue
            is_blank = not row or (len(header) > 1 and not "".join(row).strip(" \t\x1a"))
            repeats_header = len(header) > 1 and row == header  # as in files joined by cat
            if not is_blank and not repeats_header:
                yield [row[column] if column < len(row) else None for column in columns]


def table_blocks(
    source: Source, blocks: Iterable[Block], reading: Reading, notes: Notes
) -> Iterator[Block]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    table = _Table(source, _lines(blocks, reading), reading)
    if not any(map(str.strip, table.head)) and len(table.head) < HEADER_SEARCH:
        return
    records = enumerate(table.records(notes), 1)
    step = min(RECORD_STEP, reading.options.split_size or RECORD_STEP)
    while True:
        numbers, rows, size = [], [], 0
        for number, row in records:
            if row is not None:
                numbers.append(number)
                rows.append(row)
                size += 16 + len(row[0] or "")
                if size >= step:
                    break
        if not rows:
            return
        texts, names = [row[0] for row in rows], None
        notes.counters["lacking"] += texts.count(None)
        if reading.options.per_document:
            ids = [(row[1] or None) if len(row) > 1 else None for row in rows]
            names = document_names(source, numbers, ids)
        before = numbers[0] - 1
        yield packed(Block(source, b"", 0, 0, before, record=before), texts, names)
