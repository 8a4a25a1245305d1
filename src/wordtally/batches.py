"""Batches: a few thousand rows as a tuple of native columns. Every stage passes these on."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from wordtally._native.core.columns import Numbers, Text
from wordtally._native.core.tuples import NamedTuple

Batch = tuple[Any, ...]
Batches = Iterable[Batch]


class Field(NamedTuple):
    """A named column of a result."""

    name: str
    kind: type[str] | type[int] | type[float]
    has_blanks: bool = False  # tsv must escape it


def take(batch: Batch, rows: Numbers) -> Batch:
    return tuple([column.take(rows) for column in batch])


def cut(batch: Batch, start: int, stop: int) -> Batch:
    return tuple([column.slice(start, stop) for column in batch])


def join(batches: Sequence[Batch]) -> Batch:
    return tuple([first.followed_by(rest) for first, *rest in zip(*batches, strict=True)])


def where_at_least(batch: Batch, column: Numbers, least: int | None) -> Batch:
    return batch if least is None else take(batch, column.at_least(least))


def first_rows(batches: Batches, limit: int | None) -> Iterator[Batch]:
    for batch in batches:
        if limit is None:
            yield batch
            continue
        yield cut(batch, 0, limit)
        limit -= len(batch[0])
        if limit <= 0:
            return


def text_size(batch: Batch) -> int:
    return sum(column.size() for column in batch if isinstance(column, Text))


def python_rows(batches: Batches) -> Iterator[tuple[Any, ...]]:
    for batch in batches:
        yield from zip(*[column.tolist() for column in batch], strict=True)
