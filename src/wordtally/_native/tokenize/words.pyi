from collections.abc import Callable, Iterable
from typing import Self, final

from wordtally._native.tokenize.segment import Spaces

@final
class Words(Spaces):
    def __new__(
        cls, form: str | None, elide: Callable[[str], Iterable[str]] | None = None
    ) -> Self: ...
