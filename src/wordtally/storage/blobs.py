"""Blobs: bytes that one task writes once, and that later tasks read."""

import os
from contextlib import suppress
from typing import Any, Self
from weakref import WeakKeyDictionary

from wordtally._native.core.tuples import NamedTuple
from wordtally.errors import ResourceError, reason
from wordtally.storage.aligned import AlignedWriter
from wordtally.storage.files import Reader, open_reader
from wordtally.storage.remote import is_url, public, stored, upload
from wordtally.system.files import open_to_write

MARKER = "job"  # in a job's scratch folder for as long as the job wants it
READERS: WeakKeyDictionary[Reader, str] = WeakKeyDictionary()  # of blobs, with their locations


class Blob(NamedTuple):
    location: str
    size: int
    data: bytes | None = None  # the bytes themselves, if they never reached a file

    def open(self) -> Reader:
        if self.data is not None:
            return Reader(self.data)
        READERS[reader := open_reader(self.location)] = self.location
        return reader


def close_readers(folder: str) -> None:
    """Close what a failed job still reads, which its traceback would keep open and on the disk."""
    for reference in READERS.keyrefs():
        if (reader := reference()) and READERS[reader].startswith(f"{folder}/"):
            reader.close()


class Store:
    """A job's scratch folder, as its tasks see it."""

    allowance = 0  # how many more bytes of blobs may stay in memory

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def folder(self) -> str:
        return self._folder

    def is_open(self) -> bool:
        marker = f"{self.folder()}/{MARKER}"
        return stored(marker).exists() if is_url(marker) else os.path.exists(marker)

    def remove(self, blob: Blob) -> None:
        """Free a blob of this store early. The folder's removal takes what this leaves."""
        if blob.data is not None:
            return
        if self._folder and blob.location.startswith(self._folder) and not is_url(self._folder):
            with suppress(OSError):
                os.unlink(blob.location)


def scratch_error(folder: str, error: BaseException) -> ResourceError:
    return ResourceError(
        f"cannot write to the scratch folder {public(folder)}: {reason(error)};"
        " name another with --scratch"
    )


class BlobWriter:
    """Each blob has a new name, so that a task can safely run twice."""

    def __init__(self, store: Store) -> None:
        self.store, self.size, self.location = store, 0, ""
        self.held: list[bytes] = []
        self.file: AlignedWriter | None = None
        self.remote: Any = None

    def write(self, data: Any) -> None:
        self.size += len(data)
        if not self.location and len(data) <= self.store.allowance:
            self.store.allowance -= len(data)
            self.held.append(bytes(data))
            return
        try:
            if not self.location:
                self._create()
            for part in (*self.held, data):
                (self.file or self.remote).write(part)
        except OSError as error:
            raise self._failure(error) from None
        self.held = []

    def _create(self) -> None:
        self.location = f"{self.store.folder()}/{os.urandom(10).hex()}"
        if is_url(self.location):
            self.remote = upload(self.location, is_scratch=True)
        else:
            self.file = AlignedWriter(open_to_write(self.location, os.O_CREAT | os.O_EXCL))

    def _failure(self, error: OSError) -> ResourceError:
        return scratch_error(self.store.folder().rpartition("/")[0], error)

    def finish(self) -> Blob:
        if not self.location:
            return Blob("", self.size, b"".join(self.held))
        try:
            if self.file is not None:
                self.file.flush()
            if self.remote is not None:
                self.remote.commit()
                self.remote = None
                # An object store has no folder whose removal would have stopped a late task.
                if not self.store.is_open():
                    stored(self.location).remove()
            self.__exit__()
        except OSError as error:
            raise self._failure(error) from None
        return Blob(self.location, self.size)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        file, remote, self.file, self.remote = self.file, self.remote, None, None
        if file is not None:
            os.close(file.fd)
        if remote is not None:
            remote.discard()
