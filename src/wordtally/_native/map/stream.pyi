from collections.abc import Collection, Sequence
from typing import Self, final

from wordtally._native.core.columns import Numbers, Text
from wordtally._native.map.counter import KeyCounter
from wordtally._native.map.grams import Grams

@final
class TokenStream:
    def __new__(
        cls,
        counter: KeyCounter | None = None,
        grams: Grams | None = None,
        *,
        breaks: Collection[str] = ...,
        drops: bool = False,
        keeps_gaps: bool = False,
    ) -> Self: ...
    @property
    def tokens(self) -> int: ...
    @property
    def running(self) -> int: ...
    @property
    def spills(self) -> int: ...
    def start_piece(
        self, document: int, name: bytes, cut: bool, context: Sequence[bytes], group: bytes = ...
    ) -> None: ...
    def settle(self) -> int: ...
    def waiting(self) -> list[bytes]: ...
    def context(
        self, tokens: list[bytes], reach: int, most_bytes: int
    ) -> tuple[tuple[bytes, ...], bool]: ...
    def flush(self, finished: bool = True) -> None: ...

@final
class Boundaries:
    def __new__(
        cls, ends: Numbers, first: int, names: Text | None = None, groups: Text | None = None
    ) -> Self: ...
