"""Reads the pieces of a split, whatever their kind, as blocks for a mapper."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from wordtally._native.parse.records import count_lines, line_ends
from wordtally._native.write.formatting import numbered
from wordtally.inputs.blocks import MAX_RECORD, RECORD_STEP, STEP, Block, Notes, Reading
from wordtally.inputs.cutter import Cutter
from wordtally.inputs.decoding import utf8_chunks
from wordtally.inputs.diagnosis import not_text, too_long
from wordtally.inputs.fields import name_prefix
from wordtally.inputs.sources import Opened, Source, changed

if TYPE_CHECKING:
    from wordtally.inputs.jsonl import JsonLines

BINARY_PROBE = 8192


class Piece(NamedTuple):
    """A range of a source's stored bytes."""

    source: Source
    start: int
    end: int
    record: int = 0  # how many records come before it, if documents need names

    @property
    def is_whole(self) -> bool:
        return self.start == 0 and self.end == self.source.size


def is_divisible(source: Source, kind: str, encoding: str) -> bool:
    """Whether reading can start anywhere in it."""
    if source.size is None or source.codec:
        return False
    return kind == "parquet" or (kind != "csv" and encoding == "utf-8")


class PieceReader:
    def __init__(self, reading: Reading, advance: Callable[[int], object], mapped: bool) -> None:
        self.reading, self.advance, self.mapped = reading, advance, mapped
        self.options, self.cutter, self.notes = reading.options, Cutter(reading), Notes()
        self.probing = self.options.errors == "skip" or self.options.verbatim

    def blocks(self, piece: Piece) -> Iterable[Block]:
        source, start, end, _ = piece
        if self.reading.kind == "parquet":
            return self._row_groups(piece)
        if not is_divisible(source, self.reading.kind, self.options.encoding):
            return self.stream(source)
        if start or end != source.size or end > STEP:
            return self._range(piece)
        # A folder may hold millions of these, so they take the shortest way.
        with Opened(source) as reader:
            data = reader.read(0, end)
        if len(data) < end:
            raise changed(source)
        self.advance(end)
        if self.probing and self._is_binary(source, data[:BINARY_PROBE], True):
            return ()
        return (Block(source, data, 0, end, 0, True),)

    def _row_groups(self, piece: Piece) -> Iterator[Block]:
        from wordtally.inputs.parquet import parquet_blocks

        yield from parquet_blocks(piece.source, piece.start, piece.end, self.reading, self.notes)
        self.advance(piece.end - piece.start)

    def _range(self, piece: Piece) -> Iterator[Block]:
        source, start, end, record = piece
        with Opened(source, self.mapped) as reader:
            head = reader.read(0, BINARY_PROBE) if self.probing else b""
            if not self._is_binary(source, head, report=start == 0):
                for block in self.cutter.range_blocks(source, reader, start, end):
                    block = block._replace(record=record)
                    yield block
                    record = self.cutter.following(block)[1]
                    done = min(block.offset + block.end - block.start, end)
                    self.advance(done - start)
                    start = done
                    del block
        self.advance(end - start)

    def stream(self, source: Source) -> Iterator[Block]:
        """A source that can only be read from its start."""
        if source.texts is not None:
            from wordtally.inputs.texts import text_blocks

            for block in text_blocks(source, min(self.options.split_size or STEP, STEP) // 2 + 1):
                self.advance(block.end)
                yield block
            return
        if self.reading.kind == "parquet":
            yield from self.blocks(Piece(source, 0, 0))
        chunks = utf8_chunks(source, self.options, self.reading.spare, self.advance)
        blocks = self.cutter.stream_blocks(source, chunks)
        first = next(blocks)
        if self._is_binary(source, first.data[: min(first.end, BINARY_PROBE)], True):
            return
        blocks = chain([first], blocks)
        del first
        if self.reading.kind == "csv":
            from wordtally.inputs.tables import table_blocks

            yield from table_blocks(blocks, self.reading, self.notes)
        else:
            yield from blocks

    def _is_binary(self, source: Source, head: bytes, report: bool) -> bool:
        if self.options.verbatim and head.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise not_text(source, head, 0, 0)
        if self.options.errors != "skip" or self.reading.kind != "text" or b"\0" not in head:
            return False
        if report:
            self.notes.leave_out("binary", f"{source.label} (binary)")
        return True

    def documents(self, block: Block) -> Iterator[Block]:
        """A block as blocks of documents, with `ends` and, if they are needed, `names`."""
        if block.end - block.start > MAX_RECORD + 4 * STEP:
            raise too_long(block.source, MAX_RECORD, self.reading.blanks)
        if block.ends is not None:
            yield self._named(block)
        elif self.reading.kind == "csv":
            from wordtally.inputs.rows import parse_rows

            yield parse_rows(block, self.reading, self.notes)[0]
        elif self.reading.kind == "jsonl":
            for part in self.cutter.steps(block._replace(line=None), RECORD_STEP):
                lines_before = partial(self._lines_before, block, part)
                yield self._named(self._json.parse(part, self.notes, lines_before))
        else:
            for part in self.cutter.steps(block, RECORD_STEP):
                yield self._named(part._replace(ends=line_ends(part.data, part.start, part.end)))

    @cached_property
    def _json(self) -> "JsonLines":
        from wordtally.inputs.jsonl import JsonLines

        return JsonLines(self.reading)

    def _named(self, block: Block) -> Block:
        if block.names is not None or block.ends is None or not self.options.per_document:
            return block
        prefix = name_prefix(block.source).encode()
        return block._replace(names=numbered(prefix, block.record + 1, len(block.ends)))

    def _lines_before(self, block: Block, part: Block) -> int:
        if block.line is not None:
            return block.line + count_lines(block.data, block.start, part.start)
        with Opened(block.source) as reader:
            earlier = self.cutter.range_blocks(block.source, reader, 0, part.offset)
            return sum(count_lines(b.data, b.start, b.end) for b in earlier if part.offset)


def count_records(reading: Reading, piece: Piece, _store: object) -> int:
    """A task: the records that a piece owns."""
    cutter = Cutter(reading)
    with Opened(piece.source) as reader:
        blocks = cutter.range_blocks(piece.source, reader, piece.start, piece.end)
        return sum(cutter.following(block)[1] for block in blocks)
