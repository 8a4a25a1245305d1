"""The reduce stages for rows in sections, which are documents or groups.

Rows are chosen and ordered within each section, and come out with its name in the first column.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from wordtally._native.core.columns import Text
from wordtally._native.reduce.prefixes import split_keys
from wordtally._native.reduce.rekey import ranked, unranked
from wordtally._native.reduce.sections import Carrier, DocumentNames, Leaders, are_words, words_of
from wordtally.batches import Batch, Batches, cut, take
from wordtally.engine.driver import Driver
from wordtally.engine.reducetask import DOCUMENTS, GROUPS, Stage
from wordtally.engine.resort import sort_by_key
from wordtally.engine.words import Measure
from wordtally.options import Options
from wordtally.outputs.forms import Form
from wordtally.storage.blobs import Store
from wordtally.storage.runs import Run

NAME_BYTES = 1 << 20  # in one batch; each row repeats its section's name

Step = Callable[[Batches], Batches]
Rename = Callable[[Text], Text] | None  # completes the names of documents


def in_whole_sections(stage: Stage, sections: int) -> Stage:
    """Return the stage with ranges that cut no section."""
    return stage._replace(by_document=sections == DOCUMENTS, by_group=sections == GROUPS)


def with_running(sections: int, batches: Batches) -> Iterator[Batch]:
    """Add to each row the running words of its section, which are the count of its head row."""
    carrier = Carrier(sections, False)
    return ((*batch, carrier.carry(batch[0], batch[1])) for batch in batches)


def only_words(batch: Batch, sections: int, keys: Any = None) -> Batch:
    """Drop the rows that hold no word. The keys are the first column, unless they are given."""
    rows = are_words(batch[0] if keys is None else keys, sections).at_least(1)
    return batch if len(rows) == len(batch[0]) else take(batch, rows)


def labelled(batches: Batches, sections: int = DOCUMENTS) -> Iterator[Batch]:
    """Yield (name, word, the numbers) for the rows of words."""
    documents = DocumentNames()
    for keys, *numbers in batches:
        texts = (
            split_keys(keys)
            if sections == GROUPS
            else (documents.of(keys), words_of(keys, DOCUMENTS))
        )
        batch, start = only_words((*texts, *numbers), sections, keys), 0
        while rows := batch[0].rows_in(start, NAME_BYTES):
            yield cut(batch, start, start + rows)
            start += rows


def _sort_within(
    measure: Measure, sections: int, by_rank: bool, room: int, batches: Batches, store: Store
) -> list[Run]:
    rows: Batches = map(measure.select, measure.prepared(batches, store))
    if by_rank:
        rows = ((ranked(batch[0], measure.rank(batch), sections), *batch[1:]) for batch in rows)
    return sort_by_key(rows, store, room // 2 if measure.prepare else room)


def _leading(sections: int, top: int | None, batches: Batches) -> Iterator[Batch]:
    leaders = None if top is None else Leaders(sections, top)
    for batch in batches:
        keys, *numbers = take(batch, leaders.pick(batch[0])) if leaders else batch
        yield (unranked(keys, sections), *numbers)


def _back_to_words(leading: Step, room: int, batches: Batches, store: Store) -> list[Run]:
    return sort_by_key(leading(batches), store, room)


def _present(choose: Step, finish: Step, batches: Batches) -> Batches:
    return finish(choose(batches))


def _shown(
    measure: Measure, sections: int, hand_down: Step | None, rename: Rename, batches: Batches
) -> Batches:
    rows = labelled(hand_down(batches) if hand_down else batches, sections)
    return (
        (rename(batch[0]) if rename else batch[0], *measure.extend(batch[1:])) for batch in rows
    )


def section_rows(
    driver: Driver,
    runs: list[Run],
    sections: int,
    measure: Measure,
    options: Options,
    form: Form,
    hand_down: Step | None = None,
    rename: Rename = None,
    as_stored: bool = False,
) -> Iterator[Any]:
    """Yield the rows of each section, as word_rows() does those of a whole corpus.

    `hand_down` sees the chosen rows of whole sections, with their head rows, and may add columns
    for `measure.extend`. Rows `as_stored` keep their keys and their head rows, as a tally does.
    """
    room, top, stage = driver.budget.room, options.top, measure.stage
    choose: Step = partial(map, measure.select)
    by_rank = options.sort == "count" or top is not None
    if by_rank or measure.prepare:
        work = partial(_sort_within, measure, sections, by_rank, room)
        stage = in_whole_sections(stage, sections) if measure.prepare else stage
        runs = driver.rerun(runs, measure.first_stage(stage, work, driver))
        stage, choose = measure.later_stage(), partial(_leading, sections, top) if by_rank else iter
    if sections == DOCUMENTS or top is not None or hand_down:
        stage = in_whole_sections(stage, sections)
    if by_rank and options.sort == "word":
        runs = driver.rerun(runs, stage._replace(work=partial(_back_to_words, choose, room)))
        choose = iter
    finish: Step = iter if as_stored else partial(_shown, measure, sections, hand_down, rename)
    yield from driver.deliver(runs, stage, partial(_present, choose, finish), form)


def group_rows(
    driver: Driver, runs: list[Run], measure: Measure, options: Options, form: Form
) -> Iterator[Any]:
    """Yield (group, word, the numbers) from runs with grouped keys, with or without head rows."""
    measure = measure._replace(stage=measure.stage._replace(census=GROUPS))
    return section_rows(driver, runs, GROUPS, measure, options, form)
