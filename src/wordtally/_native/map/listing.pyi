from collections.abc import Iterator
from typing import Self, final

from wordtally._native.core.columns import Text
from wordtally._native.map.stream import TokenStream

@final
class Listing:
    def __new__(cls, ngram: tuple[int, int] | None = None) -> Self: ...
    @property
    def lengths(self) -> set[int]: ...
    @property
    def barren(self) -> list[int]: ...
    def phrases(self, stream: TokenStream) -> Iterator[Text]: ...
