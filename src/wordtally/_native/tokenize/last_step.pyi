from collections.abc import Callable
from typing import Self, final

@final
class LastStep:
    def __new__(
        cls,
        root_of: Callable[[str], str] | None,
        is_kept: Callable[[str], object] | None,
        room: int,
    ) -> Self: ...
