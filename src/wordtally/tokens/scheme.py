"""What the engine needs to know of a tokenizer."""

from collections.abc import Callable
from typing import Any

from wordtally._native.core.tuples import NamedTuple
from wordtally._native.map.mapper import ChunkMapper, Mapper
from wordtally._native.map.stream import TokenStream
from wordtally._native.tokenize.refine import Refiner
from wordtally._native.tokenize.scanner import Scanner
from wordtally._native.tokenize.segment import Segmenter

SPACES = b" \t\n\v\f\r\x1c\x1d\x1e\x1f"  # all that str.split() cuts at in ASCII
LINE_ENDS = b"\r\n"
PYTHON_SLOWNESS = 32


class Cuts(NamedTuple):
    """Where text may be cut into chunks that lose no byte. A document's end is always a cut."""

    rules: tuple[tuple[bytes, bytes], ...] = ()  # between a byte of one set and one of the other
    at_stops: bool = False  # also before the commas and full stops of Chinese and Japanese


class Scheme(NamedTuple):
    """Either `segmenter` cuts each distinct chunk, or `function` each line or document."""

    blanks: bytes  # chunks lie between these, unless there are `cuts`
    segmenter: Segmenter
    function: Callable[[str], Any] | None = None
    slowness: int = 1  # roughly how many times longer than a plain count it takes
    exact: bool = False  # documents must come with their ends, and with no line end added
    whole: bool = False  # no document may be cut; this needs `exact`
    memory: int = 0  # what its libraries and models take in each worker
    copies: int = 16  # the memory that it takes for each byte of one chunk, or whole document
    cuts: Cuts | None = None  # these need `exact`
    pairs: bool = False  # the function gives (key, count) pairs
    keep_blank: bool = False  # the function's blank tokens count too
    can_wait: bool = False  # if order does not matter, chunks are merged before they are encoded

    def scanner(self) -> Scanner:
        """A new scanner, which finds the chunks and the places where text may be cut."""
        return Scanner(self.blanks) if self.cuts is None else Scanner(b"", *self.cuts)

    def mapper(
        self, kind: type[ChunkMapper], refiner: Refiner, stream: TokenStream, room: int
    ) -> Mapper:
        """A new mapper of that kind, with `room` for its chunks; or one that calls the function."""
        if self.function is None:
            return kind(refiner, stream, self.scanner(), room)
        from wordtally._native.map.function_mapper import FunctionMapper

        return FunctionMapper(
            refiner,
            stream,
            self.function,
            pairs=self.pairs,
            keep_blank=self.keep_blank,
            whole=self.whole,
        )
