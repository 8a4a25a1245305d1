"""A pool of workers. Whatever a dead worker had not handed over is done again."""

import select
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from wordtally.errors import ResourceError, reason
from wordtally.runtime.base import MapJob, T, Task
from wordtally.runtime.process import Process, can_fork_safely
from wordtally.runtime.worker import FAILED, PROGRESS

MAX_ATTEMPTS = 4
DIED = object()


class Worker:
    def __init__(self, process: Process) -> None:
        self.process = process
        self.requests: list[str] = []  # that it has not yet answered
        self.unsaved: list[Any] = []  # the keys of its splits, or of its task
        self.bytes_read = 0  # in those splits
        self.saved_at = time.monotonic()

    def is_due(self, interval: float) -> bool:
        """Whether it is time to ask for a commit."""
        waited = time.monotonic() - self.saved_at
        return bool(self.unsaved) and "commit" not in self.requests and waited > interval

    def ask(self, request: str, argument: object, bulky: bool = False) -> None:
        self.requests.append(request)
        try:
            self.process.channel.send((request, argument), bulky)
        except BrokenPipeError:
            return  # reading the reply will tell that it is dead


class Pool:
    def __init__(self, folder: str, size: int) -> None:
        self.folder, self.size = folder, size
        self.workers: list[Worker] = []
        self.job: MapJob | None = None
        self.must_fork = False  # the one way to hand over a function that cannot be pickled
        self.losses: Counter[Any] = Counter()
        self.tasks: Sequence[Task[Any]] = ()
        self.waiting: deque[int] = deque()
        self.results: dict[int, Any] = {}

    def _start(self) -> Worker:
        factory = self.job.new_mapper if self.job else None
        fork, pickled = self.must_fork or can_fork_safely(), None
        if factory and not fork:
            import cloudpickle

            try:
                pickled = cloudpickle.dumps(factory)
            except Exception:
                fork = self.must_fork = True
        try:
            self.workers.append(worker := Worker(Process()))
            worker.process.start(self.folder, fork, factory, [w.process for w in self.workers])
        except OSError as error:
            raise ResourceError(f"cannot start a worker: {reason(error)}; lower -j") from None
        if pickled:
            worker.ask("load", pickled)
        return worker

    def _idle(self) -> Worker | None:
        """A worker with nothing to do, which is started now if the pool has room for it."""
        while (idle := next((w for w in self.workers if not w.requests), None)) is None:
            if len(self.workers) == self.size:
                break
            self._start()
        return idle

    def _next_free(self, split: Any) -> Worker | None:
        """A worker where a block can wait, and so be ready while the driver decodes another."""
        if split.block is None or split.block.ends is not None:
            return None
        size = len(split.block.data)
        takers = (w for w in self.workers if w.process.channel.can_share(size))
        return next((w for w in takers if w.requests == ["feed"]), None)

    def _replies(self, wait: bool) -> Iterator[tuple[Worker, str, Any]]:
        """(worker, request, result) for those that have finished, with DIED for the dead."""
        poll = select.poll()
        busy = {w.process.channel.incoming: w for w in self.workers if w.requests}
        for fd in busy:
            poll.register(fd, select.POLLIN)
        for fd, _ in poll.poll(None if wait else 0):
            worker = busy[fd]
            try:
                kind, value, bytes_read = worker.process.channel.receive()
            except EOFError:
                self._bury(worker)
                yield worker, worker.requests[0], DIED
                continue
            if self.job:
                self.job.advance(bytes_read)
                worker.bytes_read += bytes_read
            if kind == FAILED and worker.requests[0] == "load":
                self.must_fork = True
                worker.process.kill()  # and it is replaced, as any dead worker is
            elif kind == FAILED:
                raise value
            elif kind != PROGRESS:
                yield worker, worker.requests.pop(0), value

    def _bury(self, worker: Worker) -> None:
        worker.process.kill()
        cause = worker.process.reap()
        self.workers.remove(worker)
        self.losses.update(worker.unsaved or [None])
        if any(self.losses[key] >= MAX_ATTEMPTS for key in worker.unsaved) or (
            self.losses[None] >= MAX_ATTEMPTS * self.size
        ):
            raise ResourceError(f"workers died {MAX_ATTEMPTS} times on the same work: {cause}")

    def map(self, job: MapJob, splits: Iterator[Any]) -> Iterator[Any]:
        self.close()  # workers get the job as they start
        self.job = job
        upcoming = next(splits, None)
        while True:
            while upcoming is not None and (worker := self._idle() or self._next_free(upcoming)):
                worker.unsaved.append(upcoming.key)
                worker.ask("feed", upcoming, bulky=upcoming.block is not None)
                upcoming = next(splits, None)
            for worker in self.workers:
                if upcoming is None and worker.unsaved and not worker.requests:
                    worker.ask("commit", True)
            if not any(worker.requests for worker in self.workers):
                self.job = None
                return
            for worker, request, result in self._replies(wait=True):
                if result is DIED:
                    job.advance(-worker.bytes_read)
                    later = [] if upcoming is None else [upcoming]
                    splits = chain(job.again(set(worker.unsaved)), later, splits)
                    upcoming = next(splits, None)
                elif request == "commit":
                    worker.unsaved, worker.bytes_read, worker.saved_at = [], 0, time.monotonic()
                    yield result
                elif worker.is_due(job.commit_interval()):
                    worker.ask("commit", False)

    def run(self, tasks: Sequence[Task[T]]) -> Iterator[T]:
        self.tasks, self.waiting, self.results = tasks, deque(range(len(tasks))), {}
        self.losses.clear()
        for index in range(len(tasks)):
            while index not in self.results:
                self._exchange(wait=True)
            yield self.results.pop(index)

    def _hand_out(self) -> None:
        while self.waiting and (worker := self._idle()):
            worker.unsaved = [self.waiting.popleft()]
            worker.ask("call", self.tasks[worker.unsaved[0]])

    def _exchange(self, wait: bool) -> None:
        self._hand_out()
        for worker, _, result in self._replies(wait):
            if result is DIED:
                self.waiting.extendleft(worker.unsaved)
            else:
                self.results[worker.unsaved.pop()] = result
        self._hand_out()

    def keep_busy(self) -> None:
        if self.waiting:
            self._exchange(wait=False)

    def close(self) -> None:
        for worker in self.workers:
            worker.process.kill()
        while self.workers:
            self.workers.pop().process.reap()
