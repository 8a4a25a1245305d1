"""Rows on a terminal: aligned, with bars, and with nothing in them that it would act on."""

import codecs
import os
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any

from wordtally._native.core.tuples import NamedTuple
from wordtally.analysis.leaders import GroupLeaders, Leaders, Row, has_groups, measure_of
from wordtally.batches import Batch, Field, python_rows
from wordtally.display import cell_text, counted, printable, shortened, visible, width_of
from wordtally.jobs.job import Job
from wordtally.outputs.lines import layout_for
from wordtally.outputs.writer import Result, output_format

VIEW_ROWS = 20
VIEW_GROUPS = 30
ROWS_OF_GROUPS, LEAST_OF_A_GROUP = 40, 3  # the groups that are shown share the former
MEASURED_ROWS = 1000  # the columns are as wide as these need
EIGHTHS = " ▏▎▍▌▋▊▉"
LONGEST_BAR, LEAST_TEXT, GAP = 40, 7, "  "


def _encodable(text: str) -> str:
    """Escape what the encoding of standard output lacks."""
    return text.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding)


def write(text: str) -> None:
    sys.stdout.write(_encodable(text))


def _is_unicode() -> bool:
    return sys.stdout.encoding.lower().startswith("utf")


def _bar(share: float, room: int) -> str:
    whole, part = divmod(round(8 * room * min(max(share, 0), 1)), 8)
    return "█" * whole + EIGHTHS[part] if _is_unicode() else "#" * whole


def _cell(value: Any, room: int) -> str:
    if not isinstance(value, str):
        return cell_text(value)
    return shortened(_encodable(visible(value)), room, "…" if _is_unicode() else "...")


class _Columns:
    """The widths at which some rows, and others like them, fit the terminal."""

    def __init__(self, fields: tuple[Field, ...], rows: list[Row]) -> None:
        self.fields, self.names = fields, tuple(field.name for field in fields)
        screen = (os.get_terminal_size(1).columns or 80) - 1  # a full line wraps on some
        columns = zip(self.names, *rows, strict=True)
        widths = [max(width_of(_cell(value, screen)) for value in column) for column in columns]
        texts = [index for index, field in enumerate(fields) if field.kind is str]
        room = screen - len(GAP) * (len(fields) - 1)
        while texts and sum(widths) > room:
            if widths[widest := max(texts, key=widths.__getitem__)] <= LEAST_TEXT:
                break
            widths[widest] -= 1
        self.widths = widths
        spare = max(room - sum(widths), 0)
        self.spare = spare // max(len(texts), 1)  # for later rows that are longer
        self.bar_room = min(spare - len(GAP), LONGEST_BAR)
        self.measure = measure_of(fields)
        if "per_million" in self.names and len(texts) > 1:  # rates compare across groups
            self.measure = self.names.index("per_million")
        self.greatest = max(row[self.measure] for row in rows) or 1

    def line(self, row: Row, bar: bool = True) -> str:
        cells, overflow = [], 0
        for value, field, width in zip(row, self.fields, self.widths, strict=True):
            cell = _cell(value, width + self.spare)
            space = width - width_of(cell)
            overflow += max(-space, 0)
            cells.append(cell + " " * space if field.kind is str else " " * space + cell)
        if bar and self.bar_room > 0 and not overflow:
            cells.append(_bar(row[self.measure] / self.greatest, self.bar_room))
        return GAP.join(cells).rstrip() + "\n"


class _Excerpt(NamedTuple):
    rows: list[Row]
    remark: str  # on what is not shown; empty if nothing


def _first_rows(batches: Iterator[Batch], is_whole: bool) -> _Excerpt:
    """Take the first rows. Only if the batches are the whole result is the number left known."""
    first = Leaders(VIEW_ROWS, None)
    for batch in batches:
        first.add(batch)
    if not (left := first.seen - len(first.rows)):
        return _Excerpt(first.rows, "")
    return _Excerpt(first.rows, f"and {counted(left, 'more row')}" if is_whole else "and more rows")


def _first_of_groups(batches: Iterator[Batch]) -> _Excerpt:
    """Take the first rows of each of the first groups."""
    first = GroupLeaders(VIEW_GROUPS, VIEW_ROWS, None)
    for batch in batches:
        first.add(batch)
    rows = first.sharing(ROWS_OF_GROUPS, LEAST_OF_A_GROUP)
    seen = sum(group.seen for group in first.groups.values())
    lacking = ["and more rows in these groups"] * (seen > len(rows))
    return _Excerpt(rows, ", ".join(lacking + ["and more groups"] * first.has_more))


def _write_rows(fields: tuple[Field, ...], first: list[Row], rest: Iterable[Row]) -> None:
    if not first:
        return
    columns = _Columns(fields, first)
    write(columns.line(columns.names, bar=False))
    apart = has_groups(fields) and len({row[0] for row in first}) < len(first)
    for index, (_, rows) in enumerate(groupby(chain(first, rest), itemgetter(0))):
        write("\n" if index and apart else "")
        for row in rows:
            write(columns.line(row))


def show_rows(job: Job, result: Result) -> None:
    """Show every row."""
    rows = python_rows(result.rows(None))
    first = list(islice(rows, MEASURED_ROWS))
    job.driver.meter.close()
    _write_rows(result.fields, first, rows)
    sys.stdout.flush()


def show_excerpt(job: Job, result: Result, is_whole: bool) -> bool:
    """Show the first rows, or those of each group. Returns whether any were left out."""
    batches = result.rows(None)
    grouped = has_groups(result.fields)
    excerpt = _first_of_groups(batches) if grouped else _first_rows(batches, is_whole)
    job.driver.meter.close()
    _write_rows(result.fields, excerpt.rows, ())
    if excerpt.remark:
        write(f"{'…' if _is_unicode() else '...'} {excerpt.remark}\n")
    sys.stdout.flush()
    return bool(excerpt.remark)


def show_text(job: Job, result: Result) -> None:
    """Show a text format as it is, but for control characters."""
    layout = layout_for(output_format(job.options)[0], result.fields)
    for text in codecs.iterdecode(map(bytes, chain([layout.header], result.rows(layout))), "utf-8"):
        job.driver.meter.close()
        lines = ("\t".join(map(printable, line.split("\t"))) for line in text.split("\n"))
        write("\n".join(lines))
    sys.stdout.flush()
