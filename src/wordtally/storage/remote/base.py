"""What every remote file offers, and how its failures are retried and reported."""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from wordtally._native.core.tuples import NamedTuple
from wordtally.errors import Error, reason
from wordtally.storage.remote.urls import without_secrets

T = TypeVar("T")
PAUSES = (0.25, 0.5, 1.0, 2.0, 4.0)  # the seconds before each new attempt
LONGEST_PAUSE = 30.0  # a server may ask for a longer pause than ours, up to this
STEP = 4 << 20  # the bytes that one request fetches, when a file is read from end to end


class RemoteError(OSError):
    """Remote storage failed. The message is the cause alone."""


class Missing(RemoteError):
    """There is no such file, folder or bucket."""


class Passing(RemoteError):
    """A failure that may be over when the request is made again."""

    pause = 0.0  # how long the server asked us to wait


class Listed(NamedTuple):
    """What the storage says of a file or a folder."""

    name: str  # relative to the folder that was listed
    is_folder: bool
    size: int | None  # None if it can only be read from its start
    version: str  # changes with the content; empty if the storage gives none
    is_special: bool = False  # a link or a device, whose size is not that of its content


class Remote:
    """A file at a URL."""

    def __init__(self, url: str) -> None:
        self.url = url

    def describe(self) -> Listed:
        """Ask the storage what is at the URL now."""
        raise NotImplementedError

    def read(self, start: int, end: int) -> bytes:
        """Fetch a range. Fewer bytes come only at the end of the file."""
        raise NotImplementedError

    def chunks(self) -> Iterator[bytes]:
        """Fetch the whole file, whether or not its size is known."""
        raise NotImplementedError

    def explained(self, error: Exception) -> RemoteError:
        """Turn whatever a library raised into our own error."""
        if isinstance(error, RemoteError):
            return error
        cause = without_secrets(reason(error), self.url)
        if isinstance(error, FileNotFoundError):
            return Missing(cause)
        is_passing = isinstance(error, ConnectionError | TimeoutError | EOFError)
        return Passing(cause) if is_passing else RemoteError(cause)

    def once(self, action: Callable[[], T]) -> T:
        """Do something that must not be repeated."""
        try:
            return action()
        except (Error, MemoryError):
            raise
        except Exception as error:  # each file system has exceptions of its own
            raise self.explained(error) from None

    def retried(self, action: Callable[[], T]) -> T:
        """Do something, and do it again after a pause while it fails for a passing cause."""
        for pause in PAUSES:
            try:
                return self.once(action)
            except Passing as failure:
                time.sleep(min(max(pause, failure.pause), LONGEST_PAUSE))
        return self.once(action)
