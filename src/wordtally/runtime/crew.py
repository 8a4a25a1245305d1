"""The worker processes of a pool: which are idle, and what the busy ones reply."""

import pickle
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from wordtally.errors import ResourceError, reason
from wordtally.runtime.base import MapperFactory
from wordtally.runtime.channel import Channel
from wordtally.runtime.worker import DIED, DONE, FAILED, serve
from wordtally.system import unnamed
from wordtally.system.processes import CAN_FORK, Process, Watcher, should_fork


class Worker:
    def __init__(self, process: Process) -> None:
        self.process, self.channel = process, Channel(process.link)
        self.requests: list[str] = []  # that it has not yet answered
        self.unsaved: list[Any] = []  # the keys of its splits, or of its task
        self.bytes_read = 0  # in those splits
        self.saved_at = time.monotonic()
        self.files = set(unnamed.shared())  # that it inherits

    def is_due(self, interval: float) -> bool:
        """Return whether it is time to ask for a commit."""
        waited = time.monotonic() - self.saved_at
        return bool(self.unsaved) and "commit" not in self.requests and waited > interval


class Crew:
    def __init__(self, folder: str, size: int) -> None:
        self.folder, self.size = folder, size
        self.workers: dict[Process, Worker] = {}
        self.idle: dict[Worker, None] = {}  # an ordered set
        self.busy = Watcher()
        self.forget_job()

    def forget_job(self) -> None:
        """Start any further workers without a mapper."""
        self.factory: MapperFactory | None = None
        self.pickled = pickle.dumps(None)  # the factory, for fresh interpreters
        self.forks_only = False

    def take_job(self, factory: MapperFactory) -> bool:
        """Replace the workers by ones that have this factory. Return whether any can have it.

        A function that cannot be pickled, or not be loaded again, reaches only a fork.
        """
        self.dismiss()
        self.factory, self.forks_only = factory, should_fork()
        if not self.forks_only:
            self.forks_only = not self._can_send(factory)
        return CAN_FORK or not self.forks_only

    def _can_send(self, factory: MapperFactory) -> bool:
        import cloudpickle

        try:
            self.pickled = cloudpickle.dumps(factory)
        except Exception:
            return False
        # No split may go to a worker that fails to load: a stream could not be read again.
        for _ in range(min(self.size, 2)):
            self._start()
        while not self.idle and self.workers:
            if any(reply[0] == FAILED for _, _, reply in self.replies(wait=True)):
                self.dismiss()
                return False
        return True

    def _start(self) -> None:
        forks = self.forks_only or (self.factory is None and should_fork())
        try:
            worker = Worker(process := Process())
            self.workers[process], self.idle[worker] = worker, None
            if forks:
                process.fork(partial(serve, folder=self.folder, factory=self.factory), self.workers)
            else:
                process.spawn(serve)
        except OSError as error:
            raise ResourceError(f"cannot start a worker: {reason(error)}; lower -j") from None
        if not forks:
            self.ask(worker, "load", (self.folder, self.pickled))
            if self.factory is None:  # this load cannot fail, so a task may queue behind it
                self.idle[worker] = None

    def renew(self) -> None:
        """Dismiss workers that are too old to have inherited a file which a task may name."""
        if any(not worker.files.issuperset(unnamed.shared()) for worker in self.workers.values()):
            self.dismiss()

    def free_worker(self) -> Worker | None:
        """Return an idle worker, which is started now if there is room for it."""
        while not self.idle and len(self.workers) < self.size:
            self._start()
        return next(iter(self.idle), None)

    def ask(self, worker: Worker, request: str, argument: object, bulky: bool = False) -> None:
        self.idle.pop(worker, None)
        self.busy.watch(worker.process)
        worker.requests.append(request)
        with suppress(BrokenPipeError):  # reading the reply will tell that it is dead
            worker.channel.send((request, argument), bulky)

    def replies(self, wait: bool) -> Iterator[tuple[Worker, str, tuple[int, Any, int]]]:
        """Yield (worker, request, reply). For a worker that has died, the reply says how."""
        for process in self.busy.ready(wait):
            worker = self.workers[process]
            request = worker.requests[0]
            try:
                reply = worker.channel.receive()
            except EOFError:
                reply = DIED, self._bury(process), 0
            if reply[0] == DONE:
                del worker.requests[0]
                if not worker.requests:
                    self.busy.forget(process)
                    self.idle[worker] = None
            yield worker, request, reply

    def _bury(self, process: Process) -> str:
        process.kill()
        self.busy.forget(process)
        del self.workers[process]
        return process.reap()

    def dismiss(self) -> None:
        for process in self.workers:
            process.kill()
        while self.workers:
            self.workers.popitem()[0].reap()
        self.idle, self.busy = {}, Watcher()
