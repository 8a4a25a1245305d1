from collections.abc import Callable, Iterable
from typing import Self, final

from typing_extensions import disjoint_base

@disjoint_base
class Segmenter:
    @property
    def keeps_ascii(self) -> bool: ...

class Spaces(Segmenter): ...

@final
class Runs(Segmenter):
    def __new__(cls, member: Callable[[str], object], least: int) -> Self: ...

@final
class Matches(Segmenter):
    def __new__(
        cls,
        find: Callable[[str], Iterable[str]],
        locate: Callable[[str], Iterable[tuple[int, int]]],
    ) -> Self: ...

@final
class JavaBoundaries(Segmenter): ...
