from collections.abc import Iterable, Sequence
from typing import Self, final

from wordtally._native.core.columns import Text

def record_names(
    prefix: bytes, stretch: int | None, places: Iterable[int], ids: Sequence[str | None] | None
) -> Text: ...

@final
class Numbering:
    def __new__(cls, before: dict[int, int]) -> Self: ...
    def __call__(self, names: Text) -> Text: ...
