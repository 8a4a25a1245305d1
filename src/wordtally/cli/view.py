"""Rows on a terminal: aligned, with bars, and with nothing in them that it would act on."""

import codecs
import os
import sys
from itertools import chain, islice
from typing import Any
from unicodedata import category, east_asian_width

from wordtally.batches import Field, python_rows
from wordtally.display import cell_text, printable
from wordtally.jobs.job import Job
from wordtally.outputs.lines import layout_for
from wordtally.outputs.writer import Result, output_format

EIGHTHS = " ▏▎▍▌▋▊▉"
LONGEST_BAR = 40
MEASURED_ROWS = 1000


def write(text: str) -> None:
    encoding = sys.stdout.encoding
    sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))


def _width(text: str) -> int:
    return sum(
        0 if category(c) in ("Mn", "Me", "Cf") else 1 + (east_asian_width(c) in "WF") for c in text
    )


def _bar(share: float, room: int) -> str:
    whole, part = divmod(round(8 * room * min(max(share, 0), 1)), 8)
    if not sys.stdout.encoding.lower().startswith("utf"):
        return "#" * whole
    return "█" * whole + EIGHTHS[part]


def _line(cells: list[str], fields: tuple[Field, ...], widths: list[int]) -> str:
    padded = []
    for cell, field, width in zip(cells, fields, widths, strict=True):
        space = " " * (width - _width(cell))
        padded.append(cell + space if field.kind is str else space + cell)
    return "  ".join(padded)


def show_rows(job: Job, result: Result, limit: int | None) -> tuple[int, bool]:
    """Returns how many rows were shown, and whether more were left."""
    batches = result.rows(None)
    rows = python_rows(batches)
    first = list(islice(rows, limit or MEASURED_ROWS))
    more = limit is not None and next(rows, None) is not None
    if limit is not None:
        for _ in batches:  # the totals and their check come at the end
            pass
    job.driver.meter.close()
    names = [field.name for field in result.fields]
    cells = [names, *([cell_text(value) for value in row] for row in first)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    room = min((os.get_terminal_size(1).columns or 80) - sum(widths) - 2 * len(widths), LONGEST_BAR)
    measure = max(map(names.index, {"count", "tfidf", "log_likelihood"} & {*names}))
    greatest = max((row[measure] for row in first), default=0) or 1
    if first:
        write(_line(names, result.fields, widths) + "\n")
    shown = 0
    row: Any
    for shown, row in enumerate(chain(first, () if limit else rows), 1):  # noqa: B007
        line = _line([cell_text(value) for value in row], result.fields, widths)
        write(f"{line}  {_bar(row[measure] / greatest, max(room - 1, 0))}".rstrip() + "\n")
    sys.stdout.flush()
    return shown, more


def show_text(job: Job, result: Result) -> None:
    """A text format as it is, but for control characters."""
    layout = layout_for(output_format(job.options)[0], result.fields)
    for text in codecs.iterdecode(map(bytes, chain([layout.header], result.rows(layout))), "utf-8"):
        job.driver.meter.close()
        lines = ("\t".join(map(printable, line.split("\t"))) for line in text.split("\n"))
        write("\n".join(lines))
    sys.stdout.flush()
