from _typeshed import ReadableBuffer
from typing_extensions import disjoint_base

from wordtally._native.map.stream import Boundaries, TokenStream
from wordtally._native.tokenize.refine import Refiner
from wordtally._native.tokenize.scanner import Scanner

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
        self, data: ReadableBuffer, start: int, end: int, boundaries: Boundaries | None = None
    ) -> None: ...
    def is_half_full(self) -> bool: ...
    def flush(self, finished: bool = True) -> None: ...

@disjoint_base
class ChunkMapper(Mapper):
    def __init__(
        self, refiner: Refiner, stream: TokenStream, scanner: Scanner, room: int
    ) -> None: ...
