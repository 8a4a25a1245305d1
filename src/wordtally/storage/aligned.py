"""Writing a new file in large pieces, each of which starts at a multiple of its size.

The page cache keeps such a piece as one unit. Writing, reading and removing the file then take
half the time that they do if it is written a block of rows at a time.
"""

from typing import Any

from wordtally.system.files import write_all

PIECE = 512 << 10


class AlignedWriter:
    def __init__(self, fd: int, piece: int = PIECE) -> None:
        self.fd, self.piece, self.filled = fd, memoryview(bytearray(piece)), 0

    def write(self, data: Any) -> None:
        rest = memoryview(data)
        while rest:
            size = min(len(rest), len(self.piece) - self.filled)
            self.piece[self.filled : self.filled + size] = rest[:size]
            self.filled, rest = self.filled + size, rest[size:]
            if self.filled == len(self.piece):
                self.flush()

    def flush(self) -> None:
        filled, self.filled = self.filled, 0
        write_all(self.fd, self.piece[:filled])
