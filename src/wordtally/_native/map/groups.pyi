from collections.abc import Iterable, Iterator
from typing import Any, final

@final
class Groups:
    def named(self, batches: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]: ...
