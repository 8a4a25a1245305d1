"""A pool of workers. Whatever a dead worker had not handed over is done again."""

import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from wordtally.errors import ResourceError
from wordtally.runtime.base import MapJob, T, Task
from wordtally.runtime.crew import Crew, Worker
from wordtally.runtime.worker import DIED, FAILED, PROGRESS

MAX_ATTEMPTS = 4


class Pool:
    def __init__(self, folder: str, size: int) -> None:
        self.crew = Crew(folder, size)
        self.job: MapJob | None = None
        self.losses: Counter[Any] = Counter()
        self.tasks: Sequence[Task[Any]] = ()
        self.waiting: deque[int] = deque()
        self.results: dict[int, Any] = {}

    def _outcomes(self, wait: bool) -> Iterator[tuple[Worker, str | None, Any]]:
        """Yield (worker, request, result) for each request that is done, or None for a death."""
        for worker, request, (kind, value, bytes_read) in self.crew.replies(wait):
            if self.job:
                self.job.advance(bytes_read)
                worker.bytes_read += bytes_read
            if kind == FAILED:
                raise value
            if kind == DIED:
                self._note_loss(worker, cause=value)
                yield worker, None, None
            elif kind != PROGRESS:
                yield worker, request, value

    def _note_loss(self, worker: Worker, cause: str) -> None:
        self.losses.update(worker.unsaved or [None])
        if any(self.losses[key] >= MAX_ATTEMPTS for key in worker.unsaved) or (
            self.losses[None] >= MAX_ATTEMPTS * self.crew.size
        ):
            raise ResourceError(f"workers died {MAX_ATTEMPTS} times on the same work: {cause}")

    def _taker(self, split: Any) -> Worker | None:
        """Return a worker for the split, if one can take it now.

        A frame may wait at a busy worker, and so be ready while the driver decodes another.
        """
        worker, frame = self.crew.free_worker(), split.frame
        if worker or frame is None or not frame.is_light:
            return worker
        feeding = (w for w in self.crew.workers.values() if w.requests == ["feed"])
        return next((w for w in feeding if w.channel.can_share(len(frame.data))), None)

    def map(self, job: MapJob, splits: Iterator[Any]) -> Iterator[Any]:
        """Yield the commits of the job, whose factory the crew has taken."""
        crew, self.job = self.crew, job
        upcoming = next(splits, None)
        while True:
            while upcoming is not None and (worker := self._taker(upcoming)):
                worker.unsaved.append(upcoming.key)
                crew.ask(worker, "feed", upcoming, bulky=upcoming.frame is not None)
                upcoming = next(splits, None)
            for worker in [w for w in crew.idle if w.unsaved] if upcoming is None else ():
                crew.ask(worker, "commit", True)
            if len(crew.idle) == len(crew.workers):
                self.job = None
                crew.forget_job()
                return
            for worker, request, result in self._outcomes(wait=True):
                if request is None:
                    job.advance(-worker.bytes_read)
                    later = [] if upcoming is None else [upcoming]
                    splits = chain(job.again(set(worker.unsaved)), later, splits)
                    upcoming = next(splits, None)
                elif request == "commit":
                    worker.unsaved, worker.bytes_read, worker.saved_at = [], 0, time.monotonic()
                    yield result
                elif worker.is_due(job.commit_interval()):
                    crew.ask(worker, "commit", False)

    def run(self, tasks: Sequence[Task[T]]) -> Iterator[T]:
        self.tasks, self.waiting, self.results = tasks, deque(range(len(tasks))), {}
        self.losses.clear()
        self.crew.renew()
        for index in range(len(tasks)):
            while index not in self.results:
                self._exchange(wait=True)
            yield self.results.pop(index)

    def _hand_out(self) -> None:
        while self.waiting and (worker := self.crew.free_worker()):
            worker.unsaved = [self.waiting.popleft()]
            self.crew.ask(worker, "call", self.tasks[worker.unsaved[0]])

    def _exchange(self, wait: bool) -> None:
        self._hand_out()
        for worker, request, result in self._outcomes(wait):
            if request is None:
                self.waiting.extendleft(worker.unsaved)
            elif request == "call":
                self.results[worker.unsaved.pop()] = result
        self._hand_out()

    def keep_busy(self) -> None:
        if self.waiting:
            self._exchange(wait=False)

    def close(self) -> None:
        self.crew.dismiss()
