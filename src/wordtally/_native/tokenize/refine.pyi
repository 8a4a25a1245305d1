from collections.abc import Sequence
from typing import Self, final

from wordtally._native.tokenize.casing import Casing
from wordtally._native.tokenize.last_step import LastStep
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
        form: str | None,
        casing: Casing | None = None,
        stop_words: Sequence[bytes] = (),
        last_step: LastStep | None = None,
        keep_places: bool = False,
        mark_punctuation: bool = False,
        defers: bool = False,
        strict: bool = False,
        allow_nul: bool = True,
        longest: int = ...,
        longest_changed: int = ...,
    ) -> Self: ...
    def tokens(self, text: str) -> list[str]: ...
