"""The stage that takes merged chunks to a model's tokens, so that each is encoded only once."""

from functools import partial

from wordtally._native.core.columns import Numbers, Text
from wordtally._native.tokenize.encoder import IdCounter
from wordtally.batches import Batches
from wordtally.engine.driver import Driver
from wordtally.engine.reducetask import Stage
from wordtally.engine.resort import sort_by_key
from wordtally.options.model import Model
from wordtally.storage.blobs import Store
from wordtally.storage.runs import Run

NAMES_AT_ONCE = 8192
SLOWNESS = 16  # how many times longer than a plain merge it takes
RANGES_PER_WORKER = 2  # few, since each range names and sorts most of the vocabulary


def _encode(model: Model, room: int, batches: Batches, store: Store) -> list[Run]:
    tokenizer, _, _, separator = model.loaded
    counter = IdCounter(model.encode, separator, tokenizer.token_to_id(separator))
    for chunks, counts in batches:
        counter.add(chunks, counts)
    totals = counter.counts()
    ids = list(totals)
    parts = (ids[at : at + NAMES_AT_ONCE] for at in range(0, len(ids), NAMES_AT_ONCE))
    rows = (
        (
            Text.of([tokenizer.id_to_token(id).encode() for id in part]),
            Numbers.of([totals[id] for id in part]),
        )
        for part in parts
    )
    return sort_by_key(rows, store, room)


def encoded(driver: Driver, chunks: list[Run]) -> list[Run]:
    """Return runs of the tokens of these chunks, and put their number in the job's counters."""
    assert driver.options.model is not None
    work = partial(_encode, driver.options.model, driver.budget.room)
    ranges = RANGES_PER_WORKER * driver.budget.workers
    runs = driver.rerun(chunks, Stage(work, ranges=ranges, slowness=SLOWNESS))
    driver.counters["tokens"] = driver.counters["running_words"] = sum(run.total for run in runs)
    return runs
