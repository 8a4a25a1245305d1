from collections.abc import Iterable, Sequence
from typing import Self, final

from _typeshed import ReadableBuffer

from wordtally._native.core.columns import Numbers
from wordtally._native.core.memory import Buffer
from wordtally._native.parse.cells import Dialect

@final
class RowParser:
    def __new__(
        cls,
        dialect: Dialect,
        labels: Sequence[str],
        texts: Iterable[int],
        values: Iterable[int],
        *,
        exact: bool,
        doubts_quotes: bool,
        errors: str,
    ) -> Self: ...
    def parse(
        self, data: ReadableBuffer, start: int, end: int, judge: object
    ) -> tuple[tuple[Buffer, Numbers], list[list[str | None]], list[int]]: ...
