from typing import Self, final

from typing_extensions import disjoint_base

@disjoint_base
class Grams: ...

@final
class Ngrams(Grams):
    def __new__(cls, shortest: int, longest: int, most_bytes: int) -> Self: ...

@final
class Pairs(Grams):
    def __new__(cls, window: int, most_bytes: int, word: bytes | None = None) -> Self: ...
