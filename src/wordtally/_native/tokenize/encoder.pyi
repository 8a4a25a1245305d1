from collections.abc import Callable
from typing import Self, final

from wordtally._native.core.columns import Numbers, Text
from wordtally._native.tokenize.segment import Segmenter

@final
class Encoder(Segmenter):
    def __new__(cls, encode: Callable[[str], list[int]], name_of: Callable[[int], str]) -> Self: ...

@final
class IdCounter:
    def __new__(
        cls, encode: Callable[[str], list[int]], separator: str, separator_id: int
    ) -> Self: ...
    def add(self, chunks: Text, counts: Numbers) -> None: ...
    def counts(self) -> dict[int, int]: ...
