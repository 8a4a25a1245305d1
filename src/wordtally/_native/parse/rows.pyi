from collections.abc import Sequence
from typing import Self, final

from wordtally._native.core.columns import Numbers
from wordtally._native.core.memory import Buffer
from wordtally._native.parse.cells import Lines

@final
class RowParser:
    def __new__(
        cls,
        labels: Sequence[str],
        texts: Sequence[int],
        values: Sequence[int],
        *,
        exact: bool,
        doubts_quotes: bool,
        errors: str,
    ) -> Self: ...
    def parse(
        self, lines: Lines, judge: object
    ) -> tuple[tuple[Buffer, Numbers], list[list[str | None]], list[int]]: ...
