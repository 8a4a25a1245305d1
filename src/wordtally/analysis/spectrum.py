"""What a plot needs of a result of any size: its top words, and how often each count occurs."""

from collections import Counter
from typing import NamedTuple

from wordtally._native.reduce.sort import descending
from wordtally.batches import Batches, cut, python_rows, take
from wordtally.engine.counts import Counts
from wordtally.engine.driver import Driver
from wordtally.engine.reducetask import Stage
from wordtally.storage.blobs import Store

TOP_WORDS = 25


class Spectrum(NamedTuple):
    top: list[tuple[str, int]]
    frequencies: Counter[int]


def _leaders(rows: list[tuple[str, int]]) -> list[tuple[str, int]]:
    return sorted(rows, key=lambda row: (-row[1], row[0]))[:TOP_WORDS]


def _summarize(batches: Batches, _store: Store) -> Spectrum:
    top: list[tuple[str, int]] = []
    frequencies: Counter[int] = Counter()
    for batch in batches:
        frequencies.update(batch[1].tolist())
        order = descending(batch[1])
        best = cut(batch, 0, TOP_WORDS) if order is None else take(batch, order.slice(0, TOP_WORDS))
        top = _leaders([*top, *python_rows([best[:2]])])
    return Spectrum(top, frequencies)


def spectrum(driver: Driver, counts: Counts) -> Spectrum:
    parts = list(driver.reduce(counts.runs, Stage(_summarize, counts.width), keep=True))
    top = _leaders([row for part in parts for row in part.top])
    return Spectrum(top, sum((part.frequencies for part in parts), Counter()))
