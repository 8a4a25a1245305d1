"""A worker process: it serves the driver's requests until the driver goes away."""

import pickle
import time
from typing import Any

from wordtally.errors import Error
from wordtally.runtime.base import Mapper, MapperFactory, Task, unexpected
from wordtally.runtime.channel import Channel
from wordtally.runtime.tuning import tune_process
from wordtally.storage.blobs import Store
from wordtally.system.links import Link

DONE, FAILED, PROGRESS, DIED = range(4)  # kinds of reply; the driver makes up the last
REPORT_SECONDS = 0.2


class Host:
    """Its public methods are the requests. A reply is (kind, value, bytes read since the last)."""

    def __init__(self, channel: Channel, folder: str, factory: MapperFactory | None) -> None:
        self.channel, self.store, self.factory = channel, Store(folder), factory
        self.mapper: Mapper | None = None
        self.unreported, self.reported_at = 0, time.monotonic()

    def load(self, job: tuple[str, bytes]) -> None:
        """Take the scratch folder and the pickled factory, which a fork has from the start."""
        self.store, self.factory = Store(job[0]), pickle.loads(job[1])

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
        if time.monotonic() - self.reported_at > REPORT_SECONDS:
            self._reply(PROGRESS, None)

    def _reply(self, kind: int, value: Any) -> None:
        self.channel.send((kind, value, self.unreported))
        self.unreported, self.reported_at = 0, time.monotonic()

    def serve(self) -> None:
        while True:
            try:
                request, argument = self.channel.receive()
                self._reply(DONE, getattr(self, request)(argument))
            except (Error, MemoryError, OverflowError) as error:
                self._reply(FAILED, error)
            except BaseException as error:  # if the driver has gone, this reply ends the worker
                self._reply(FAILED, unexpected(error))


def serve(link: Link, folder: str = "", factory: MapperFactory | None = None) -> None:
    tune_process()
    Host(Channel(link), folder, factory).serve()
