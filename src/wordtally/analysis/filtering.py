"""Choosing words of a tally: those that are listed, or those that start so."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, islice
from typing import Any

from wordtally._native.combine.lexicon import Lexicon
from wordtally._native.core.columns import Numbers, Text, numbers_from_bytes
from wordtally._native.reduce.matching import rows_starting_with
from wordtally._native.reduce.prefixes import join_keys, split_keys, tagged_rows
from wordtally.analysis.leaders import Row
from wordtally.batches import Batch, Batches, Field, python_rows, take
from wordtally.engine.counts import Counts
from wordtally.engine.driver import Driver
from wordtally.engine.resort import sort_by_key
from wordtally.engine.results import result_of
from wordtally.errors import ResourceError
from wordtally.outputs.lines import Layout
from wordtally.outputs.writer import Result
from wordtally.storage.lookup import Lookup
from wordtally.storage.runs import Run, read_run, write_run

BATCH_ROWS = 4096
Choice = Callable[[Text], Numbers]  # from words to the numbers of the rows that stay


def _chosen(counts: Counts, choose: Choice) -> Iterator[Batch]:
    """Yield the rows whose words are chosen, and the head row of every group, in order."""
    for batch in read_run(counts.runs[0], width=counts.width):
        if not counts.is_grouped:
            yield take(batch, choose(batch[0]))
            continue
        rows = {*tagged_rows(batch[0])[0].tolist(), *choose(split_keys(batch[0])[1]).tolist()}
        yield take(batch, Numbers.of(sorted(rows)))


def _among(driver: Driver, keys: Iterable[Text]) -> Choice:
    lexicon = Lexicon(driver.budget.room // 2)
    for words in keys:
        lexicon.add(words, Numbers.repeat(1, len(words)))
        if lexicon.is_full():
            raise ResourceError("the list of phrases does not fit in memory; raise --memory")
    return lambda words: lexicon.look_up(words, Numbers.repeat(0, len(words))).at_least(1)


def _cut(driver: Driver, counts: Counts, batches: Batches, option: str) -> Counts:
    facts = counts.facts._replace(cut=sorted({*counts.facts.cut, option}))
    return Counts(write_run(driver.scratch, batches), facts)


def with_prefix(driver: Driver, counts: Counts, prefixes: Sequence[bytes]) -> Counts:
    """Return the words that start with the first of the prefixes that any word starts with."""
    for prefix in prefixes:
        if counts.is_grouped:
            batches = _chosen(counts, lambda words, start=prefix: rows_starting_with(words, start))  # type: ignore[misc]
        else:
            batches = Lookup(counts.runs[0], counts.width).starting_with(prefix)
        if any(_words_in(found := _cut(driver, counts, batches, "prefix"))):
            break
    return found


def only_listed(driver: Driver, counts: Counts, keys: Iterable[Text]) -> Counts:
    """Return the words that are among the keys."""
    if not counts.runs:
        return counts
    return _cut(driver, counts, _chosen(counts, _among(driver, keys)), "only")


def _words_in(counts: Counts) -> Iterator[Text]:
    for run in counts.runs:
        for keys, *_ in read_run(run):
            yield split_keys(keys.take(tagged_rows(keys)[1]))[1] if counts.is_grouped else keys


def held_keys(driver: Driver, counts: Counts, keys: set[bytes]) -> set[bytes]:
    """Return those of the keys that the tally holds, in any group."""
    if not counts.is_grouped:
        return {*filter(Lookup(counts.runs[0], counts.width).find, keys)}
    found = _words_in(only_listed(driver, counts, [Text.of(keys)]))
    return {word.encode() for words in found for word in words.tolist()}


def _with_zeros(batches: Batches, words: Sequence[bytes], width: int) -> Iterator[Batch]:
    """Yield the rows, and for each group a row of zeros for each word."""
    for batch in batches:
        yield batch
        groups = split_keys(batch[0].take(tagged_rows(batch[0])[0]))[0]
        zeros = Numbers.repeat(0, len(groups))
        for word in words if len(groups) else ():
            yield join_keys(groups, Text.of([word]).take(zeros)), *[zeros] * width


def _asked_runs(driver: Driver, counts: Counts, words: list[bytes]) -> list[Run]:
    if counts.is_grouped:
        batches: Batches = _chosen(counts, _among(driver, [Text.of(words)]))
        if not counts.facts.cut:  # in a cut tally, a word that is missing may still have occurred
            batches = _with_zeros(batches, words, counts.width)
        return sort_by_key(batches, driver.scratch, driver.budget.room // 2)
    lookup = Lookup(counts.runs[0], counts.width)
    values = [lookup.find(word) or [0] * counts.width for word in words]
    return write_run(
        driver.scratch, [(Text.of(words), *map(Numbers.of, zip(*values, strict=True)))]
    )


def _column(field: Field, values: Sequence[Any]) -> Text | Numbers:
    if field.kind is float:
        from array import array

        return numbers_from_bytes(array("d", values).tobytes(), True)
    return Text.of(map(str.encode, values)) if field.kind is str else Numbers.of(values)


def _in_order(result: Result, words: Sequence[str], is_grouped: bool) -> Iterator[Row]:
    for _, rows in groupby(python_rows(result.rows(None)), lambda row: is_grouped and row[0]):
        by_word = {row[is_grouped]: row for row in rows}
        yield from (by_word[word] for word in words if word in by_word)


def _rows_in_order(
    result: Result, words: Sequence[str], is_grouped: bool, layout: Layout | None
) -> Iterator[Any]:
    rows, present = _in_order(result, words, is_grouped), layout.formatter() if layout else None
    while some := list(islice(rows, BATCH_ROWS)):
        batch = tuple(map(_column, result.fields, zip(*some, strict=True)))
        yield present(batch) if present else batch


def looked_up(driver: Driver, counts: Counts, words: Sequence[bytes], as_asked: bool) -> Result:
    """Return a row for each word, in each group if there are any. A missing word has zeros."""
    runs = _asked_runs(driver, counts, sorted({*words}))
    options = driver.options.replace(sort="word") if as_asked else driver.options
    result = result_of(driver, Counts(runs, counts.facts), options)
    if not as_asked:
        return result
    asked = [word.decode() for word in words]
    return Result(result.fields, partial(_rows_in_order, result, asked, counts.is_grouped))
