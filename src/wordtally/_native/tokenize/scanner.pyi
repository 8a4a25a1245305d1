from collections.abc import Iterable
from typing import Self, final

from _typeshed import ReadableBuffer

@final
class Scanner:
    def __new__(
        cls,
        blanks: bytes,
        rules: Iterable[tuple[bytes, bytes]] | None = None,
        at_stops: bool = False,
    ) -> Self: ...
    @property
    def lossless(self) -> bool: ...
    def next_cut(self, data: ReadableBuffer, start: int, end: int) -> int: ...
    def last_cut(self, data: ReadableBuffer, start: int, end: int) -> int: ...
    def count(self, data: ReadableBuffer, start: int, end: int) -> int: ...
