"""Blocks: stretches of text that hold whole tokens or whole lines, and their limits."""

from collections import Counter
from typing import Any, NamedTuple

from wordtally._native.core.columns import Numbers, Text
from wordtally.inputs.sources import Source
from wordtally.options import Options

LINE_ENDS = b"\r\n"
MARK = b"\xef\xbb\xbf"
MAX_TOKEN = 16 << 20
MAX_RECORD = 1 << 30
TOKEN_COPIES = 16  # of a token's size, in memory on its way through refining and n-grams
RECORD_COPIES = 8  # of a record's size, in memory while it is parsed
STEP = 2 << 20
RECORD_STEP = 256 << 10  # smaller, since each record costs memory however short it is


class Reading(NamedTuple):
    """How a job reads its sources."""

    options: Options
    kind: str  # text, jsonl, csv, parquet or texts
    blanks: bytes  # where text may be cut
    spare: int  # memory for a decoder's window, a record or a row group
    longest: int = MAX_TOKEN  # token
    step: int = STEP  # the usual size of a block of a file

    @property
    def whole_files(self) -> bool:
        """Whether each file is one document."""
        return self.kind == "text" and self.options.documents == "files"

    @property
    def limit(self) -> int:
        """The most bytes between two cuts."""
        if self.kind != "text":
            return min(MAX_RECORD, self.spare // RECORD_COPIES)
        if self.whole_files or self.blanks != LINE_ENDS:
            return self.longest
        return min(MAX_RECORD, max(self.spare // 3, self.longest))


class Block(NamedTuple):
    source: Source
    data: Any
    start: int
    end: int
    offset: int = 0  # of `start` in the source's text; for Parquet or strings, the rows before it
    last: bool = False  # it ends its source
    line: int | None = None  # how many lines come before it, if that is known
    record: int = 0  # how many records come before it, if documents need names
    context: tuple[bytes, ...] = ()  # the tokens before it that n-grams need
    ends: Numbers | None = None  # where its documents end, once they are known
    names: Text | None = None
    header: Any = None  # of the table whose rows it holds


class Notes:
    """What reading found, for the summary."""

    def __init__(self) -> None:
        self.counters: Counter[str] = Counter()
        self.left_out: list[str] = []  # the first few
        self.fields: set[str] = set()  # of records that lack the field

    def leave_out(self, counter: str, what: str) -> None:
        self.counters[counter] += 1
        if len(self.left_out) < 3:
            self.left_out.append(what)

    def update(self, other: "Notes") -> None:
        self.counters.update(other.counters)
        self.left_out = sorted(self.left_out + other.left_out)[:3]
        if len(self.fields) < 50:
            self.fields |= other.fields
