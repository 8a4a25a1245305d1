"""CSV and TSV. A cell may hold line ends, so a table is read from its start."""

import csv
import io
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
from wordtally.inputs.cutter import Cutter
from wordtally.inputs.fields import document_names, packed, wanted_fields
from wordtally.inputs.sources import Source

HEADER_SEARCH = 100  # lines


def _decoded(block: Block, strict: bool) -> str:
    data = block.data[block.start : block.end]
    try:
        if strict and b"\0" in data:
            raise not_text(block.source, data, block.offset, data.index(0))
        text: str = data.decode(errors="strict" if strict else "replace")
    except UnicodeDecodeError as error:
        raise not_text(block.source, data, block.offset, error.start) from None
    return text.replace("\0", "\ufffd").replace("\ufeff", "")


def _places(header: list[str], field: str) -> list[int]:
    """The columns that have this name or, if none does, this name in another letter case."""
    exact = [index for index, name in enumerate(header) if name == field]
    return exact or [i for i, name in enumerate(header) if nfc(name.lower()) == nfc(field.lower())]


class _Table:
    def __init__(self, source: Source, blocks: Iterable[Block], reading: Reading) -> None:
        self.source, self.reading, self.fields = source, reading, wanted_fields(reading)
        self.quoting: Any = csv.QUOTE_NONE if reading.options.literal_quotes else csv.QUOTE_MINIMAL
        self.row_ended = True  # since the last block began
        self.lines = chain.from_iterable(self._files(blocks))
        self.head = list(islice(self.lines, HEADER_SEARCH))

    def _files(self, blocks: Iterable[Block]) -> Iterator[io.StringIO]:
        """A quote that is never closed would otherwise take in the rest of the file."""
        cutter, held = Cutter(self.reading), 0
        for block in (part for whole in blocks for part in cutter.steps(whole, RECORD_STEP)):
            held = block.end - block.start + (0 if self.row_ended else held)
            if held > self.reading.limit + RECORD_STEP:
                raise too_long(self.source, self.reading.limit, self.reading.blanks)
            self.row_ended = False
            yield io.StringIO(_decoded(block, self.reading.options.errors == "strict"), newline="")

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

    def rows(self, notes: Notes) -> Iterator[list[Any] | None]:
        """Each record, or None for one that is left out. Its cells are at `self.columns`."""
        skipped, delimiter, header = self.find_header()
        self.columns: list[int] = []
        for field in self.fields:
            if len(places := _places(header, field)) != 1:
                raise InputError(
                    f"{self.source.label}: {len(places)} columns are named {field!r};"
                    f" the fields found are {', '.join(header[:30])}"
                )
            self.columns += places
        rows = csv.reader(
            chain(self.head[skipped:], self.lines),
            delimiter=delimiter, quoting=self.quoting, strict=True,
            skipinitialspace=f"{delimiter} " in self.head[skipped - 1] and delimiter != " ",
        )  # fmt: skip
        width, column, ended = len(header), self.columns[0], 0
        while True:
            try:
                for row in rows:
                    self.row_ended = True
                    if len(row) == width and row[column].strip() and row != header:
                        yield row
                    elif len(row) > width and any(map(str.strip, row[width:])):
                        raise csv.Error(f"{len(row)} cells under a header of {width}")
                    elif row and (width == 1 or (row != header and "".join(row).strip(" \t\x1a"))):
                        yield row + [None] * (width - len(row))
                    ended = rows.line_num
                return
            except csv.Error as error:
                if self.reading.options.errors != "skip":
                    raise InputError(
                        f"{self.source.label}, line {skipped + ended + 1}: malformed row ({error});"
                        " see --delimiter, --literal-quotes and --errors skip"
                    ) from None
                notes.leave_out("malformed", f"{self.source.label} (malformed rows)")
                yield None


def table_blocks(
    source: Source, blocks: Iterable[Block], reading: Reading, notes: Notes
) -> Iterator[Block]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    table = _Table(source, blocks, reading)
    if not any(map(str.strip, table.head)) and len(table.head) < HEADER_SEARCH:
        return
    records = enumerate(table.rows(notes), 1)
    step = min(RECORD_STEP, reading.options.split_size or RECORD_STEP)
    while True:
        numbers, texts, ids, size = [], [], [], 0
        for number, row in records:
            if row is not None:
                numbers.append(number)
                texts.append(text := row[table.columns[0]])
                ids.append(row[table.columns[-1]])
                size += 16 + len(text or "")
                if size >= step:
                    break
        if not texts:
            return
        notes.counters["lacking"] += texts.count(None)
        names = None
        if reading.options.per_document:
            named = len(table.columns) > 1
            names = document_names(source, numbers, [(named and name) or None for name in ids])
        before = numbers[0] - 1
        yield packed(Block(source, b"", 0, 0, before, record=before), texts, names)
