"""What --resume keeps: a log of finished work, valid only for one exact job."""

import hashlib
import os
import pickle
import struct
from collections.abc import Iterator
from typing import Any

from isal.isal_zlib import crc32

from wordtally.storage.blobs import MARKER, Blob, scratch_error
from wordtally.system.files import write_all

FRAME = struct.Struct("<II")  # the size of a record, and its checksum
NAME = "journal"


def digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


def _blobs(value: Any) -> Iterator[Blob]:
    if isinstance(value, Blob):
        yield value
    elif isinstance(value, tuple | list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _blobs(item)


def _is_intact(blob: Blob) -> bool:
    if blob.data is not None:
        return True
    return os.path.isfile(blob.location) and os.path.getsize(blob.location) == blob.size


class Journal:
    """The folder is private to the user, so its pickles are the user's own."""

    def __init__(self, folder: str, fingerprint: str) -> None:
        self.folder, self.path = folder, f"{folder}/{NAME}"
        self.records: dict[str, Any] = {}
        try:
            length = self._read(fingerprint)
            kept = {os.path.basename(blob.location) for blob in _blobs(self.records)}
            for name in set(os.listdir(folder)) - kept - {MARKER, NAME}:
                os.unlink(f"{folder}/{name}")
            with open(self.path, "ab") as file:
                file.truncate(length)
        except OSError as error:
            raise scratch_error(folder, error) from None
        if not length:
            self.add("job", fingerprint)

    def _read(self, fingerprint: str) -> int:
        """Load the records, and return the length of the sound part of the file."""
        if not os.path.exists(self.path):
            return 0
        length = 0
        with open(self.path, "rb") as file:
            while len(frame := file.read(FRAME.size)) == FRAME.size:
                size, checksum = FRAME.unpack(frame)
                if not size or crc32(record := file.read(size)) != checksum:
                    break
                key, value = pickle.loads(record)
                if not length and value != fingerprint:
                    break
                self.records[key], length = value, file.tell()
        if all(map(_is_intact, _blobs(self.records))):
            return length
        self.records = {}
        return 0

    def add(self, key: str, value: Any) -> None:
        record = pickle.dumps((key, value))
        try:
            with open(self.path, "ab", buffering=0) as file:
                write_all(file.fileno(), FRAME.pack(len(record), crc32(record)) + record)
        except OSError as error:
            raise scratch_error(self.folder, error) from None
        self.records[key] = value
