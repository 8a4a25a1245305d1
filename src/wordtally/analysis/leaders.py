"""Keeping a few rows of a result of any size, to show or to draw."""

from typing import Any

from wordtally._native.reduce.sort import descending
from wordtally.batches import Batch, Field, cut, python_rows, take

Row = tuple[Any, ...]
MEASURES = ("log_likelihood", "tfidf", "count", "tokens")


def has_groups(fields: tuple[Field, ...]) -> bool:
    """Whether rows come in groups, as opposed to one for each group, or no groups at all."""
    return fields[0].name == "group" and fields[1].kind is str


def measure_of(fields: tuple[Field, ...]) -> int:
    """Return the index of the column that says how much a row matters."""
    names = [field.name for field in fields]
    return next(names.index(name) for name in MEASURES if name in names)


class Leaders:
    """Keeps the `most` rows that are greatest in a column or, with no column, the first.

    Of equal rows, the earlier stay.
    """

    def __init__(self, most: int, column: int | None) -> None:
        self.most, self.column = most, column
        self.rows: list[Row] = []
        self.seen = 0

    def add(self, batch: Batch) -> None:
        self.seen += len(batch[0])
        if (column := self.column) is None:
            if len(self.rows) < self.most:
                self.rows += python_rows([cut(batch, 0, self.most - len(self.rows))])
            return
        if 0 < self.most == len(self.rows) and not batch[column].floating:
            batch = take(batch, batch[column].at_least(self.rows[-1][column]))
        if len(batch[0]):
            order = descending(batch[column])
            best = take(batch, order.slice(0, self.most)) if order else cut(batch, 0, self.most)
            rows = [*self.rows, *python_rows([best])]
            self.rows = sorted(rows, key=lambda row: -row[column])[: self.most]


class GroupLeaders:
    """Keeps the leaders of each of the first groups. The first column is the group, in order."""

    def __init__(self, most_groups: int, most: int, column: int | None) -> None:
        self.most_groups, self.most, self.column = most_groups, most, column
        self.groups: dict[bytes, Leaders] = {}
        self.has_more = False  # whether a group came after these

    def add(self, batch: Batch) -> None:
        start = 0
        while start < len(batch[0]) and not self.has_more:
            if (name := batch[0][start]) not in self.groups:
                if len(self.groups) == self.most_groups:
                    self.has_more = True
                    return
                self.groups[name] = Leaders(self.most, self.column)
            stop = batch[0].bisect(name + b"\0")
            self.groups[name].add(cut(batch, start, stop))
            start = stop

    def sharing(self, rows: int, least: int = 1) -> list[Row]:
        """Return about so many rows in all: as many of each group, and at least `least`."""
        each = max(rows // max(len(self.groups), 1), least)
        return [row for group in self.groups.values() for row in group.rows[:each]]
