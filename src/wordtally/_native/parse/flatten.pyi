from typing import final

from _typeshed import ReadableBuffer

class Misplaced(ValueError): ...

@final
class Flattener:
    @property
    def is_between_values(self) -> bool: ...
    def feed(self, chunk: ReadableBuffer) -> bytes: ...
