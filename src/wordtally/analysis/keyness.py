"""Which words set one corpus apart from another."""

from functools import partial

from wordtally._native.core.columns import Numbers
from wordtally._native.reduce.contrast import keyness
from wordtally.batches import Batch, Field, where_at_least
from wordtally.engine.compatibility import check_alike
from wordtally.engine.counts import Counts, word_field
from wordtally.engine.driver import Driver
from wordtally.engine.reducetask import Stage
from wordtally.engine.words import Measure, word_rows
from wordtally.errors import InputError, UsageError
from wordtally.options import RESOURCE_OPTIONS
from wordtally.outputs.writer import Result

COMPARE_OPTIONS = ("output", "format", "sort", "top", "min_count", *RESOURCE_OPTIONS)


def _frequent(least: int | None, batch: Batch) -> Batch:
    return where_at_least(batch, batch[1].plus(batch[2]), least)


def _with_keyness(tokens_a: int, tokens_b: int, batch: Batch) -> Batch:
    return (
        *batch,
        *keyness(batch[1], batch[2], Numbers.repeat(tokens_a, len(batch[0])), tokens_a + tokens_b),
    )


def _likelihood(tokens_a: int, tokens_b: int, batch: Batch) -> Numbers:
    return keyness(
        batch[1], batch[2], Numbers.repeat(tokens_a, len(batch[0])), tokens_a + tokens_b
    )[0]


def comparison(tallies: list[Counts], driver: Driver) -> Result:
    if len(tallies) != 2:
        raise UsageError(f"compare takes two tallies, not {len(tallies)}")
    a, b = tallies
    check_alike([a, b], "compare", ignored=["doc_freq"])
    for tally in (a, b):
        if tally.facts.tokens <= 0:
            raise InputError(f"cannot compare {tally.runs[0].name}: it is empty")
    totals = a.facts.tokens, b.facts.tokens
    measure = Measure(
        Stage(width=2, side_by_side=True),
        partial(_frequent, driver.options.min_count),
        partial(_likelihood, *totals),
        partial(_with_keyness, *totals),
    )
    driver.counters.update(tokens=sum(totals), files=2)
    fields = (
        word_field(a.facts.settings),
        Field("count_a", int),
        Field("count_b", int),
        Field("log_likelihood", float),
        Field("log_ratio", float),
    )
    return Result(fields, partial(word_rows, driver, a.runs + b.runs, measure, driver.options))
