"""Finding a table's header, and the wanted fields in it.

The header is the first row, unless the rows above it are plainly titles: each has text in its
first cell only, or is a sentence whose commas are followed by spaces. In doubt, it is refused.
"""

from collections.abc import Iterable, Sequence
from itertools import islice

from wordtally._native.core.tuples import NamedTuple
from wordtally._native.tokenize.refine import nfc
from wordtally.errors import InputError

MOST_TITLES = 100


class Header(NamedTuple):
    row: int
    reading: int  # which of the ways to read that row
    labels: list[str]


def _places(cells: Sequence[str], field: str) -> list[int]:
    """The columns that have this name or, if none does, this name in another letter case."""
    labels, folded = [cell.strip() for cell in cells], nfc(field.lower())
    exact = [index for index, label in enumerate(labels) if label == field]
    return exact or [index for index, label in enumerate(labels) if nfc(label.lower()) == folded]


def _listed(cells: Sequence[str]) -> str:
    return ", ".join(cell.strip()[:40] for cell in cells[:30] if cell.strip()) or "none"


def _is_one_cell(cells: Sequence[str]) -> bool:
    return not "".join(cells[1:]).strip()


def is_spaced(cells: Sequence[str]) -> bool:
    """Whether a space follows each separator that text follows."""
    return all(cell.startswith(" ") for cell in cells[1:] if cell)


def _doubt(label: str, field: str, row: int, above: Sequence[str]) -> InputError:
    return InputError(
        f"{label}: row {row + 1} holds {field!r}, but seems to be a record under the fields"
        f" {_listed(above)}. Choose one with --field or, if that row is the header, remove the rows"
        " above it"
    )


def find_header(label: str, rows: Iterable[Sequence[list[str]]], field: str) -> Header | None:
    """The header that holds the field, or None if every row is empty.

    Each item of `rows` is one row's cells, in each of the ways that it could be read.
    """
    alone: Header | None = None  # a first row that is only the field: a header, or a title
    widest: list[str] = []
    for row, readings in enumerate(islice(rows, MOST_TITLES)):
        ranked = sorted(enumerate(readings), key=lambda reading: -len(reading[1]))
        for reading, cells in (found for found in ranked if _places(found[1], field)):
            header = Header(row, reading, [cell.strip() for cell in cells])
            if _is_one_cell(cells):
                alone = alone or (None if widest else header)
            elif alone or (is_spaced(cells) and not _is_one_cell(widest)):
                raise _doubt(label, field, row, widest)
            else:
                return header
            break
        if not "".join(cells := ranked[0][1]).strip():
            continue
        widest = max(widest, cells, key=len)
        if not all(map(is_spaced, readings)):
            widest = cells
            break
    if alone or not widest:
        return alone
    raise InputError(
        f"{label}: the header has no field {field!r}; the fields found are {_listed(widest)}."
        " Choose one with --field, set the separator with --delimiter, remove any rows above the"
        " header, or count every cell with --input-format text"
    )


def column_of(label: str, labels: Sequence[str], field: str) -> int:
    """The index of a field's column."""
    if len(places := _places(labels, field)) == 1:
        return places[0]
    problem = f"{len(places)} columns are" if places else "no column is"
    raise InputError(f"{label}: {problem} named {field!r}; the fields found are {_listed(labels)}")


def is_record(cells: Sequence[str], labels: Sequence[str], columns: Iterable[int]) -> bool:
    """Whether a row is a record, and not an empty row or the header again.

    Raises ValueError for a header that moves any of these columns.
    """
    if len(labels) == 1:  # in one column, a record may equal the header
        return any(cells)
    found = [cell.strip(" \t\x1a").lower() for cell in cells]
    wanted = [label.lower() for label in labels]
    if (filled := {*found} - {""}) and filled != {*wanted} - {""}:
        return True
    if filled and any(found[i : i + 1] != wanted[i : i + 1] for i in columns):
        raise ValueError(
            "a second header has the columns in another order; give the tables as separate files"
        )
    return False
