"""Messages between the driver and a worker: pickles on pipes, and text in shared memory."""

import io
import mmap
import os
import pickle
import struct
from contextlib import suppress
from typing import Any

from wordtally._native.core.memory import Buffer
from wordtally.storage.files import write_all

HEADER = struct.Struct("<QQQ")  # sizes of the pickle and of text after it; the slot's offset
SLOT = 2 << 20  # shared memory has two, so that one is filled while the other is read
LARGE = 32 << 10


class _Pickler(pickle.Pickler):
    """Sets one large buffer aside."""

    text: Any = b""

    def persistent_id(self, value: Any) -> int | None:
        if type(value) in (Buffer, bytes) and not self.text and len(value) >= LARGE:
            self.text = value
            return len(value)
        return None


class Channel:
    def __init__(self, incoming: int, outgoing: int, memory: int = -1) -> None:
        self.incoming, self.outgoing = incoming, outgoing
        self.shared = memoryview(mmap.mmap(memory, 2 * SLOT) if memory >= 0 else b"")
        self.slot = 0

    def can_share(self, size: int) -> bool:
        return size <= len(self.shared) // 2

    def send(self, message: object, bulky: bool = False) -> None:
        """A `bulky` message holds text, which the receiver may use only until it replies."""
        text = b""
        if bulky:
            pickler = _Pickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
            pickler.dump(message)
            data, text = file.getvalue(), pickler.text
            if text and self.can_share(len(text)):
                self.slot = SLOT - self.slot
                self.shared[self.slot : self.slot + len(text)], text = text, b""
        else:
            data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        write_all(self.outgoing, HEADER.pack(len(data), len(text), self.slot) + data)
        write_all(self.outgoing, text)

    def _read(self, size: int) -> bytearray:
        """Raises EOFError if the other end has gone."""
        data = bytearray(size)
        left = memoryview(data)
        while left:
            if not (taken := os.readv(self.incoming, [left])):
                raise EOFError
            left = left[taken:]
        return data

    def receive(self) -> Any:
        size, piped, slot = HEADER.unpack(self._read(HEADER.size))
        unpickler: Any = _Unpickler(io.BytesIO(self._read(size)))
        unpickler.text = memoryview(self._read(piped)) if piped else self.shared[slot:]
        return unpickler.load()

    def close(self) -> None:
        os.close(self.incoming)
        os.close(self.outgoing)
        self.shared.release()


class _Unpickler(pickle.Unpickler):
    text: memoryview

    def persistent_load(self, size: int) -> memoryview:
        return self.text[:size]


def shared_memory() -> list[int]:
    """The descriptor for both ends of a channel, where the system has such a thing."""
    with suppress(AttributeError, OSError):
        fd = os.memfd_create("wordtally")
        try:
            os.ftruncate(fd, 2 * SLOT)
            return [fd]
        except OSError:
            os.close(fd)
    return []
