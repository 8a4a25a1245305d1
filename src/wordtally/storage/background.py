"""A slow call, which the driver leaves to a thread while it feeds the workers."""

from collections.abc import Callable
from typing import Any


class Background:
    """Runs one call at a time. Importing concurrent.futures takes a tenth of a small job's time."""

    def __init__(self) -> None:
        self.thread: Any = None
        self.failure: Exception | None = None

    def start(self, call: Callable[[], object]) -> None:
        """Wait for the call before, and begin this one."""
        from threading import Thread

        self.wait()
        thread = Thread(target=self._run, args=[call])
        try:
            thread.start()
        except RuntimeError:  # the system allows no more threads, or Python is shutting down
            call()
        else:
            self.thread = thread

    def _run(self, call: Callable[[], object]) -> None:
        try:
            call()
        except Exception as error:
            self.failure = error

    def is_idle(self) -> bool:
        return self.thread is None or not self.thread.is_alive()

    def wait(self) -> None:
        """Wait for the call, and raise what it or any before it has raised."""
        if self.thread is not None:
            self.thread.join()
        if self.failure:
            raise self.failure
