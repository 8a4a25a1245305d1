"""Reading ranges of bytes, from a local file, a URL or memory."""

import os
from collections.abc import Iterator
from typing import Any, Self

from wordtally.errors import InputError, reason
from wordtally.storage.remote import is_url, public, remote
from wordtally.system.files import map_range, open_to_read, read_at

PADDING = 64  # the native code works in place on bytes that this many more follow
REMOTE_WINDOW = 2 << 20


class Reader:
    """Bytes in memory. Subclasses read from elsewhere, and raise OSError when they cannot."""

    best_view = 1 << 62  # a larger view would be slower

    def __init__(self, data: Any = b"") -> None:
        self.data = data

    def read(self, offset: int, size: int) -> bytes:
        """Fewer bytes come only at the end."""
        return bytes(memoryview(self.data)[offset : offset + size])

    def view(self, start: int, end: int) -> tuple[Any, int]:
        """A buffer that holds this range and, if it can, padding; and where the range starts."""
        return self.read(start, end - start + PADDING), 0

    def chunks(self, start: int, end: int, size: int) -> Iterator[bytes]:
        while start < end and (chunk := self.read(start, min(size, end - start))):
            yield chunk
            start += len(chunk)

    def close(self) -> None:
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class FileReader(Reader):
    best_view = 256 << 10  # it stays in cache, and the next one reuses its memory

    def __init__(self, path: str) -> None:
        self.fd = open_to_read(path)

    def read(self, offset: int, size: int) -> bytes:
        return read_at(self.fd, offset, size)

    def close(self) -> None:
        fd, self.fd = self.fd, -1
        if fd >= 0:
            os.close(fd)


class MappingReader(FileReader):
    """Maps large ranges. Only workers use it: a mapped file that shrinks kills the process."""

    best_view = Reader.best_view

    def view(self, start: int, end: int) -> tuple[Any, int]:
        if end - start < FileReader.best_view:
            return super().view(start, end)
        try:
            return map_range(self.fd, start, end + PADDING)
        except (ValueError, OSError):  # the file ends too soon, or cannot be mapped
            return super().view(start, end)


class RemoteReader(Reader):
    """Fetches ahead of small reads, but not past `horizon`."""

    def __init__(self, url: str) -> None:
        self.file = remote(url)
        self.data, self.offset, self.horizon = b"", 0, 0

    def read(self, offset: int, size: int) -> bytes:
        if not self.offset <= offset <= offset + size <= self.offset + len(self.data):
            end = max(offset + size, min(offset + REMOTE_WINDOW, self.horizon))
            self.data, self.offset = self.file.read(offset, end), offset
        return super().read(offset - self.offset, size)


def open_reader(location: str, *, mapped: bool = False) -> Reader:
    if is_url(location):
        return RemoteReader(location)
    return MappingReader(location) if mapped else FileReader(location)


class Unreadable(InputError):
    """The system, and not the content, kept a file from being read."""


def unreadable(name: str, error: BaseException) -> InputError:
    return Unreadable(f"{public(name)}: cannot read it: {reason(error)}")
