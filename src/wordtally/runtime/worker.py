"""A worker process: it serves the driver's requests until the driver goes away."""

import os
import pickle
import signal
import sys
import time
from contextlib import suppress
from typing import Any, NoReturn

from wordtally._native.core.system import die_with_parent
from wordtally.errors import Error, ResourceError
from wordtally.runtime.base import Mapper, MapperFactory, Task
from wordtally.runtime.channel import Channel
from wordtally.runtime.tuning import tune_process
from wordtally.storage.blobs import Store

DONE, FAILED, PROGRESS, DIED = range(4)  # the driver makes up the last


class Host:
    """Its public methods are the requests. A reply is (kind, value, bytes read since the last)."""

    def __init__(self, channel: Channel, store: Store, factory: MapperFactory | None) -> None:
        self.channel, self.store, self.factory = channel, store, factory
        self.mapper: Mapper | None = None
        self.unreported, self.reported_at = 0, time.monotonic()

    def load(self, pickled: bytes) -> None:
        self.factory = pickle.loads(pickled)

    def feed(self, split: Any) -> None:
        assert self.factory is not None
        self.mapper = self.mapper or self.factory(self.store, self._advance, True)
        self.mapper.feed(split)

    def commit(self, last: bool) -> Any:
        assert self.mapper is not None
        commit = self.mapper.commit()
        if last:
            self.mapper = None
        return commit

    def call(self, task: Task[Any]) -> Any:
        self.mapper = None
        return task(self.store)

    def _advance(self, size: int) -> None:
        self.unreported += size
        if time.monotonic() - self.reported_at > 0.2:
            self._reply(PROGRESS, None)

    def _reply(self, kind: int, value: Any) -> None:
        self.channel.send((kind, value, self.unreported))
        self.unreported, self.reported_at = 0, time.monotonic()

    def serve(self) -> None:
        while True:
            request, argument = self.channel.receive()
            try:
                result = getattr(self, request)(argument)
            except (Error, MemoryError, OverflowError) as error:
                self._reply(FAILED, error)
            except Exception:
                import traceback

                self._reply(FAILED, ResourceError(f"a worker failed:\n{traceback.format_exc()}"))
            else:
                self._reply(DONE, result)


def work(channel: Channel, folder: str, parent: int, factory: MapperFactory | None) -> NoReturn:
    status = 1
    try:
        die_with_parent()
        tune_process()
        # Ctrl-C reaches the whole process group. The driver decides what it means.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, (signal.SIGINT, signal.SIGTERM))
        with suppress(OSError, ValueError):
            os.dup2(2, 1)  # what a user's function prints must not land among the results
            if hasattr(sys.stdout, "reconfigure"):
                sys.stdout.reconfigure(line_buffering=True)
        if os.getppid() == parent:
            Host(channel, Store(folder), factory).serve()
    except (EOFError, BrokenPipeError):
        status = 0
    finally:
        os._exit(status)


def main(descriptors: tuple[int, ...], folder: str, parent: int) -> NoReturn:
    for fd in descriptors:
        os.set_inheritable(fd, False)
    work(Channel(*descriptors), folder, parent, None)
