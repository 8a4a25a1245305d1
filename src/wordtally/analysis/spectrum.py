"""What a plot needs of word counts of any size: a few words, and how often each count occurs."""

from collections import Counter
from functools import partial

from wordtally._native.core.tuples import NamedTuple
from wordtally.analysis.leaders import Leaders, Row
from wordtally.batches import Batches
from wordtally.engine.counts import Counts
from wordtally.engine.driver import Driver
from wordtally.engine.reducetask import NO_SECTIONS, Stage
from wordtally.engine.words import Select, count_range
from wordtally.storage.blobs import Store


class Spectrum(NamedTuple):
    rows: list[Row]  # each a word and its count
    kept: int  # how many words --min-count and --max-count keep
    frequencies: Counter[int]  # of all words


def _summarize(
    select: Select, most: int, by_count: bool, batches: Batches, _store: Store
) -> Spectrum:
    leaders = Leaders(most, 1 if by_count else None)
    frequencies: Counter[int] = Counter()
    for batch in batches:
        frequencies.update(batch[1].tolist())
        leaders.add(select(batch)[:2])
    return Spectrum(leaders.rows, leaders.seen, frequencies)


def spectrum(driver: Driver, counts: Counts, most: int, by_count: bool) -> Spectrum:
    """Find the `most` frequent words, or else the first, and leave the runs as they are."""
    select = count_range(driver.options, NO_SECTIONS)
    stage = Stage(partial(_summarize, select, most, by_count), counts.width)
    rows: list[Row] = []
    kept, frequencies = 0, Counter[int]()
    for part in driver.reduce(counts.runs, stage, keep=True):
        rows += part.rows
        kept += part.kept
        frequencies += part.frequencies
    if by_count:
        rows.sort(key=lambda row: -row[1])
    return Spectrum(rows[:most], kept, frequencies)
