"""The runtime on a Dask cluster. Dask schedules and retries; runs pass through scratch."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from queue import Empty, Queue
from typing import Any

from wordtally.errors import ResourceError, UsageError, import_extra, reason
from wordtally.runtime.base import MapJob, T, Task
from wordtally.storage.blobs import Store
from wordtally.version import VERSION

distributed: Any = import_extra("distributed", "dask")

CONNECT_SECONDS = 5
WORKER_WAIT_SECONDS = 10
REPLACEMENT_WAIT_SECONDS = 120  # when the last worker is lost during a job
MAX_TASK_BYTES = 8 << 30  # of files for one map task, which is what a lost worker costs
MAX_SHIPPED_BYTES = 8 << 20  # of text that the driver sends with one


def _map_task(factory: "_Opaque", store: Store, splits: "_Opaque") -> tuple[Any, int]:
    read: list[int] = []
    mapper = factory.value(store, read.append, True)
    for split in splits.value:
        if not store.is_open():
            raise ResourceError("the job has ended")
        mapper.feed(split)
    return mapper.commit(), sum(read)


class _Opaque:
    """Keeps Dask from searching a value for tasks of its own."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _call(task: _Opaque, store: Store) -> Any:
    return task.value(store)


def _probe() -> Callable[[str], str]:
    """A nested function travels by value, and so can run where wordtally is missing."""

    def probe(folder: str) -> str:
        try:
            import wordtally
        except ImportError:
            return "has no wordtally; install it there"
        if wordtally.__version__ != wanted:
            return f"has wordtally {wordtally.__version__}, not version {wanted}"
        from wordtally.storage.blobs import Store

        try:
            visible = Store(folder).is_open()
        except Exception as error:
            return f"cannot reach the scratch folder {folder}: {error}; check --scratch"
        return "" if visible else f"cannot see {folder}; --scratch must be shared, or a URL"

    wanted = VERSION
    return probe


class Cluster:
    def __init__(self, scheduler: Any, store: Store) -> None:
        self.store, self.owned = store, isinstance(scheduler, str)
        self.futures: set[Any] = set()
        if not self.owned and not isinstance(scheduler, distributed.Client):
            raise UsageError("scheduler must be an address or a Dask Client")
        self.client = self._connect(scheduler) if self.owned else scheduler
        try:
            with self._failures():
                self.slots, self.slot_memory = self._survey()
        except BaseException:
            self.close()
            raise

    @staticmethod
    def _connect(address: str) -> Any:
        logger = logging.getLogger("distributed")
        level = logger.level
        logger.setLevel(logging.CRITICAL)
        try:
            return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            raise ResourceError(f"cannot reach the scheduler {address}: {reason(error)}") from None
        finally:
            logger.setLevel(level)

    def _wait_for_a_worker(self, seconds: int) -> None:
        try:
            self.client.wait_for_workers(1, timeout=seconds)
        except TimeoutError:
            raise ResourceError(
                "the scheduler has no workers; start some with dask worker"
            ) from None

    def _survey(self) -> tuple[int, int | None]:
        """How many tasks can run at once, and the memory that the poorest of them has."""
        self._wait_for_a_worker(WORKER_WAIT_SECONDS)
        workers = self.client.scheduler_info(n_workers=-1)["workers"].values()
        # Dask starts to spill and pause a worker from 60% of its limit.
        spare = [
            int(0.6 * w["memory_limit"] - w["metrics"]["memory"]) // w["nthreads"]
            for w in workers
            if w["memory_limit"]
        ]
        return max(1, sum(worker["nthreads"] for worker in workers)), min(spare, default=None)

    def _shared(self) -> Store:
        return Store(self.store.folder())

    def check_workers(self) -> None:
        with self._failures():
            faults = self.client.run(_probe(), self.store.folder(), on_error="return")
        for address, fault in sorted(faults.items()):
            if fault and isinstance(fault, str):
                raise ResourceError(f"the worker {address} {fault}")

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker:
            raise ResourceError("workers died several times on the same work") from None
        except (OSError, CancelledError, ImportError) as error:
            raise ResourceError(f"the cluster failed: {reason(error)}") from None

    def _submit(self, function: Any, *arguments: Any) -> Any:
        future = self.client.submit(function, *arguments, pure=False)
        self.futures.add(future)
        return future

    def _patiently(self, wait: Callable[..., T]) -> T:
        """Wait for as long as the cluster has workers. Dask alone would wait for ever."""
        while True:
            with suppress(TimeoutError, Empty):
                return wait(timeout=WORKER_WAIT_SECONDS)
            self._wait_for_a_worker(REPLACEMENT_WAIT_SECONDS)

    def _result(self, future: Any) -> Any:
        self._patiently(future.exception)
        self.futures.remove(future)
        return future.result()

    def _groups(self, job: MapJob) -> Iterator[list[Any]]:
        """A task keeps one table for all its splits, so fewer and larger tasks combine more."""
        waves = -(-job.size // (self.slots * MAX_TASK_BYTES)) or 1
        target = job.size / (waves * self.slots)
        group: list[Any] = []
        read = shipped = 0.0
        for split in job.splits():
            group.append(split)
            shipped += split.size if split.block else 0
            read += 0 if split.block else split.size
            if shipped >= MAX_SHIPPED_BYTES or read >= target > 0:
                yield group
                group, shipped, read = [], 0, read % target if target else 0
        if group:
            yield group

    def map(self, job: MapJob) -> Iterator[Any]:
        finished: Queue[Any] = Queue()
        factory, groups = _Opaque(job.new_mapper), self._groups(job)
        with self._failures():
            while True:
                while len(self.futures) < 2 * self.slots and (group := next(groups, None)):
                    future = self._submit(_map_task, factory, self._shared(), _Opaque(group))
                    future.add_done_callback(finished.put)
                if not self.futures:
                    return
                commit, read = self._result(self._patiently(finished.get))
                job.advance(read)
                yield commit

    def run(self, tasks: Sequence[Task[T]], small: bool) -> Iterator[T]:
        with self._failures():
            for future in [self._submit(_call, _Opaque(task), self._shared()) for task in tasks]:
                yield self._result(future)

    def has_workers(self) -> bool:
        return True

    def keep_busy(self) -> None:
        """Dask already has every task."""

    def close(self) -> None:
        with suppress(Exception):
            if self.futures:
                self.client.cancel(list(self.futures))
            self.futures.clear()
            if self.owned:
                self.owned = False
                self.client.close(timeout=1)
