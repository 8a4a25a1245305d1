"""Blocks: stretches of text that hold whole tokens or whole lines, and their limits."""

from collections import Counter
from typing import Any, NamedTuple

from wordtally._native.columns import Numbers, Text
from wordtally.errors import InputError
from wordtally.inputs.sources import Source
from wordtally.options import Options

LINE_ENDS = b"\r\n"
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


def too_long(source: Source, limit: int, blanks: bytes) -> InputError:
    unit = "line" if blanks == LINE_ENDS else "token"
    message = (
        f"{source.label or 'the texts'}: a {unit} is longer than the limit of {limit >> 20} MiB"
    )
    fixed = limit in (MAX_TOKEN, MAX_RECORD)
    return InputError(message if fixed else f"{message}; more --memory, or a lower -j, raises it")


def invalid_text(block: Block, nul_is_text: bool) -> InputError:
    """Say where a block, which the mapper refused, stops being text."""
    data = bytes(memoryview(block.data)[block.start : block.end])
    try:
        data.decode()
        at = len(data)
    except UnicodeDecodeError as error:
        at = error.start
    nul = -1 if nul_is_text else data.find(0, 0, at)
    if block.ends is not None:
        record = block.record + 1 + sum(end <= at for end in block.ends.tolist())
        return InputError(
            f"{block.source.label}: invalid UTF-8 in record {record}; use --errors replace"
        )
    return not_text(block.source, data, block.offset, at if nul < 0 else nul)


def not_text(source: Source, data: bytes, offset: int, at: int) -> InputError:
    if offset == 0 and data.startswith((b"\xff\xfe", b"\xfe\xff")):
        width = 32 if data.startswith(b"\xff\xfe\0\0") else 16
        return InputError(
            f"{source.label}: the mark at offset 0 says UTF-{width}; use --encoding utf-{width}"
        )
    if data[at : at + 1] == b"\0":
        return InputError(
            f"{source.label}: a NUL at offset {offset + at}, so this is binary or UTF-16; use"
            " --encoding, --exclude, --errors skip or --errors replace"
        )
    return InputError(
        f"{source.label}: invalid UTF-8 at offset {offset + at}; name its encoding with"
        " --encoding, or use --errors replace"
    )
