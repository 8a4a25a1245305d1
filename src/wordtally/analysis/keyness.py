"""Which words set one corpus apart from another, or each group from the rest.

The rows are (word, count_a, count_b). Those of a group also carry its size, until the end.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from wordtally._native.core.columns import Numbers, Text
from wordtally._native.reduce.contrast import difference, keyness
from wordtally._native.reduce.prefixes import join_keys, split_keys, tagged_rows
from wordtally._native.reduce.sections import words_of
from wordtally.batches import Batch, Batches, Field, take
from wordtally.engine.compatibility import check_alike, name_of
from wordtally.engine.counts import GROUP_FIELD, Counts, word_field
from wordtally.engine.driver import Driver
from wordtally.engine.reducetask import GROUPS, NO_SECTIONS, Stage
from wordtally.engine.resort import sort_by_key
from wordtally.engine.sections import group_rows, only_words
from wordtally.engine.totals import group_totals
from wordtally.engine.vocabulary import Vocabulary
from wordtally.engine.words import Measure, Select, count_range, word_rows
from wordtally.errors import InputError
from wordtally.outputs.forms import Form
from wordtally.outputs.writer import Result
from wordtally.storage.blobs import Store
from wordtally.storage.runs import Run, read_run, write_run

NOT_FOR_COMPARING = ("doc_freq", "documents")  # settings in which the sides may differ
FIELDS = (
    Field("count_a", int),
    Field("count_b", int),
    Field("log_likelihood", float),
    Field("log_ratio", float),
)


def _selected(within: Select, batch: Batch) -> Batch:
    """Apply --min-count and --max-count to the sum of the two counts."""
    words, a, b, *rest = batch
    if len(a.at_least(0)) + len(b.at_least(0)) < 2 * len(words):
        raise InputError("counts below zero cannot be compared")
    words, _, *numbers = within((words, a.plus(b), a, b, *rest))
    return words, *numbers


def _scores(size_a: int | None, size: int, batch: Batch) -> tuple[Numbers, Numbers]:
    sizes = batch[3] if size_a is None else Numbers.repeat(size_a, len(batch[0]))
    return keyness(batch[1], batch[2], sizes, size)


def _likelihood(size_a: int | None, size: int, batch: Batch) -> Numbers:
    return _scores(size_a, size, batch)[0]


def _with_scores(size_a: int | None, size: int, batch: Batch) -> Batch:
    return *batch[:3], *_scores(size_a, size, batch)


def _measure(driver: Driver, stage: Stage, size_a: int | None, size: int) -> Measure:
    return Measure(
        stage,
        partial(_selected, count_range(driver.options, NO_SECTIONS)),
        partial(_likelihood, size_a, size),
        partial(_with_scores, size_a, size),
    )


def _size(tally: Counts) -> int:
    """Return the size of a tally's corpus. The counts of --only are not the whole of it."""
    return tally.running_words() if tally.facts.settings["only"] else tally.facts.tokens


def _sum_words(room: int, batches: Batches, store: Store) -> list[Run]:
    rows = (only_words(batch, GROUPS) for batch in batches)
    return sort_by_key(((words_of(keys, GROUPS), counts) for keys, counts in rows), store, room)


def _group_sizes(driver: Driver, tally: Counts) -> Iterator[Batch]:
    """Yield the key of each group's head row, and the group's size."""
    only = tally.facts.settings["only"]
    for run in tally.runs if only else group_totals(driver, tally):
        for batch in read_run(run, width=1):
            heads = take(batch, tagged_rows(batch[0])[0])
            if len(heads[1].at_least(_size(tally))):
                raise InputError(
                    f"cannot compare the groups of {name_of(tally)}: only one group has any words"
                )
            yield heads


def _words(keys: Text) -> list[Text]:
    return [words_of(keys, GROUPS)]


def _heads(keys: Text) -> list[Text]:
    return [join_keys(split_keys(keys)[0])]


def _against_the_rest(
    totals: Vocabulary, sizes: Vocabulary, room: int, batches: Batches, store: Store
) -> Batches:
    rows = totals.annotate((only_words(it, GROUPS) for it in batches), _words, store, room // 2)
    rows = sizes.annotate(rows, _heads, store, room // 2)
    return ((keys, own, difference(total, own), size) for keys, own, total, size in rows)


def _group_rows(driver: Driver, tally: Counts, form: Form) -> Iterator[Any]:
    room = driver.budget.room
    sizes = Vocabulary(write_run(driver.scratch, _group_sizes(driver, tally)), 0)
    sums = driver.rerun(tally.runs, Stage(partial(_sum_words, room)))
    totals = Vocabulary(driver.rerun(sums, Stage()), 0)
    prepare = partial(_against_the_rest, totals, sizes, room)
    measure = _measure(driver, Stage(), None, _size(tally))._replace(prepare=prepare, added=2)
    yield from group_rows(driver, tally.runs, measure, driver.options, form)


def comparison(tallies: Sequence[Counts], driver: Driver) -> Result:
    """Return the rows that compare two tallies, or the groups of one."""
    check_alike(tallies, "compare", NOT_FOR_COMPARING, driver.options.assume_same)
    for tally in tallies:
        if _size(tally) <= 0:
            raise InputError(f"cannot compare {name_of(tally)}: it is empty")
    driver.counters["tokens"] = sum(tally.facts.tokens for tally in tallies)
    word = max((word_field(it.facts.settings) for it in tallies), key=lambda it: it.has_blanks)
    if len(tallies) == 1:
        return Result((GROUP_FIELD, word, *FIELDS), partial(_group_rows, driver, tallies[0]))
    a, b = tallies
    stage = Stage(width=2, side_by_side=True, census=NO_SECTIONS)
    measure = _measure(driver, stage, _size(a), _size(a) + _size(b))
    rows = partial(word_rows, driver, a.runs + b.runs, measure, driver.options)
    return Result((word, *FIELDS), rows)
