"""Slow calls, which the driver leaves to a few threads while it feeds the workers."""

from collections import deque
from collections.abc import Callable
from typing import Any


class Background:
    """Not concurrent.futures, whose import takes a tenth of a small job's time."""

    def __init__(self, threads: int) -> None:
        self.threads, self.running = threads, deque[Any]()
        self.failure: Exception | None = None

    def start(self, call: Callable[[], object]) -> None:
        from threading import Thread

        self.wait(leaving=self.threads - 1)
        thread = Thread(target=self._run, args=[call])
        try:
            thread.start()
        except RuntimeError:  # the system allows no more threads, or Python is shutting down
            call()
        else:
            self.running.append(thread)

    def _run(self, call: Callable[[], object]) -> None:
        try:
            call()
        except Exception as error:
            self.failure = error

    def is_idle(self) -> bool:
        return not any(thread.is_alive() for thread in self.running)

    def wait(self, leaving: int = 0) -> None:
        """Raises what any call has raised."""
        while len(self.running) > leaving:
            self.running[0].join()
            self.running.popleft()
        if self.failure:
            raise self.failure
