"""The reduce stages for results with a row for each word."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

from wordtally._native.core.columns import Numbers
from wordtally._native.core.tuples import NamedTuple
from wordtally._native.reduce.measures import per_million
from wordtally._native.reduce.rekey import unranked
from wordtally._native.reduce.sections import rows_within, words_of
from wordtally.batches import Batch, Batches, first_rows, take
from wordtally.engine.driver import Driver
from wordtally.engine.mapstage import Mapped
from wordtally.engine.reducetask import DOCUMENTS, NO_SECTIONS, Stage, Work
from wordtally.engine.resort import sort_by_key, sort_by_rank
from wordtally.options import Options
from wordtally.options.values import MAX_COUNT
from wordtally.outputs.forms import Form, outlet_for
from wordtally.storage.blobs import BlobWriter, Store
from wordtally.storage.runs import Run, RunOutlet, write_run

RARE = 3  # words seen this often or less skip the sort by count

Select = Callable[[Batch], Batch]


class Measure(NamedTuple):
    """What is done with the merged rows of words. The functions must be picklable."""

    stage: Stage
    select: Select
    rank: Callable[[Batch], Numbers]
    extend: Callable[[Batch], Batch]  # adds the derived columns
    prepare: Callable[[Batches, Store], Batches] | None = None  # comes first, with half the room
    added: int = 0  # the columns that `prepare` adds

    def prepared(self, batches: Batches, store: Store) -> Batches:
        return self.prepare(batches, store) if self.prepare else batches

    def first_stage(self, stage: Stage, work: Work, driver: Driver) -> Stage:
        """Each range that is prepared loads a vocabulary, so there is only one for each worker."""
        return stage._replace(work=work, ranges=driver.budget.workers if self.prepare else None)

    def later_stage(self) -> Stage:
        return Stage(width=self.stage.width + self.added)


def _within(least: int, most: int, sections: int, batch: Batch) -> Batch:
    return take(batch, rows_within(batch[0], batch[1], least, most, sections))


def count_range(options: Options, sections: int) -> Select:
    """Return what applies --min-count and --max-count. It keeps rows that hold no word."""
    least, most = options.min_count, options.max_count
    if least is None and most is None:
        return tuple
    bounds = -MAX_COUNT if least is None else least, MAX_COUNT if most is None else most
    return partial(_within, *bounds, sections)


def _count(batch: Batch) -> Any:
    return batch[1]


def _with_rate(running: int | None, batch: Batch) -> Batch:
    if running is None:
        return (*batch[:-1], per_million(batch[1], batch[-1]))
    return (*batch, per_million(batch[1], Numbers.repeat(running, len(batch[1]))))


def count_measure(
    width: int, running: int | None, options: Options, sections: int = NO_SECTIONS
) -> Measure:
    """Return the measure of plain counts. With no `running`, a last column holds a row's own."""
    rate = partial(_with_rate, running) if options.per_million else tuple
    return Measure(
        Stage(width=width, census=sections), count_range(options, sections), _count, rate
    )


def count_sections(sections: int, room: int, batches: Batches, store: Store) -> list[Run]:
    """Return runs of (word, 0, how many of the sections hold it)."""
    rows = (
        (words_of(keys, sections), Numbers.repeat(0, len(keys)), Numbers.repeat(1, len(keys)))
        for keys, _ in batches
    )
    return sort_by_key(rows, store, room)


def word_runs(driver: Driver, mapped: Mapped) -> list[Run]:
    """Return the runs of words. A document that was cut is merged, and adds 1 to each word."""
    stage = Stage(partial(count_sections, DOCUMENTS, driver.budget.room))
    return mapped.runs["words"] + driver.rerun(mapped.runs["cut"], stage)


def _rank(
    measure: Measure, room: int, top: int | None, batches: Batches, store: Store
) -> list[Run]:
    selected = map(measure.select, measure.prepared(batches, store))
    room //= 2 if measure.prepare else 1
    return sort_by_rank(((*b, measure.rank(b)) for b in selected), store, room, top)


def _write_prepared(measure: Measure, batches: Batches, store: Store) -> list[Run]:
    return write_run(store, measure.prepared(batches, store))


def _leading(top: int | None, batches: Batches) -> Batches:
    return ((unranked(batch[0], NO_SECTIONS), *batch[1:]) for batch in first_rows(batches, top))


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
    stage, room = measure.later_stage(), driver.budget.room
    divide = partial(_divide, measure, room, form)
    ranges = list(driver.reduce(runs, measure.stage._replace(work=divide)))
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
    """Yield the rows. Any order but the words' is a second sort, by keys that start with a rank."""
    room, top, stage = driver.budget.room, options.top, measure.stage._replace(census=NO_SECTIONS)
    measure, later = measure._replace(stage=stage), measure.later_stage()
    if top is None and options.sort == "word":
        if measure.prepare:
            work = partial(_write_prepared, measure)
            runs, stage = driver.rerun(runs, measure.first_stage(stage, work, driver)), later
        yield from driver.deliver(runs, stage, partial(_present, measure), form)
        return
    if top is None and measure.rank is _count:
        yield from _by_count(driver, runs, measure, form)
        return
    work = partial(_rank, measure, room, top)
    runs = driver.rerun(runs, measure.first_stage(stage, work, driver))
    stage = later._replace(ranges=None if top is None else 1)
    if options.sort == "count" or top is None:
        yield from driver.deliver(runs, stage, partial(_present_ranked, measure, top), form)
        return
    runs = driver.rerun(runs, stage._replace(work=partial(_back_to_words, room, top)))
    yield from driver.deliver(runs, later, partial(_present, measure), form)
