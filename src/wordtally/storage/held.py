"""Blobs that belong to a Python object, and that last exactly as long as it does."""

import os
import weakref
from typing import Any

from wordtally.storage.blobs import Blob, scratch_error
from wordtally.storage.files import is_url, open_file, unreadable, write_all
from wordtally.storage.scratch import default_parent

SMALL_RESULT = 4 << 20
SMALL_FILE = 256 << 10
SHAREABLE = os.path.isdir("/proc/self/fd")  # other processes can open our open files


class Held:
    """Bytes in memory if they are few, and otherwise in an open file that needs no name."""

    def __init__(self, scratch: str | None = None) -> None:
        self.scratch = scratch
        self.data: list[bytes] = []
        self.fd, self.size = -1, 0

    @classmethod
    def of_file(cls, location: str) -> "Held":
        """A file's present bytes, even if it is later removed or replaced."""
        held = cls()
        try:
            with open_file(location) as file:
                size = 0 if is_url(location) else os.fstat(file.fileno()).st_size
                if size > SMALL_FILE:
                    held._keep(file.fileno())
                    held.size = size
                while size <= SMALL_FILE and (chunk := file.read(1 << 20)):
                    held.write(chunk)
        except OSError as error:
            raise unreadable(location, error) from None
        return held

    def _keep(self, fd: int) -> None:
        self.fd = os.dup(fd)
        weakref.finalize(self, os.close, self.fd)

    def write(self, data: Any) -> None:
        self.size += len(data)
        if self.size <= SMALL_RESULT:
            self.data.append(bytes(data))
            return
        try:
            if self.fd < 0:
                import tempfile

                self.scratch = self.scratch or default_parent()
                with tempfile.TemporaryFile(dir=self.scratch) as file:
                    self._keep(file.fileno())
                write_all(self.fd, b"".join(self.data))
                self.data = []
            write_all(self.fd, data)
        except OSError as error:
            raise scratch_error(str(self.scratch), error) from None

    def blob(self) -> Blob:
        if self.fd < 0:
            self.data = [b"".join(self.data)]
            return Blob("", self.size, self.data[0])
        folder = f"/proc/{os.getpid()}/fd" if SHAREABLE else "/dev/fd"
        return Blob(f"{folder}/{self.fd}", self.size)

    def __reduce__(self) -> tuple[Any, ...]:
        with self.blob().open() as reader:
            return _held_from, (list(reader.chunks(0, self.size, 1 << 24)),)


def _held_from(chunks: list[bytes]) -> Held:
    held = Held()
    for chunk in chunks:
        held.write(chunk)
    return held
