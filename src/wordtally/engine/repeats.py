"""Long n-grams with --min-count: most occur once, so those are ruled out before any is counted.

    mappers ─ tokens ─▶ learn which hashes come twice ─▶ count the n-grams with those hashes

The mappers write their tokens to scratch, which is a fraction of the n-grams' size. The second pass
counts whole keys, so a hash that misleads costs only time.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from wordtally._native.map.counter import KeyCounter
from wordtally._native.map.repeats import Sieve, replay, seen_again
from wordtally._native.map.stream import TokenStream
from wordtally.engine.driver import Driver
from wordtally.storage.blobs import Store
from wordtally.storage.runs import DamagedScratch, Run, read_run, write_run

GRAMS_PER_WORD = 10  # of each filter; about one lone n-gram in a hundred then passes
MOST_LEARNERS = 8  # each writes a whole pair of filters, which the driver reads
WORDS_AT_ONCE = 4096
SLOWNESS = 8  # roughly how many times longer than a merge a pass takes, for the same bytes


def _replay(runs: list[Run], counter: KeyCounter, sieve: Sieve) -> TokenStream:
    stream = TokenStream(counter, sieve)
    for run in runs:
        for rows, _, carried in read_run(run, width=2):
            replay(stream, rows, carried)
    return stream


def _learn(ngram: tuple[int, int], words: int, runs: list[Run], store: Store) -> Run:
    sieve = Sieve(*ngram, words, True)
    _replay(runs, KeyCounter(0, lambda *_: None), sieve)
    parts = (sieve.learned(at, at + WORDS_AT_ONCE) for at in range(0, words, WORDS_AT_ONCE))
    return write_run(store, parts, ordered=False)[0]


def _count(
    ngram: tuple[int, int], again: Run, room: int, runs: list[Run], store: Store
) -> tuple[list[Run], int]:
    """Return runs of the n-grams that pass the filter, and the number of the others."""
    sieve, counted = Sieve(*ngram, again.rows, False), []
    for (words,) in read_run(again):
        sieve.add(words)
    room = room * 3 // 4 - 8 * again.rows
    counter = KeyCounter(room, lambda _, rows: counted.extend(write_run(store, rows)))
    _replay(runs, counter, sieve).flush()
    return counted, sieve.skipped


def _shared(driver: Driver, task: Callable[..., Any], runs: list[Run], most: int) -> Iterator[Any]:
    """Deal the runs out to at most so many tasks, and yield their results."""
    size, count = sum(run.size for run in runs), min(most, len(runs))
    driver.meter.start("reduce", size)
    tasks = [partial(task, runs[first::count]) for first in range(count)]
    for result in driver.runtime.run(tasks, driver.is_small(size * SLOWNESS)):
        yield result
        driver.meter.advance(size // count)
    driver.meter.finish()


def repeated_ngrams(driver: Driver, runs: list[Run]) -> list[Run]:
    """Return runs that hold every n-gram that occurs twice, from the mappers' runs of tokens."""
    ngram, workers, room = driver.options.ngram, driver.budget.workers, driver.budget.room
    runs, total = sorted(runs, key=lambda run: run.size), sum(run.total for run in runs)
    words = min(total // GRAMS_PER_WORD, room * 3 // 4 // 16) + 1
    learn = partial(_learn, ngram, words)
    learned = list(_shared(driver, learn, runs, min(workers, MOST_LEARNERS)))
    parts = zip(*map(read_run, learned), strict=True)
    (again,) = write_run(driver.scratch, ((seen_again(part),) for part in parts), ordered=False)
    driver.discard(learned)
    results = list(_shared(driver, partial(_count, ngram, again, room), runs, workers))
    driver.discard([again, *runs])
    counted = [run for made, _ in results for run in made]
    driver.ruled_out = sum(skipped for _, skipped in results)
    if (seen := driver.ruled_out + sum(run.total for run in counted)) != total:
        raise DamagedScratch(f"{total:,} tokens were mapped, but {seen:,} were read back")
    driver.counters["tokens"] = total
    return counted
