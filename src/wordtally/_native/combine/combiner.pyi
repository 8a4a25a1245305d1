from typing import Self, final

@final
class Combiner:
    def __new__(cls, padding: int, room: int, per_key: int = 0) -> Self: ...
    @property
    def size(self) -> int: ...
