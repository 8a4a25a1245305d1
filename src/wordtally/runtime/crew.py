"""The worker processes of a pool: which are idle, and what the busy ones reply."""

import select
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from wordtally.errors import ResourceError, reason
from wordtally.runtime.base import MapperFactory
from wordtally.runtime.process import Process, can_fork_safely
from wordtally.runtime.worker import DIED, DONE, FAILED


class Worker:
    def __init__(self, process: Process) -> None:
        self.process, self.fd = process, process.channel.incoming
        self.requests: list[str] = []  # that it has not yet answered
        self.unsaved: list[Any] = []  # the keys of its splits, or of its task
        self.bytes_read = 0  # in those splits
        self.saved_at = time.monotonic()

    def is_due(self, interval: float) -> bool:
        """Whether it is time to ask for a commit."""
        waited = time.monotonic() - self.saved_at
        return bool(self.unsaved) and "commit" not in self.requests and waited > interval


class Crew:
    def __init__(self, folder: str, size: int) -> None:
        self.folder, self.size = folder, size
        self.factory: MapperFactory | None = None  # for the workers that start from now on
        self.must_fork = False  # the one way to hand over a function that cannot be pickled
        self.workers: dict[int, Worker] = {}  # by the descriptor of their replies
        self.idle: dict[Worker, None] = {}  # an ordered set
        self.busy = select.poll()

    def _start(self) -> None:
        fork, pickled = self.must_fork or can_fork_safely(), None
        if self.factory and not fork:
            import cloudpickle

            try:
                pickled = cloudpickle.dumps(self.factory)
            except Exception:
                fork = self.must_fork = True
        try:
            worker = Worker(Process())
            self.workers[worker.fd], self.idle[worker] = worker, None
            everyone = (other.process for other in self.workers.values())
            worker.process.start(self.folder, fork, self.factory, everyone)
        except OSError as error:
            raise ResourceError(f"cannot start a worker: {reason(error)}; lower -j") from None
        if pickled:
            self.ask(worker, "load", pickled)

    def free_worker(self) -> Worker | None:
        """An idle worker, which is started now if there is room for it."""
        while not self.idle and len(self.workers) < self.size:
            self._start()
        return next(iter(self.idle), None)

    def ask(self, worker: Worker, request: str, argument: object, bulky: bool = False) -> None:
        self.idle.pop(worker, None)
        self.busy.register(worker.fd, select.POLLIN)
        worker.requests.append(request)
        with suppress(BrokenPipeError):  # reading the reply will tell that it is dead
            worker.process.channel.send((request, argument), bulky)

    def replies(self, wait: bool) -> Iterator[tuple[Worker, str, tuple[int, Any, int]]]:
        """(worker, request, reply). For a worker that has died, the reply says how."""
        for fd, _ in self.busy.poll(None if wait else 0):
            worker = self.workers[fd]
            request = worker.requests[0]
            try:
                reply = worker.process.channel.receive()
            except EOFError:
                reply = DIED, self._bury(worker), 0
            if reply[0] == FAILED and request == "load":
                self.must_fork = True
                reply = DIED, self._bury(worker), 0
            elif reply[0] == DONE:
                del worker.requests[0]
                if not worker.requests:
                    self.busy.unregister(fd)
                    self.idle[worker] = None
            yield worker, request, reply

    def _bury(self, worker: Worker) -> str:
        worker.process.kill()
        self.busy.unregister(worker.fd)
        return self.workers.pop(worker.fd).process.reap()

    def dismiss(self) -> None:
        for worker in self.workers.values():
            worker.process.kill()
        while self.workers:
            self.workers.popitem()[1].process.reap()
        self.idle, self.busy = {}, select.poll()
