"""Which chart --plot draws of a result, and gathering the few rows that it needs."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from wordtally.analysis import charts
from wordtally.analysis.charts import Bars, label_of
from wordtally.analysis.leaders import GroupLeaders, Leaders, Row, has_groups, measure_of
from wordtally.analysis.plot import Chart, render
from wordtally.analysis.spectrum import spectrum
from wordtally.batches import Batch, Field, python_rows
from wordtally.engine.counts import Counts
from wordtally.engine.driver import Driver
from wordtally.engine.reducetask import Stage
from wordtally.engine.results import result_of
from wordtally.options import Options
from wordtally.outputs.forms import AsRuns, Form
from wordtally.outputs.writer import Result
from wordtally.storage.runs import read_run

USUAL_BARS, MOST_BARS = 25, 60
MOST_PANELS, PANEL_BARS = 12, 10
MOST_WORDS_ACROSS, MOST_GROUPS_ACROSS = len(charts.COLOURS), 10_000
CUTS = ("top", "min_count", "max_count")

# From "png" or "svg" to the picture, and anything that the user should know about it.
Render = Callable[[str], tuple[bytes, list[str]]]


def _how_many(options: Options, usual: int) -> int:
    return usual if options.top is None else min(options.top, MOST_BARS)


def _part(shown: int, of: int) -> str:
    return f" (the first {shown:,} of {of:,})" if shown < of else ""


class _Sketch:
    """Gathers what a chart needs from a result's rows, as they pass."""

    def __init__(self, fields: tuple[Field, ...], options: Options, sides: Sequence[str]) -> None:
        self.options, self.names = options, [field.name for field in fields]
        self.is_grouped, self.measure = has_groups(fields), measure_of(fields)
        self.texts = sum(field.kind is str for field in fields)
        self.kind = self.names[self.measure]
        self.value = (
            self.names.index("per_million") if "per_million" in self.names else self.measure
        )
        self.unit = self.names[self.value].replace("_", " ").replace("log ", "log-")
        self.sides = [f"commoner in {label_of(side, 40)}" for side in sides]
        # Totals, and words that were asked for, are drawn in the order of their rows.
        in_order = not self.is_grouped and self.kind in ("tokens", "count")
        in_order |= options.sort == "word" and options.top is None
        column = None if in_order else self.measure
        self.leaders = Leaders(_how_many(options, MOST_BARS if in_order else USUAL_BARS), column)
        self.groups = GroupLeaders(MOST_PANELS, _how_many(options, PANEL_BARS), column)
        # Each word's value in each group, for as long as the words are few.
        self.across: dict[str, dict[str, float]] | None = None
        self.group_names: set[str] = set()
        self.absent = math.nan  # a row that was cut is a gap in a line, and not a zero
        if self.is_grouped and self.kind == "count":
            self.across = {}

    def add(self, batch: Batch) -> None:
        (self.groups if self.is_grouped else self.leaders).add(batch)
        if self.across is None or len(self.group_names) > MOST_GROUPS_ACROSS:
            return
        for row in python_rows([batch]):
            self.group_names.add(row[0])
            self.across.setdefault(row[1], {})[row[0]] = row[self.value]
            if len(self.across) > MOST_WORDS_ACROSS:
                self.across = None
                return

    def _bars(self, title: str, rows: list[Row]) -> Bars:
        words = slice(int(self.is_grouped), self.texts)
        bars = [(" ".join(row[words]) if self.texts else "all", row[self.value]) for row in rows]
        if self.sides:
            signs = (row[self.names.index("log_ratio")] for row in rows)
            bars = [(b[0], math.copysign(b[1], s)) for b, s in zip(bars, signs, strict=True)]
            bars.sort(key=lambda bar: -bar[1])
        if self.options.sort == "word":
            bars.sort()
        return Bars(
            title, self.unit, [bar[0] for bar in bars], [bar[1] for bar in bars], self.sides
        )

    def _subject(self) -> str:
        if self.sides:
            return "Words that set " + ("each group" if self.is_grouped else "the two") + " apart"
        if "word_b" in self.names:
            return "Collocations" + " of each group" * self.is_grouped
        if self.kind == "tokens":
            return "Tokens" + " of each group" * self.texts
        if not self.is_grouped:
            return "Counts"
        return f"{'First' if self.groups.column is None else 'Top'} words of each group"

    def chart(self) -> Chart:
        if self.across and len(self.group_names) > 1:
            return self._across_chart(self.across)
        if not self.groups.groups:
            part = _part(len(self.leaders.rows), self.leaders.seen) * (self.leaders.column is None)
            return partial(charts.bar_chart, self._bars(self._subject() + part, self.leaders.rows))
        groups = self.groups.groups.values()
        panels = [self._bars(label_of(group.rows[0][0]), group.rows) for group in groups]
        part = f" (the first {MOST_PANELS} groups)" * self.groups.has_more
        return partial(charts.panel_chart, self._subject() + part, panels)

    def _across_chart(self, across: dict[str, dict[str, float]]) -> Chart:
        groups = sorted(self.group_names)[:MOST_GROUPS_ACROSS]
        words = sorted(across, key=lambda word: -sum(across[word].values()))
        title = f"{label_of(words[0]) if len(words) == 1 else 'Words'} in each group"
        title += f" (the first {len(groups):,} groups)" * (len(groups) < len(self.group_names))
        ordered = {word: across[word] for word in words}
        return partial(charts.across_chart, title, self.unit, groups, ordered, self.absent)

    def render(self, format: str) -> tuple[bytes, list[str]]:
        return render(self.chart(), format)


def _passing(sketch: _Sketch, rows: Callable[[Form], Iterator[Any]], form: Form) -> Iterator[Any]:
    """Yield the rows in the form that is asked for, and show each to the sketch."""
    if isinstance(form, AsRuns):
        for run in rows(form):
            for batch in read_run(run):
                sketch.add(batch)
            yield run
        return
    present = form.formatter() if form else None
    for batch in rows(None):
        sketch.add(batch)
        yield present(batch) if present else batch


def _rows_of_copy(driver: Driver, counts: Counts, options: Options) -> Result:
    """Return rows of the counts. Reading rows uses runs up, so these come from a copy."""
    parts = driver.reduce([*counts.runs, *counts.heads], Stage(width=counts.width), keep=True)
    return result_of(driver, Counts([run for part in parts for run in part], counts.facts), options)


def _sketch_of(driver: Driver, counts: Counts) -> _Sketch:
    options = driver.options
    few = options.replace(output=None, format=None)
    if options.top is None and options.sort == "count" and not options.totals:
        few = few.replace(top=max(PANEL_BARS, MOST_WORDS_ACROSS + 1))
    result = _rows_of_copy(driver, counts, few)
    sketch = _Sketch(result.fields, options, ())
    if not any(getattr(options, name) is not None or name in counts.facts.cut for name in CUTS):
        sketch.absent = 0
    for batch in result.rows(None):
        sketch.add(batch)
    if sketch.across:  # a group that holds none of the words has no row, but has a place
        every = Options(totals=True, sort="word")
        for batch in _rows_of_copy(driver, counts, every).rows(None):
            if len(sketch.group_names) <= 2 * MOST_GROUPS_ACROSS:
                sketch.group_names |= {*batch[0].tolist()}
    return sketch


def _spectrum_chart(driver: Driver, counts: Counts) -> Chart:
    options = driver.options
    by_count = options.sort == "count" or options.top is not None
    most = _how_many(options, USUAL_BARS if by_count else MOST_BARS)
    rows, kept, frequencies = spectrum(driver, counts, most, by_count)
    rows = sorted(rows) if options.sort == "word" else rows
    title = "Most frequent" if by_count else "In word order" + _part(len(rows), kept)
    bars = Bars(title, "count", [row[0] for row in rows], [row[1] for row in rows])
    return partial(charts.spectrum_chart, bars, frequencies)


def watched(
    driver: Driver, counts: Counts | Result, sides: Sequence[str] = ()
) -> tuple[Counts | Result, Render]:
    """Return the result to go on with, and what draws it once its rows have been read.

    `sides` names the two sides of a comparison.
    """
    if isinstance(counts, Result):
        sketch = _Sketch(counts.fields, driver.options, sides)
        return counts._replace(rows=partial(_passing, sketch, counts.rows)), sketch.render
    if counts.is_grouped or driver.options.totals:
        return counts, _sketch_of(driver, counts).render
    return counts, partial(render, _spectrum_chart(driver, counts))
