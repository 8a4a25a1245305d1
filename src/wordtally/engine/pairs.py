"""Collocations: each pair of words is joined to the counts of its two words, and scored."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from wordtally._native.core.columns import Numbers, Text
from wordtally._native.reduce.measures import pair_likelihoods, pair_scores
from wordtally._native.reduce.prefixes import join_keys, split_keys
from wordtally._native.reduce.rekey import without_last_byte
from wordtally.batches import Batch, Batches, Field
from wordtally.engine.driver import Driver
from wordtally.engine.mapstage import Mapped
from wordtally.engine.reducetask import GROUPS, NO_SECTIONS, Stage
from wordtally.engine.sections import group_rows, only_words, with_running
from wordtally.engine.vocabulary import Vocabulary
from wordtally.engine.words import Measure, Select, count_range, word_rows
from wordtally.outputs.forms import Form
from wordtally.storage.blobs import Store
from wordtally.storage.runs import Run, write_run

SCORES = ("pmi", "log_dice", "t_score", "log_likelihood")


def pair_fields(word: Field) -> tuple[Field, ...]:
    words = word._replace(name="word_a"), word._replace(name="word_b")
    return (*words, Field("count", int), *(Field(name, float) for name in SCORES))


def _write_singles(batches: Batches, store: Store) -> list[Run]:
    """Drop the byte that set these keys apart from the pairs in a mapper."""
    rows = ((without_last_byte(keys), counts) for keys, counts in batches)
    return write_run(store, rows, ordered=False)


def _words_in_groups(keys: Text) -> list[Text]:
    groups, pairs = split_keys(keys)
    return [join_keys(groups, words) for words in split_keys(pairs)]


def _with_singles(
    singles: Vocabulary, is_grouped: bool, select: Select, room: int, batches: Batches, store: Store
) -> Batches:
    """Yield (key, count, count of a, count of b); in groups, with the running words before a's."""
    rows: Batches = map(select, batches)
    if is_grouped:
        rows = (only_words(batch, GROUPS) for batch in with_running(GROUPS, rows))
    return singles.annotate(rows, _words_in_groups if is_grouped else split_keys, store, room)


def _contingency(running: int, batch: Batch) -> tuple[Numbers, Numbers, Numbers, Numbers]:
    keys, counts, *in_group, in_a, in_b = batch
    return counts, in_a, in_b, in_group[0] if in_group else Numbers.repeat(running, len(keys))


def _likelihood(running: int, window: int, batch: Batch) -> Numbers:
    return pair_likelihoods(*_contingency(running, batch), window)


def _scored(running: int, window: int, batch: Batch) -> Batch:
    table = (*_contingency(running, batch), window)
    return (*split_keys(batch[0]), batch[1], *pair_scores(*table), pair_likelihoods(*table))


def pair_rows(driver: Driver, mapped: Mapped, form: Form) -> Iterator[Any]:
    """Yield the pairs with their scores: by falling log-likelihood, or in the order of words."""
    options, is_grouped = driver.options, driver.options.by is not None
    singles = Vocabulary(driver.rerun(mapped.runs["singles"], Stage(_write_singles)), 0)
    select = count_range(options, GROUPS if is_grouped else NO_SECTIONS)
    corpus = driver.counters["running_words"], options.window or 1
    measure = Measure(
        Stage(census=NO_SECTIONS),
        tuple,
        partial(_likelihood, *corpus),
        partial(_scored, *corpus),
        partial(_with_singles, singles, is_grouped, select, driver.budget.room),
        added=2 + is_grouped,
    )
    runs = mapped.runs["words"] + mapped.runs["heads"]
    yield from (group_rows if is_grouped else word_rows)(driver, runs, measure, options, form)
