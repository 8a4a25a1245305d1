"""Messages between the driver and a worker. Large buffers cross without being pickled."""

import io
import os
import pickle
import struct
from typing import Any

from wordtally._native.memory import Buffer
from wordtally.storage.files import write_all

HEADER = struct.Struct("<QQ")  # the size of the pickle, and the number of buffers after it
LARGE = 32 << 10


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.buffers: list[Any] = []

    def persistent_id(self, value: object) -> int | None:
        if type(value) is Buffer or (type(value) is bytes and len(value) >= LARGE):
            self.buffers.append(value)
            return len(self.buffers) - 1
        return None


class Channel:
    def __init__(self, incoming: int, outgoing: int) -> None:
        self.incoming, self.outgoing = incoming, outgoing

    def send(self, message: object, bulky: bool = False) -> None:
        """`bulky` is for a small message around large buffers."""
        buffers: list[Any] = []
        if bulky:
            pickler = _Pickler(file := io.BytesIO())
            pickler.dump(message)
            data, buffers = file.getvalue(), pickler.buffers
        else:
            data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        sizes = struct.pack(f"<{len(buffers)}Q", *map(len, buffers))
        for part in (HEADER.pack(len(data), len(buffers)) + sizes + data, *buffers):
            write_all(self.outgoing, part)

    def _read(self, size: int) -> bytes:
        """Raises EOFError if the other end has gone."""
        parts = []
        while size:
            parts.append(os.read(self.incoming, size))
            if not parts[-1]:
                raise EOFError
            size -= len(parts[-1])
        return b"".join(parts)

    def receive(self) -> Any:
        size, count = HEADER.unpack(self._read(HEADER.size))
        sizes = struct.unpack(f"<{count}Q", self._read(8 * count))
        unpickler = pickle.Unpickler(io.BytesIO(self._read(size)))
        unpickler.persistent_load = [self._read(size) for size in sizes].__getitem__  # type: ignore[method-assign,assignment]
        return unpickler.load()

    def close(self) -> None:
        os.close(self.incoming)
        os.close(self.outgoing)
