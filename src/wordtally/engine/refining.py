"""The stages that do slow work on words after the merge, so that no two workers repeat it."""

import sys
from collections.abc import Callable
from functools import partial

from wordtally._native.map.counter import KeyCounter
from wordtally._native.map.grams import Ngrams
from wordtally._native.map.rows import refine_rows
from wordtally._native.map.stream import TokenStream
from wordtally._native.tokenize.refine import Refiner
from wordtally.batches import Batches
from wordtally.engine.driver import Driver
from wordtally.engine.reducetask import Stage
from wordtally.options import Options
from wordtally.storage.blobs import Store
from wordtally.storage.runs import Run, write_run
from wordtally.tokens.words import has_roots, make_refiner, root_refiner, words_scheme

# How many times longer than a plain merge each stage takes, for the same bytes of runs.
ICU_SLOWNESS, STEM_SLOWNESS, LEMMA_SLOWNESS = 16, 8, 64
Refined = tuple[list[Run], int]  # runs of words, and the running words that were found


def _refine(refiner: Refiner, room: int, batches: Batches, store: Store) -> Refined:
    runs: list[Run] = []
    counter = KeyCounter(room // 2, lambda _, rows: runs.extend(write_run(store, rows)))
    stream = TokenStream(counter, Ngrams(1, 1, sys.maxsize), drops=True)
    for keys, counts in batches:
        refine_rows(refiner, stream, keys, counts)
    stream.flush()
    return runs, stream.running


def _cut(options: Options, room: int, batches: Batches, store: Store) -> Refined:
    refiner = make_refiner(
        words_scheme(options),
        options,
        strict=False,
        allow_nul=True,  # any other NUL was a blank, or was refused
        longest=sys.maxsize,
        keep_places=True,
        defers=True,
    )
    return _refine(refiner, room, batches, store)


def _take_roots(options: Options, room: int, batches: Batches, store: Store) -> Refined:
    return _refine(root_refiner(options), room, batches, store)


def _run(driver: Driver, runs: list[Run], work: Callable[..., Refined], slowness: int) -> Refined:
    results = list(driver.reduce(runs, Stage(partial(work, driver.budget.room), slowness=slowness)))
    return [run for made, _ in results for run in made], sum(running for _, running in results)


def refined(driver: Driver, words: list[Run], chunks: list[Run]) -> list[Run]:
    """Return runs of finished words from what the mappers deferred, and mend the counters."""
    options = driver.options.replace(scheduler=None, progress=False)  # these stay with the driver
    cut, running = _run(driver, chunks, partial(_cut, options), ICU_SLOWNESS)
    words = words + cut
    if has_roots(options):
        slowness = LEMMA_SLOWNESS if options.lemma else STEM_SLOWNESS
        words, _ = _run(driver, words, partial(_take_roots, options), slowness)
    driver.counters["running_words"] += running
    driver.counters["tokens"] = sum(run.total for run in words)
    return words
