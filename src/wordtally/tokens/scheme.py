"""What the engine needs to know of a tokenizer."""

from collections.abc import Callable
from typing import Any, NamedTuple

from wordtally._native.tokenize.scanner import Scanner
from wordtally._native.tokenize.segment import Segmenter

SPACES = b" \t\n\v\f\r\x1c\x1d\x1e\x1f"  # all that str.split() cuts at in ASCII
LINE_ENDS = b"\r\n"
PYTHON_SLOWNESS = 32


class Scheme(NamedTuple):
    """Either `segmenter` cuts each distinct chunk between `blanks`, or `function` each line."""

    blanks: bytes
    segmenter: Segmenter
    function: Callable[[str], Any] | None = None
    slowness: int = 1  # roughly how many times longer than a plain count it takes
    exact: bool = False  # documents must come with their ends, and with no line end added
    whole: bool = False  # no document may be cut; this needs `exact`
    memory: int = 0  # what its libraries and models take in each worker

    def scanner(self) -> Scanner:
        """A new scanner, which finds the chunks and the places where text may be cut."""
        return Scanner(self.blanks)
