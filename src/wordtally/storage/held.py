"""Blobs that belong to a Python object, and that last exactly as long as it does."""

import os
from typing import Any

from wordtally.storage.blobs import Blob, scratch_error
from wordtally.storage.files import unreadable
from wordtally.storage.remote import is_url, local_path, remote
from wordtally.system.files import write_all
from wordtally.system.machine import temporary_folder
from wordtally.system.unnamed import CAN_KEEP_REPLACED, Unnamed, copy_descriptor

SMALL_RESULT = 4 << 20
SMALL_FILE = 256 << 10


class Held:
    """Bytes in memory if they are few, and otherwise in an open file that needs no name."""

    def __init__(self, scratch: str | None = None) -> None:
        self.scratch = scratch
        self.data: list[bytes] = []
        self.file: Unnamed | None = None
        self.size = 0

    @classmethod
    def of_file(cls, location: str) -> "Held":
        """Hold a file's present bytes, even if it is later removed or replaced."""
        held, location = cls(), local_path(location)
        try:
            if is_url(location):
                for chunk in remote(location).chunks():
                    held.write(chunk)
                return held
            with open(location, "rb") as file:
                size = os.fstat(file.fileno()).st_size
                if size > SMALL_FILE and CAN_KEEP_REPLACED:
                    held.file, held.size = Unnamed(copy_descriptor(file.fileno())), size
                    return held
                while chunk := file.read(1 << 20):
                    held.write(chunk)
        except OSError as error:
            raise unreadable(location, error) from None
        return held

    def write(self, data: Any) -> None:
        self.size += len(data)
        if self.size <= SMALL_RESULT:
            self.data.append(bytes(data))
            return
        try:
            if self.file is None:
                self.scratch = self.scratch or temporary_folder()
                self.file = Unnamed.create(self.scratch)
                write_all(self.file.fd, b"".join(self.data))
                self.data = []
            write_all(self.file.fd, data)
        except OSError as error:
            raise scratch_error(str(self.scratch), error) from None

    def blob(self) -> Blob:
        if self.file is None:
            self.data = [b"".join(self.data)]
            return Blob("", self.size, self.data[0])
        return Blob(self.file.share(), self.size)

    def __reduce__(self) -> tuple[Any, ...]:
        with self.blob().open() as reader:
            return _held_from, (list(reader.chunks(0, self.size, 1 << 24)),)


def _held_from(chunks: list[bytes]) -> Held:
    held = Held()
    for chunk in chunks:
        held.write(chunk)
    return held
