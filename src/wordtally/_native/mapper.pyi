from collections.abc import Callable
from typing import Any, final

from _typeshed import ReadableBuffer
from typing_extensions import disjoint_base

from wordtally._native.refine import Refiner
from wordtally._native.stream import Documents, TokenStream

@disjoint_base
class Mapper:
    def __init__(self, refiner: Refiner, stream: TokenStream) -> None: ...
    @property
    def stream(self) -> TokenStream: ...
    @property
    def tokens(self) -> int: ...
    @property
    def spills(self) -> int: ...
    def feed(
        self, data: ReadableBuffer, start: int, end: int, documents: Documents | None = None
    ) -> None: ...
    def is_half_full(self) -> bool: ...
    def flush(self, finished: bool = True) -> None: ...

@disjoint_base
class ChunkMapper(Mapper):
    def __init__(self, refiner: Refiner, stream: TokenStream, blanks: bytes, room: int) -> None: ...

@final
class CountingMapper(ChunkMapper): ...

@final
class OrderedMapper(ChunkMapper): ...

@final
class LineMapper(Mapper):
    def __init__(
        self,
        refiner: Refiner,
        stream: TokenStream,
        function: Callable[[str], Any],
        *,
        pairs: bool,
        keep_blank: bool,
    ) -> None: ...
