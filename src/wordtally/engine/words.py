"""The reduce stages for results with a row for each word."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

from wordtally._native.core.columns import Numbers
from wordtally._native.reduce.documents import words_of
from wordtally._native.reduce.measures import per_million
from wordtally._native.reduce.rekey import unranked
from wordtally.batches import Batch, Batches, first_rows, take, where_at_least
from wordtally.engine.driver import Driver
from wordtally.engine.mapstage import Mapped
from wordtally.engine.reducetask import Stage
from wordtally.engine.resort import sort_by_key, sort_by_rank
from wordtally.options import Options
from wordtally.outputs.forms import Form, outlet_for
from wordtally.storage.blobs import BlobWriter, Store
from wordtally.storage.runs import Run, RunOutlet

RARE = 3


class Measure(NamedTuple):
    """What is done with the merged rows of words. The functions must be picklable."""

    stage: Stage
    select: Callable[[Batch], Batch]
    rank: Callable[[Batch], Numbers]
    extend: Callable[[Batch], Batch]  # adds the derived columns


def _frequent(least: int | None, batch: Batch) -> Batch:
    return where_at_least(batch, batch[1], least)


def _count(batch: Batch) -> Any:
    return batch[1]


def _with_rate(tokens: int | None, batch: Batch) -> Batch:
    return batch if tokens is None else (*batch, per_million(batch[1], tokens))


def count_measure(width: int, tokens: int, options: Options) -> Measure:
    rate = partial(_with_rate, tokens if options.per_million else None)
    return Measure(Stage(width=width), partial(_frequent, options.min_count), _count, rate)


def _fold(room: int, batches: Batches, store: Store) -> list[Run]:
    rows = ((words_of(keys), zeros, Numbers.repeat(1, len(keys))) for keys, zeros in batches)
    return sort_by_key(rows, store, room)


def word_runs(driver: Driver, mapped: Mapped) -> list[Run]:
    """A document that was cut is whole again after one merge, and then adds 1 to each word."""
    folded = driver.rerun(mapped.runs["cut"], Stage(partial(_fold, driver.budget.room)))
    return mapped.runs["words"] + folded


def _rank(
    measure: Measure, room: int, top: int | None, batches: Batches, store: Store
) -> list[Run]:
    selected = map(measure.select, batches)
    return sort_by_rank(((*b, measure.rank(b)) for b in selected), store, room, top)


def _leading(top: int | None, batches: Batches) -> Batches:
    return ((unranked(batch[0], False), *batch[1:]) for batch in first_rows(batches, top))


def _back_to_words(room: int, top: int, batches: Batches, store: Store) -> list[Run]:
    return sort_by_key(_leading(top, batches), store, room)


def _present_ranked(measure: Measure, top: int | None, batches: Batches) -> Batches:
    return map(measure.extend, _leading(top, batches))


def _present(measure: Measure, batches: Batches) -> Batches:
    return map(measure.extend, map(measure.select, batches))


class _Sorted(NamedTuple):
    """One range of words, divided by count."""

    frequent: list[Run]  # with ranked keys
    rare: list[Any]  # for each count from RARE down to 1, its finished rows
    others: list[Run]  # the counts below 1, which only map_reduce gives


def _divide(measure: Measure, room: int, form: Form, batches: Batches, store: Store) -> _Sorted:
    with ExitStack() as stack:
        others = RunOutlet(stack.enter_context(BlobWriter(store)))
        rare = [outlet_for(stack.enter_context(BlobWriter(store)), form) for _ in range(RARE)]

        def frequent() -> Iterator[Batch]:
            for batch in map(measure.select, batches):
                for count, rows in enumerate(batch[1].buckets(RARE)):
                    if not len(rows):
                        continue
                    part = batch if len(rows) == len(batch[0]) else take(batch, rows)
                    if count == 0:
                        others.add(part)
                    elif count <= RARE:
                        rare[RARE - count].add(measure.extend(part))
                    else:
                        yield (*part, part[1])

        runs = sort_by_rank(frequent(), store, room, None)
        return _Sorted(runs, [outlet.finish() for outlet in rare], others.finish())


def _by_count(driver: Driver, runs: list[Run], measure: Measure, form: Form) -> Iterator[Any]:
    """Most words are rare, and those of one count are in order already: they skip the sort."""
    stage, room = measure.stage, driver.budget.room
    ranges = list(driver.reduce(runs, stage._replace(work=partial(_divide, measure, room, form))))
    driver.counters["distinct"] = driver.merged_rows
    present = partial(_present_ranked, measure, None)
    yield from driver.deliver([r for part in ranges for r in part.frequent], stage, present, form)
    rare = [stored for i in range(RARE) for part in ranges for stored in part.rare[i]]
    yield from driver.read_back(rare, form)
    others = [run for part in ranges for run in part.others]
    ranked = driver.rerun(others, stage._replace(work=partial(_rank, measure, room, None)))
    yield from driver.deliver(ranked, stage, present, form)


def word_rows(
    driver: Driver, runs: list[Run], measure: Measure, options: Options, form: Form
) -> Iterator[Any]:
    """Any order but that of the words is a second sort, of keys that start with their rank."""
    room, top, stage = driver.budget.room, options.top, measure.stage
    if top is None and options.sort == "word":
        yield from driver.deliver(runs, stage, partial(_present, measure), form)
        driver.counters["distinct"] = driver.merged_rows
        return
    if top is None and measure.rank is _count:
        yield from _by_count(driver, runs, measure, form)
        return
    runs = driver.rerun(runs, stage._replace(work=partial(_rank, measure, room, top)))
    driver.counters["distinct"] = driver.merged_rows
    stage = Stage(width=stage.width, ranges=None if top is None else 1)
    if options.sort == "count" or top is None:
        yield from driver.deliver(runs, stage, partial(_present_ranked, measure, top), form)
        return
    runs = driver.rerun(runs, stage._replace(work=partial(_back_to_words, room, top)))
    yield from driver.deliver(runs, Stage(width=stage.width), partial(_present, measure), form)
