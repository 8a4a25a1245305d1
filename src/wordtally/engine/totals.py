"""--totals: the sum of the counts and the number of words, in all or for each section."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from wordtally._native.core.columns import Numbers, Text
from wordtally._native.reduce.prefixes import split_keys
from wordtally._native.reduce.sections import Totals, words_of
from wordtally.batches import Batch, Batches, Field
from wordtally.engine.counts import Counts
from wordtally.engine.driver import Driver
from wordtally.engine.reducetask import GROUPS, NO_SECTIONS, Stage
from wordtally.engine.sections import Rename, in_whole_sections
from wordtally.engine.words import Select
from wordtally.outputs.forms import Form
from wordtally.storage.blobs import Store
from wordtally.storage.runs import Run, write_run

TOTAL_FIELDS = (Field("tokens", int), Field("distinct", int))


def _sum_range(select: Select, batches: Batches, store: Store) -> list[Run]:
    """Write one row with the empty key, so that the next merge adds up all the ranges."""
    tokens = distinct = 0
    for _, counts in map(select, batches):
        tokens, distinct = tokens + counts.sum(), distinct + len(counts)
    return write_run(store, [(Text.of([b""]), Numbers.of([tokens]), Numbers.of([distinct]))])


def _without_keys(batches: Batches) -> Batches:
    return (batch[1:] for batch in batches)


def _sum_sections(sections: int, select: Select, batches: Batches) -> Iterator[Batch]:
    totals = Totals(sections)
    for batch in map(select, batches):
        totals.add(*batch)
        yield totals.rows()
    totals.close()
    yield totals.rows()


def _named_totals(
    sections: int, select: Select, rename: Rename, batches: Batches
) -> Iterator[Batch]:
    for heads, *numbers in _sum_sections(sections, select, batches):
        if len(heads):
            names = split_keys(heads)[0] if sections == GROUPS else words_of(heads, sections)
            yield (rename(names) if rename else names, *numbers)


def total_rows(
    driver: Driver, runs: list[Run], sections: int, select: Select, rename: Rename, form: Form
) -> Iterator[Any]:
    """Yield the totals of the rows that `select` keeps. The runs must hold any head rows."""
    stage = in_whole_sections(Stage(census=sections), sections)
    if sections != NO_SECTIONS:
        present = partial(_named_totals, sections, select, rename)
        yield from driver.deliver(runs, stage, present, form)
        return
    sums = driver.rerun(runs, stage._replace(work=partial(_sum_range, select)))
    sums = sums or _sum_range(select, [], driver.scratch)
    yield from driver.deliver(sums, Stage(width=2), _without_keys, form)


def _write_totals(batches: Batches, store: Store) -> list[Run]:
    return write_run(store, _sum_sections(GROUPS, tuple, batches))


def group_totals(driver: Driver, counts: Counts) -> list[Run]:
    """Return runs of (head key, tokens, distinct), in the order of the groups. The counts stay."""
    stage = Stage(_write_totals, by_group=True)
    return driver.rerun([*counts.runs, *counts.heads], stage, keep=True)
