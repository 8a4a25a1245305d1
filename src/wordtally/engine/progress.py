"""Telling how far a job has come."""

import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

FIRST_BAR_SECONDS = 1.0
REPORT_SECONDS = 0.1


class Progress(NamedTuple):
    """What a `progress=` function is given."""

    stage: str  # "map" or "reduce"
    done: int  # bytes
    total: int | None  # unknown for a stream
    seconds: float  # since the stage began


class Bar:
    """Appears, and imports tqdm, only once the job has proved to be long."""

    def __init__(self) -> None:
        self.started = time.monotonic()
        self.bar: Any = None

    def __call__(self, progress: Progress) -> None:
        if self.bar is None and time.monotonic() - self.started >= FIRST_BAR_SECONDS:
            from threading import RLock

            from tqdm import tqdm

            # Its defaults would start a thread and a process-wide semaphore.
            quiet: Any = type("Bar", (tqdm,), {"monitor_interval": 0, "_lock": RLock()})
            self.bar = quiet(
                desc=progress.stage, total=progress.total, initial=progress.done,
                unit="B", unit_scale=True, leave=False, dynamic_ncols=True, file=sys.stderr,
            )  # fmt: skip
        elif self.bar is not None:
            self.bar.update(progress.done - self.bar.n)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
            self.bar = None


class Meter:
    def __init__(self, report: bool | Callable[[Progress], object]) -> None:
        self.bar = Bar() if report is True else None
        self.report = report if callable(report) else self.bar
        self.stage, self.done = "", 0
        self.total: int | None = None
        self.started = self.reported = 0.0

    def start(self, stage: str, total: int | None) -> None:
        self.stage, self.done, self.total = stage, 0, total
        self.started = self.reported = time.monotonic()

    def advance(self, size: int) -> None:
        self.done += size
        if self.report and time.monotonic() - self.reported >= REPORT_SECONDS:
            self._report()

    def _report(self) -> None:
        self.reported = time.monotonic()
        if self.report:
            self.report(Progress(self.stage, self.done, self.total, self.reported - self.started))

    def finish(self) -> None:
        self.done = self.total or self.done
        self._report()
        self.close()

    def close(self) -> None:
        if self.bar:
            self.bar.close()
