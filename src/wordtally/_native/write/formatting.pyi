from collections.abc import Sequence
from typing import Any, Self, final

from wordtally._native.core.columns import Text
from wordtally._native.core.memory import Buffer

@final
class LineFormatter:
    def __new__(cls, leads: Sequence[bytes], styles: Sequence[str]) -> Self: ...
    def format(self, batch: tuple[Any, ...]) -> Buffer: ...

def numbered(prefix: bytes, first: int, rows: int) -> Text: ...
