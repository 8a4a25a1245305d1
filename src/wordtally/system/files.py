"""Reading and writing open files, pipes and consoles by their descriptors."""

import errno
import mmap
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from wordtally.system import LINUX, unnamed

FAULT_AROUND = 64 << 10  # what Linux maps of a cached file when one byte is touched
PIPE_SIZE = 1 << 20
BINARY = getattr(os, "O_BINARY", 0)  # without it, Windows translates line ends

if sys.platform == "win32":
    from wordtally.system import win32

    def open_to_read(path: str) -> int:
        return win32.open_shared(path)

    def _read_once(fd: int, size: int, offset: int) -> bytes:
        os.lseek(fd, offset, os.SEEK_SET)
        return os.read(fd, size)

else:

    def open_to_read(path: str) -> int:
        """Open a file for read_at() and map_range(). Only one thread may use the descriptor."""
        if path.startswith(unnamed.PREFIX):
            return unnamed.reopen(path)
        return os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # it may have been replaced by a FIFO

    _read_once = os.pread


def open_to_write(path: str, flags: int, mode: int = 0o600) -> int:
    """Open a file to write bytes to, with further flags such as os.O_CREAT."""
    return os.open(path, os.O_WRONLY | BINARY | flags, mode)


def read_at(fd: int, offset: int, size: int) -> bytes:
    """Return these bytes of a file. There are fewer only at its end."""
    data = _read_once(fd, size, offset)
    while 0 < len(data) < size and (more := _read_once(fd, size - len(data), offset + len(data))):
        data += more
    return data


def map_range(fd: int, start: int, end: int) -> tuple[mmap.mmap, int]:
    """Map a range for reading, with its pages present. Return the map, and where the range starts.

    Raises ValueError or OSError if the file ends too soon, or cannot be mapped.
    """
    first = start - start % mmap.ALLOCATIONGRANULARITY
    mapped = mmap.mmap(fd, end - first, access=mmap.ACCESS_READ, offset=first)
    mapped[::FAULT_AROUND]  # faster than MAP_POPULATE
    return mapped, start - first


def map_file(fd: int) -> mmap.mmap:
    """Map a whole file for reading. The map outlives the descriptor."""
    return mmap.mmap(fd, 0, access=mmap.ACCESS_READ)


def write_all(fd: int, data: Any) -> None:
    """Write every byte. Raises BrokenPipeError if a pipe has lost its reader."""
    view = memoryview(data)
    while view:
        try:
            view = view[os.write(fd, view) :]
        except BlockingIOError:
            import select

            select.select([], [fd], [])
        except OSError as error:
            if sys.platform == "win32" and error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
            raise


def stream_chunks(file: Any, size: int) -> Iterator[bytes]:
    """Yield the bytes of an open pipe, device or other stream, up to `size` at a time."""
    if sys.platform == "linux" and LINUX:
        import fcntl

        with suppress(OSError, AttributeError):
            fcntl.fcntl(file.fileno(), fcntl.F_SETPIPE_SZ, PIPE_SIZE)
    while (chunk := file.read(size)) != b"":
        if chunk is None:  # another program has made the pipe non-blocking
            import select

            select.select([file], [], [])
        else:
            yield chunk


def sync_folder(folder: str) -> None:
    """Make the names in a folder survive a power cut, where the file system can."""
    with suppress(OSError):
        fd = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(fd)
        finally:
            os.close(fd)
