"""Messages between the driver and a worker: pickles on pipes, and text in shared memory.

    | size of the pickle | size of the text | offset of the slot | pickle | text |

The text is in the slot, and not in the message, whenever it fits there.
"""

import io
import pickle
import struct
from typing import Any

from wordtally._native.core.memory import Buffer
from wordtally.system.links import SHARED_SIZE, Link

HEADER = struct.Struct("<QQQ")
SLOT = SHARED_SIZE // 2  # one is filled while the other is read
LARGE = 32 << 10


class _Pickler(pickle.Pickler):
    """Sets one large buffer aside."""

    text: Any = b""

    def persistent_id(self, value: Any) -> int | None:
        if type(value) in (Buffer, bytes) and not self.text and len(value) >= LARGE:
            self.text = value
            return len(value)
        return None


class _Unpickler(pickle.Unpickler):
    text: memoryview

    def persistent_load(self, size: int) -> memoryview:
        return self.text[:size]


class Channel:
    def __init__(self, link: Link) -> None:
        self.link, self.slot = link, 0

    def can_share(self, size: int) -> bool:
        return size <= len(self.link.shared) // 2

    def send(self, message: object, bulky: bool = False) -> None:
        """Send a message. A `bulky` one holds text, which the receiver may use until it replies."""
        text = b""
        if bulky:
            pickler = _Pickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
            pickler.dump(message)
            data, text = file.getvalue(), pickler.text
            if text and self.can_share(len(text)):
                self.slot = SLOT - self.slot
                self.link.shared[self.slot : self.slot + len(text)], text = text, b""
        else:
            data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        self.link.write(HEADER.pack(len(data), len(text), self.slot) + data)
        self.link.write(text)

    def receive(self) -> Any:
        """Return the next message. Raises EOFError if the other end has gone."""
        link = self.link
        size, piped, slot = HEADER.unpack(link.read(HEADER.size))
        unpickler = _Unpickler(io.BytesIO(link.read(size)))
        unpickler.text = memoryview(link.read(piped)) if piped else link.shared[slot:]
        return unpickler.load()
