"""Sorting a stream of rows by new keys, within the budget: sorted chunks become runs."""

from collections.abc import Callable, Iterator

from wordtally._native.core.columns import Numbers
from wordtally._native.reduce.merge import Merge
from wordtally._native.reduce.rekey import ranked
from wordtally._native.reduce.sort import ascending, descending
from wordtally.batches import Batch, Batches, first_rows, join, take
from wordtally.engine.reducetask import NO_SECTIONS
from wordtally.storage.blobs import Store
from wordtally.storage.runs import Run, write_run

MOST_CHUNK = 96 << 20
ROW_BYTES = 128  # in two copies of the columns, in the sort, and in the order that it gives
STEP = 8192


def _sort_chunks(
    batches: Batches, store: Store, room: int, order: Callable[[list[Batch]], Batches]
) -> list[Run]:
    runs: list[Run] = []
    chunk: list[Batch] = []
    held = 0
    for batch in batches:
        chunk.append(batch)
        held += 2 * batch[0].size() + ROW_BYTES * len(batch[0]) + 1024
        if held > min(room // 2, MOST_CHUNK):
            runs += write_run(store, order(chunk))
            chunk, held = [], 0
    return runs + write_run(store, order(chunk)) if chunk else runs


def _in_order(batch: Batch, order: Numbers) -> Iterator[Batch]:
    return (take(batch, order.slice(at, at + STEP)) for at in range(0, len(order), STEP))


def sort_by_key(batches: Batches, store: Store, room: int) -> list[Run]:
    """Return runs of the rows, in which those with equal keys are summed."""

    def order(chunk: list[Batch]) -> Batches:
        batch = join(chunk)
        chunk.clear()
        return Merge([_in_order(batch, ascending(batch[0]))], len(batch) - 1, unique=False)

    return _sort_chunks(batches, store, room, order)


def sort_by_rank(batches: Batches, store: Store, room: int, top: int | None) -> list[Run]:
    """Return runs with ranked keys, from rows in key order whose last column is their rank.

    Each run keeps only its `top` rows.
    """

    def order(chunk: list[Batch]) -> Batches:
        rows = descending(chunk[0][-1].followed_by([batch[-1] for batch in chunk[1:]]))
        if rows is None:
            return first_rows((batch[:-1] for batch in chunk), top)
        batch = join([batch[:-1] for batch in chunk])
        chunk.clear()
        return first_rows(_in_order(batch, rows), top)

    # The new keys are copies, so the merge's blocks are not held for the sake of a few rows.
    rekeyed = ((ranked(batch[0], batch[-1], NO_SECTIONS), *batch[1:]) for batch in batches)
    return _sort_chunks(rekeyed, store, room, order)
