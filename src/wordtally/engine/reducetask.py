"""The reduce task: merge one range of keys from every run, and pass it to the stage's work."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from wordtally._native.core.columns import Numbers
from wordtally._native.core.tuples import NamedTuple
from wordtally._native.reduce.merge import Merge
from wordtally._native.reduce.sections import are_words
from wordtally.batches import Batch, Batches
from wordtally.storage.blobs import Store
from wordtally.storage.runs import Run, read_run, write_run

Work = Callable[[Batches, Store], Any]

NO_SECTIONS, DOCUMENTS, GROUPS = range(3)  # what keys start with, as in rowkeys.pxd
DOCUMENT_NUMBER = 8  # bytes at the start of a key in a document
TAGS = b"\0\1\2"  # one of them ends the name of a group


def merge_only(batches: Batches, store: Store) -> list[Run]:
    return write_run(store, batches)


class Reduced(NamedTuple):
    """What a task made of its range."""

    result: Any
    rows: int  # distinct keys in the range; in a census, only those of words
    total: int  # of their counts


class Stage(NamedTuple):
    """One pass of reducers over some runs."""

    work: Work = merge_only
    width: int = 1  # columns of numbers
    by_document: bool = False  # a document must not be cut between reducers
    by_group: bool = False  # nor must a group
    ranges: int | None = None  # the most ranges that are worth having
    side_by_side: bool = False  # two runs' counts go in two columns, and are not summed
    census: int | None = None  # the kind of keys, if their words are the job's distinct ones
    slowness: int = 1  # roughly how many times longer than a plain merge it takes

    @property
    def name(self) -> str:
        return getattr(self.work, "func", self.work).__name__

    def cut_before(self, key: bytes) -> bytes:
        """Return a key at or before this one where a range may start."""
        if self.by_group:
            return key[: min((at for tag in TAGS if (at := key.find(tag)) >= 0), default=None)]
        return key[:DOCUMENT_NUMBER] if self.by_document else key


class ReduceTask(NamedTuple):
    runs: Sequence[Run]
    low: bytes | None
    high: bytes | None
    stage: Stage

    def _stream(self, index: int) -> Iterator[Batch]:
        run, stage = self.runs[index], self.stage
        if not stage.side_by_side:
            yield from read_run(run, self.low, self.high, stage.width)
            return
        for keys, counts in read_run(run, self.low, self.high, 1):
            zeros = Numbers.repeat(0, len(keys))
            yield (keys, zeros, counts) if index else (keys, counts, zeros)

    def merged(self, seen: list[int]) -> Iterator[Batch]:
        """Yield the range's rows. Their number and the sum of their counts are added to `seen`."""
        sections, streams = self.stage.census, map(self._stream, range(len(self.runs)))
        for batch in Merge(streams, self.stage.width, sizes=[run.rows for run in self.runs]):
            seen[0] += are_words(batch[0], sections).sum() if sections else len(batch[0])
            seen[1] += batch[1].sum() + (batch[2].sum() if self.stage.side_by_side else 0)
            yield batch

    def reduce(self, store: Store) -> Reduced:
        seen = [0, 0]
        batches = self.merged(seen)
        result = self.stage.work(batches, store)
        for _ in batches:  # work that stops early must not hide rows from the driver's check
            pass
        return Reduced(result, seen[0], seen[1])


def cut_points(runs: Sequence[Run], ranges: int, stage: Stage) -> list[bytes]:
    """Return keys that divide the runs into about equal ranges."""
    samples = sorted((key, run.size / len(run.samples)) for run in runs for key in run.samples)
    step = sum(weight for _, weight in samples) / ranges
    cuts: list[bytes] = []
    passed = reached = 0.0
    for key, weight in samples:
        if (passed + weight / 2) // step > reached:
            reached = (passed + weight / 2) // step
            if stage.cut_before(key) not in cuts[-1:]:
                cuts.append(stage.cut_before(key))
        passed += weight
    return cuts
