from collections.abc import Sequence
from typing import Self, final

from wordtally._native.tokenize.segment import Segmenter

class NotText(ValueError): ...
class TooLong(ValueError): ...

def nfc(text: str) -> str: ...

@final
class Refiner:
    def __new__(
        cls,
        segmenter: Segmenter,
        *,
        normalize: bool,
        lower: bool,
        stop_words: Sequence[bytes],
        strict: bool,
        allow_nul: bool,
        longest: int,
    ) -> Self: ...
