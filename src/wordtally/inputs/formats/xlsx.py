"""Workbooks. Each sheet is a table, whose header is found as in CSV."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO

from wordtally.errors import InputError
from wordtally.inputs.fields import Fields, Row
from wordtally.inputs.formats.library import TableFormat
from wordtally.inputs.formats.limits import Limits
from wordtally.inputs.formats.packages import Package
from wordtally.inputs.formats.workbooks import Cells, Workbook
from wordtally.inputs.frames import RECORD_STEP, Documents, Piece
from wordtally.inputs.header import MOST_TITLES, column_of, find_header, is_record

ROW_BYTES = 64  # in memory, besides its text


class _NoHeader(InputError):
    """A sheet is not a table of the wanted kind, as a sheet of notes or of totals is not."""


def _listed(cells: Cells, first: int) -> list[str]:
    """Return a row as a list, from the column `first`, which is where its table begins."""
    return [cells.get(column, "") for column in range(first, max(cells) + 1)]


def _records(label: str, rows: Iterator[Cells], fields: Fields, limits: Limits) -> Iterator[Row]:
    """Yield the text and the other wanted fields of each record in a sheet."""
    top, size = [], 0
    for cells in islice(rows, MOST_TITLES):
        top.append(cells)
        if (size := size + sum(map(len, cells.values()))) > limits.room // 16:
            break
    first, wanted = min(map(min, top), default=0), fields.texts[0]
    try:
        header = find_header(label, ([_listed(cells, first)] for cells in top), wanted)
    except InputError as error:
        if any(cell.strip().lower() == wanted.lower() for cells in top for cell in cells.values()):
            raise
        raise _NoHeader(str(error).partition(". Choose")[0] + ". Choose one with --field") from None
    if header is None:
        return
    texts, values = (
        [column_of(label, header.labels, field) for field in names]
        for names in (fields.texts, fields.columns)
    )
    limits.notes.present.update(fields.wanted)
    for cells in chain(top[header.row + 1 :], rows):
        if is_record(_listed(cells, first), header.labels, texts + values):
            lines = [cells.get(first + column, "") for column in texts]
            yield "\n".join(lines), *(cells.get(first + column) for column in values)


def _batches(records: Iterable[Row]) -> Iterator[list[Row]]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        if (size := size + ROW_BYTES + sum(map(len, filter(None, record)))) > RECORD_STEP:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Xlsx(TableFormat):
    title = "a workbook"

    def documents(
        self, file: BinaryIO, limits: Limits, piece: Piece
    ) -> Iterator[tuple[int, Documents]]:
        book, fields = Workbook(Package(file, limits)), Fields(self.reading, self.notes)
        before, others = 0, {}
        for name in book.sheets:
            label = f"{piece.source.label}, sheet {name!r}"
            try:
                for batch in _batches(_records(label, book.rows(name), fields, limits)):
                    texts, *columns = zip(*batch, strict=True)
                    yield before, fields.packed(texts, columns, ())
                    before += len(batch)
            except _NoHeader as error:
                others[label] = error
        for label, refusal in others.items():
            if not before:
                raise InputError(str(refusal))
            self.notes.leave_out("sheets", f"{label} (no column {fields.texts[0]!r})")


FORMAT = Xlsx
