"""The runtime on this machine: small work in this process, and the rest in a pool of workers."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from wordtally.runtime.base import MapJob, T, Task
from wordtally.storage.blobs import Store

if TYPE_CHECKING:
    from wordtally.runtime.pool import Pool


class LocalRuntime:
    def __init__(self, store: Store, workers: int) -> None:
        self.store, self.workers = store, workers
        self.pool: Pool | None = None

    def _pool(self) -> "Pool":
        if self.pool is None:
            from wordtally.runtime.pool import Pool

            self.pool = Pool(self.store.folder(), self.workers)
        return self.pool

    def map(self, job: MapJob) -> Iterator[Any]:
        splits = job.splits()
        head = list(islice(splits, 3))
        is_small = job.is_small(head)
        # The list is emptied as it is used, so that its frames are not kept for the whole job.
        splits = chain((head.pop(0) for _ in range(len(head))), splits)
        if is_small:
            return self._map_here(job, splits)
        if not self._pool().crew.take_job(job.new_mapper):
            self._pool().crew.forget_job()
            return self._map_here(job, splits)
        return self._pool().map(job, splits)

    def _map_here(self, job: MapJob, splits: Iterator[Any]) -> Iterator[Any]:
        mapper = job.new_mapper(self.store, job.advance, False)
        for split in splits:
            mapper.feed(split)
        yield mapper.commit()

    def run(self, tasks: Sequence[Task[T]], small: bool) -> Iterator[T]:
        if small:
            return (task(self.store) for task in tasks)
        return self._pool().run(tasks)

    def has_workers(self) -> bool:
        return self.pool is not None

    def keep_busy(self) -> None:
        if self.pool is not None:
            self.pool.keep_busy()

    def close(self) -> None:
        if self.pool is not None:
            self.pool.close()
