"""Adapters between readers of ranges, iterators of chunks, and files."""

import io
from collections.abc import Callable, Generator, Iterator
from typing import Any

from wordtally.storage.files import Reader

Chunks = Generator[bytes, None, None]


class Window(Reader):
    """A range of another reader's bytes, with offsets that start at 0."""

    def __init__(self, reader: Reader, start: int, size: int) -> None:
        self.reader, self.start, self.size = reader, start, size
        self.best_view = reader.best_view

    def read(self, offset: int, size: int) -> bytes:
        size = min(size, self.size - offset)
        return self.reader.read(self.start + offset, size) if size > 0 else b""

    def view(self, start: int, end: int) -> tuple[Any, int]:
        return self.reader.view(self.start + start, self.start + min(end, self.size))


class Forward(Reader):
    """Ranges of a stream. A range before the last one makes the stream begin again."""

    best_view = 1 << 20

    def __init__(self, begin: Callable[[], Chunks]) -> None:
        self.begin = begin
        self.stream: Chunks | None = None
        self.chunk, self.start = b"", 0  # the latest chunk, and its offset

    def read(self, offset: int, size: int) -> bytes:
        at = offset - self.start
        if at >= 0 and at + size <= len(self.chunk):
            return self.chunk[at : at + size]
        return b"".join(self.chunks(offset, offset + size, size))

    def part(self, offset: int, size: int) -> bytes | memoryview:
        """Return the bytes that `read` would, without copying them if that can be helped."""
        at = offset - self.start
        if at >= 0 and at + size <= len(self.chunk):
            return memoryview(self.chunk)[at : at + size]
        return self.read(offset, size)

    def finish(self) -> None:
        """Read on to the end, where a stream checks what it has given."""
        for _ in self.stream or ():
            pass

    def chunks(self, start: int, end: int, size: int) -> Iterator[bytes]:
        while start < end:
            if self.stream is None or start < self.start:
                self.close()
                self.stream = self.begin()
            while start >= self.start + len(self.chunk):
                if (following := next(self.stream, None)) is None:
                    return
                self.chunk, self.start = following, self.start + len(self.chunk)
            at = start - self.start
            part = self.chunk[at : at + min(size, end - start)]
            start += len(part)
            yield part

    def close(self) -> None:
        if self.stream is not None:
            self.stream.close()
        self.stream, self.chunk, self.start = None, b"", 0


class ReaderFile(io.RawIOBase):
    """The first `size` bytes of a reader, as a seekable file."""

    def __init__(self, reader: Reader, size: int) -> None:
        self.reader, self.size, self.position = reader, size, 0
        self.failure: OSError | None = None  # kept, since a library may take it for damage

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self.position, self.size)[whence]
        if position < 0:
            raise OSError("it is too short")
        self.position = position
        return position

    def read(self, size: int = -1) -> bytes:
        left = max(self.size - self.position, 0)
        size = left if size < 0 else min(size, left)
        try:
            data = self.reader.read(self.position, size) if size else b""
        except OSError as error:
            self.failure = error
            raise
        self.position += len(data)
        return data

    def readall(self) -> bytes:
        return self.read()

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer).cast("B")
        data = self.read(len(view))
        view[: len(data)] = data
        return len(data)
