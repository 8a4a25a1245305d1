from collections.abc import Callable
from typing import Self, final

@final
class Memo:
    def __new__(cls, function: Callable[[str], str | None], room: int) -> Self: ...
