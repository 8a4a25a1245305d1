from collections.abc import Callable, Iterable
from typing import Any, Self, final

from wordtally._native.map.groups import Groups
from wordtally._native.map.postings import Postings

@final
class KeyCounter:
    def __new__(
        cls,
        room: int,
        write: Callable[[str, Iterable[tuple[Any, ...]]], object],
        postings: Postings | None = None,
        groups: Groups | None = None,
        has_singles: bool = False,
    ) -> Self: ...
