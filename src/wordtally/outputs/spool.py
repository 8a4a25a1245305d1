"""Writing and syncing a large file on other threads, so that the driver can feed the workers.

The file must be synced anyway, and syncing it as it grows leaves little to wait for at the end.
"""

import os
from contextlib import suppress
from functools import partial
from typing import Any

from wordtally.storage.aligned import AlignedWriter
from wordtally.storage.background import Background

BATCH = 4 << 20  # bytes; one batch is written while the next is gathered


class Spool:
    def __init__(self, fd: int) -> None:
        self.fd, self.writer, self.syncer = fd, Background(), Background()
        self.file = AlignedWriter(fd, BATCH // 8)
        self.chunks: list[bytes] = []
        self.size = 0

    def write(self, data: Any) -> None:
        self.chunks.append(bytes(data))
        self.size += len(self.chunks[-1])
        if self.size >= BATCH:
            self.writer.start(partial(self._write, self.chunks))
            self.chunks, self.size = [], 0
            if self.syncer.is_idle():
                self.syncer.start(partial(os.fsync, self.fd))

    def _write(self, chunks: list[bytes]) -> None:
        while chunks:
            self.file.write(chunks.pop(0))

    def finish(self) -> None:
        """Return once every byte is on the disk."""
        self.writer.wait()
        self._write(self.chunks)
        self.file.flush()
        os.fsync(self.fd)
        self.syncer.wait()

    def close(self) -> None:
        """Return once no thread uses the descriptor."""
        for background in (self.writer, self.syncer):
            with suppress(OSError):
                background.wait()
