"""Cutting files and streams into blocks."""

from collections.abc import Iterable, Iterator
from typing import Any

from wordtally._native.parse.records import count_json_lines, count_lines
from wordtally._native.tokenize.scanner import Scanner
from wordtally.inputs.blocks import STEP, Block, Reading
from wordtally.inputs.diagnosis import too_long
from wordtally.inputs.sources import Source, changed
from wordtally.storage.files import PADDING, Reader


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
        at, window = position, 512
        while at < min(stop + 1, size):
            behind = min(at, 8)
            data = reader.read(at - behind, behind + min(window, size - at))
            if (found := self.scanner.next_cut(data, behind, behind + stop + 1 - at)) >= 0:
                return at - behind + found
            at, window = at + window, min(4 * window, 1 << 20)
        return size if stop >= size else None

    def range_blocks(self, source: Source, reader: Reader, start: int, end: int) -> Iterator[Block]:
        size = source.size or 0
        position = self._find(reader, start, end, size)
        while position is not None and position < end:
            target = min(position + min(self.reading.step, reader.best_view), end)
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
            record += count_json_lines(*text)[0] if is_json else count_lines(*text)
        return line, record

    def stream_blocks(self, source: Source, chunks: Iterable[bytes]) -> Iterator[Block]:
        """Cut a stream where its chunks end. The last byte waits, since it may be half of CRLF."""
        pending: list[Any] = []
        held = offset = record = 0
        line: int | None = 0
        for chunk in chunks:
            found = self.scanner.last_cut(chunk, 1, len(chunk)) - 1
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
