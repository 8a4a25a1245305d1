"""Blocks: stretches of text that hold whole tokens or whole lines, and how they are cut."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from wordtally._native.columns import Numbers, Text
from wordtally._native.records import count_lines
from wordtally._native.tokenizer import Scanner
from wordtally.errors import InputError
from wordtally.inputs.sources import Source, changed
from wordtally.options import Options
from wordtally.storage.files import PADDING, Reader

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
    offset: int = 0  # of `start` in the source's text; for a table, the rows before it
    last: bool = False  # it ends its source
    line: int | None = None  # how many lines come before it, if that is known
    record: int = 0  # how many records come before it, if documents need names
    context: tuple[bytes, ...] = ()  # the tokens before it that n-grams need
    ends: Numbers | None = None  # where its documents end, once they are known
    names: Text | None = None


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


class Cutter:
    """A cut comes just after a blank, and never inside CRLF.

    A range of a file owns the text from the first cut in it to the first cut after it, so
    that ranges which tile the file own each token once.
    """

    def __init__(self, reading: Reading) -> None:
        self.reading, self.limit = reading, reading.limit
        self.scanner = Scanner(reading.blanks)

    def _find(self, reader: Reader, position: int, stop: int, size: int) -> int | None:
        """The first cut from `position` on, if its blank comes before `stop`."""
        if position == 0 or position >= size:
            return min(position, size)
        at, window = position - 1, 512
        while at < min(stop, size):
            data = reader.read(at, min(window + 1, size - at))
            found = self.scanner.find_blank(data, 0, min(window, stop - at))
            if found >= 0:
                return at + found + 1 + (data[found : found + 2] == b"\r\n")
            at, window = at + window, min(4 * window, 1 << 20)
        return size if stop >= size else None

    def range_blocks(
        self, source: Source, reader: Reader, start: int, end: int, step: int = STEP
    ) -> Iterator[Block]:
        size = source.size or 0
        position = self._find(reader, start, end, size)
        while position is not None and position < end:
            target = min(position + step, end)
            stop = self._find(reader, target, target + self.limit + 1, size)
            if stop is None:
                raise too_long(source, self.limit, self.reading.blanks)
            data, at = reader.view(position, stop)
            if len(data) < at + stop - position:
                raise changed(source)
            yield Block(source, data, at, at + stop - position, position, stop == size)
            del data
            position = stop

    def steps(self, block: Block, step: int) -> Iterator[Block]:
        """A block as smaller ones, which know their lines and records if it does."""
        reader, position = Reader(block.data), block.start
        line, record = block.line, block.record
        while True:
            stop = self._find(reader, position + step, block.end, block.end) or block.end
            part = block._replace(
                start=position,
                end=stop,
                offset=block.offset + position - block.start,
                last=block.last and stop == block.end,
                line=line,
                record=record,
            )
            yield part
            if stop == block.end:
                return
            line, record = self.following(part)
            position = stop

    def following(self, block: Block) -> tuple[int | None, int]:
        """The `line` and `record` of the next block, where the job will need them."""
        line, record = block.line, block.record
        if line is not None and self.reading.kind == "jsonl":
            line += count_lines(block.data, block.start, block.end)
        if self.reading.options.per_document and not self.reading.whole_files:
            text = block.data, block.start, block.end
            is_json = self.reading.kind == "jsonl"
            record += len(self.scanner.split(*text)) if is_json else count_lines(*text)
        return line, record

    def stream_blocks(self, source: Source, chunks: Iterable[bytes]) -> Iterator[Block]:
        """Cut a stream where its chunks end. The last byte waits, since it may be half of CRLF."""
        pending: list[Any] = []
        held = offset = record = 0
        line: int | None = 0
        for chunk in chunks:
            found = self.scanner.rfind_blank(chunk, 0, len(chunk) - 1)
            if found >= 0 and chunk[found : found + 2] == b"\r\n":
                found = self.scanner.rfind_blank(chunk, 0, found)
            if found < 0 or held + found < 8192:
                pending.append(chunk)
                held += len(chunk)
                if held > self.limit + 3 * STEP:
                    raise too_long(source, self.limit, self.reading.blanks)
                continue
            data = b"".join([*pending, memoryview(chunk)[: found + 1], bytes(PADDING)])
            pending, held = [chunk[found + 1 :]], len(chunk) - found - 1
            block = Block(source, data, 0, len(data) - PADDING, offset, False, line, record)
            del data
            yield block
            offset += block.end
            line, record = self.following(block)
        data = b"".join([*pending, bytes(PADDING)])
        del pending
        yield Block(source, data, 0, held, offset, True, line, record)
