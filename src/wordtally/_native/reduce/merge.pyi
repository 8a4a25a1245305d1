from collections.abc import Iterable, Sequence
from typing import Any, Self, final

@final
class Merge:
    def __new__(
        cls,
        streams: Iterable[Iterable[tuple[Any, ...]]],
        width: int,
        unique: bool = True,
        sizes: Sequence[int] | None = None,
    ) -> Self: ...
    def __iter__(self) -> Self: ...
    def __next__(self) -> tuple[Any, ...]: ...
