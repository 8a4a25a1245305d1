"""The runtime on a Dask cluster. Dask schedules and retries; runs pass through scratch."""

import io
import logging
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from queue import Empty, Queue
from typing import Any

import cloudpickle

from wordtally.errors import Error, ResourceError, UsageError, import_extra, reason
from wordtally.runtime.base import MapJob, T, Task, unexpected
from wordtally.storage.blobs import Blob, BlobWriter, Store
from wordtally.system.unnamed import is_unnamed
from wordtally.version import VERSION

distributed: Any = import_extra("distributed", "dask")

CONNECT_SECONDS = 5
WORKER_WAIT_SECONDS = 10
REPLACEMENT_WAIT_SECONDS = 120  # when the last worker is lost during a job
SCALING_WAIT_SECONDS = 3600  # for an adaptive cluster, whose first worker may be in a queue
MOST_EXPECTED_WORKERS = 64  # of an adaptive cluster with no maximum
MAX_TASK_BYTES = 8 << 30  # of files for one map task, which is what a lost worker costs
MAX_SHIPPED_BYTES = 8 << 20  # of text that the driver sends with one


@contextmanager
def _explained() -> Iterator[None]:
    """Let only errors of one line leave a task. A sys.exit() there would also end its worker."""
    try:
        yield
    except (Error, MemoryError, OverflowError):
        raise
    except (Exception, SystemExit) as error:
        raise unexpected(error) from None


@_explained()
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


@_explained()
def _call(task: bytes, store: Store) -> Any:
    return pickle.loads(task)(store)


class _TaskPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles tasks. A tally that only this process holds is first copied to scratch."""

    def __init__(self, store: Store) -> None:
        self.file = io.BytesIO()
        super().__init__(self.file)
        self.store, self.copies = store, dict[Blob, Blob]()

    def reducer_override(self, value: Any) -> Any:
        if type(value) is not Blob or not is_unnamed(value.location):
            return super().reducer_override(value)
        if value not in self.copies:
            with value.open() as reader, BlobWriter(self.store) as copy:
                for chunk in reader.chunks(0, value.size, 4 << 20):
                    copy.write(chunk)
                self.copies[value] = copy.finish()
        return Blob, tuple(self.copies[value])

    def pickled(self, task: Task[Any]) -> bytes:
        self.file.seek(0)
        self.file.truncate()
        self.clear_memo()
        self.dump(task)
        return self.file.getvalue()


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
        self.anchor: Any = None  # a task that makes an adaptive cluster start, and keep, a worker
        if not self.owned and not isinstance(scheduler, distributed.Client):
            raise UsageError("scheduler must be an address or a Dask Client")
        self.client = self._connect(scheduler) if self.owned else scheduler
        self.scaling = getattr(self.client.cluster, "_adaptive", None)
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
        is_scaling = self.scaling is not None and self.scaling.periodic_callback is not None
        try:
            self.client.wait_for_workers(1, timeout=SCALING_WAIT_SECONDS if is_scaling else seconds)
        except TimeoutError:
            raise ResourceError(
                "the scheduler has no workers; start some with dask worker"
            ) from None

    def _survey(self) -> tuple[int, int | None]:
        """Return how many tasks can run at once, and the memory that the poorest of them has."""
        self.anchor = self.client.submit(int, pure=False)
        self._wait_for_a_worker(WORKER_WAIT_SECONDS)
        workers = self.client.scheduler_info(n_workers=-1)["workers"].values()
        # Dask starts to spill and pause a worker from 60% of its limit.
        spare = [
            int(0.6 * w["memory_limit"] - w["metrics"]["memory"]) // w["nthreads"]
            for w in workers
            if w["memory_limit"]
        ]
        slots = sum(worker["nthreads"] for worker in workers)
        if self.scaling is not None and workers:  # it grows only if there are tasks to grow for
            expected = min(self.scaling.maximum, MOST_EXPECTED_WORKERS)
            slots = max(slots, int(slots // len(workers) * expected))
        return max(1, slots), min(spare, default=None)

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
            shipped += split.size if split.frame else 0
            read += 0 if split.frame else split.size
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
            store = self._shared()
            pickler = _TaskPickler(store)
            for future in [self._submit(_call, pickler.pickled(task), store) for task in tasks]:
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
            self.anchor = None
            if self.owned:
                self.owned = False
                self.client.close(timeout=1)
