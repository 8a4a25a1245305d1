"""A file object for the libraries that write Parquet and zip files."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class Sink(io.RawIOBase):
    """Passes what it is given to a function. It cannot seek, so a pipe gets the same bytes."""

    def __init__(self, write: Callable[[Any], object]) -> None:
        self.forward: Callable[[Any], object] | None = write

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self.forward:
            self.forward(data)
        return len(data)

    @contextmanager
    def cut_off_on_error(self) -> Iterator[None]:
        """Drop what is written after an error, since a footer would make a part look whole."""
        try:
            yield
        except BaseException:
            self.forward = None
            raise
