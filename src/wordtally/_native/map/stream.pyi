from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self, final

from wordtally._native.core.columns import Numbers, Text
from wordtally._native.map.postings import Postings

@final
class TokenStream:
    def __new__(
        cls,
        room: int,
        write: Callable[[str, Iterable[tuple[Any, ...]]], object] | None,
        ngram: tuple[int, int] = ...,
        postings: Postings | None = None,
    ) -> Self: ...
    @property
    def tokens(self) -> int: ...
    @property
    def spills(self) -> int: ...
    def start_piece(
        self, document: int, name: bytes, cut: bool, context: Sequence[bytes], group: bytes = ...
    ) -> None: ...
    def waiting(self) -> list[bytes]: ...
    def flush(self, finished: bool = True) -> None: ...

class Boundaries:
    def __new__(
        cls, ends: Numbers, first: int, names: Text | None = None, groups: Text | None = None
    ) -> Self: ...

Documents = Boundaries
