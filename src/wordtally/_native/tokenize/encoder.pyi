from collections.abc import Callable
from typing import Self, final

from wordtally._native.tokenize.segment import Segmenter

@final
class Encoder(Segmenter):
    def __new__(
        cls,
        encode: Callable[[str], list[int]],
        name_of: Callable[[int], str],
        separator: str,
        separator_id: int,
    ) -> Self: ...
