"""Writing a large file straight to the disk, one buffer while the next is filled.

The file must be synced anyway. Bypassing the page cache saves a copy, and syncing as it grows
leaves little to wait for at the end.
"""

import fcntl
import mmap
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from wordtally.storage.background import Background
from wordtally.storage.files import write_all

BUFFER = 4 << 20


def _aligned_buffer() -> memoryview:
    memory = mmap.mmap(-1, BUFFER, mmap.MAP_PRIVATE)
    with suppress(OSError, AttributeError):
        memory.madvise(mmap.MADV_HUGEPAGE)
    return memoryview(memory)


def _write_directly(data: memoryview, fd: int) -> None:
    """What the system will not take that way is written as usual, which names any real fault."""
    written = 0
    with suppress(OSError, AttributeError):
        fcntl.fcntl(fd, fcntl.F_SETFL, os.O_DIRECT)
        written = os.write(fd, data)
    fcntl.fcntl(fd, fcntl.F_SETFL, 0)
    write_all(fd, data[written:])


def _start(background: Background, call: Callable[[int], object], fd: int) -> None:
    """The call has its own descriptor, since an interrupted job closes ours without waiting."""

    def call_and_close() -> None:
        try:
            call(own)
        finally:
            os.close(own)

    background.wait()
    own = os.dup(fd)
    background.start(call_and_close)


class Spool:
    def __init__(self, fd: int) -> None:
        self.fd, self.writer, self.syncer = fd, Background(1), Background(1)
        self.filling, self.spare, self.filled = _aligned_buffer(), _aligned_buffer(), 0

    def write(self, data: Any) -> None:
        rest = memoryview(data)
        while rest:
            size = min(len(rest), BUFFER - self.filled)
            self.filling[self.filled : self.filled + size] = rest[:size]
            self.filled, rest = self.filled + size, rest[size:]
            if self.filled == BUFFER:
                _start(self.writer, partial(_write_directly, self.filling), self.fd)
                self.filling, self.spare, self.filled = self.spare, self.filling, 0
                if self.syncer.is_idle():
                    _start(self.syncer, os.fsync, self.fd)

    def finish(self) -> None:
        self.writer.wait()
        write_all(self.fd, self.filling[: self.filled])
        os.fsync(self.fd)
        self.syncer.wait()
