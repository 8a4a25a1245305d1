from collections.abc import Collection
from typing import Self, final

from wordtally._native.core.columns import Text
from wordtally._native.map.grams import Grams

@final
class Phrases(Grams):
    def __new__(cls, count: int, lengths: Collection[int]) -> Self: ...
    def add(self, phrases: Text) -> None: ...
