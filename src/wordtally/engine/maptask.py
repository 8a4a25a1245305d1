"""The map task: one mapper, which keeps its table across all the splits that it is given."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from wordtally._native.map.stream import Documents
from wordtally._native.parse.records import count_lines
from wordtally._native.tokenize.refine import NotText, TooLong
from wordtally.batches import Batches
from wordtally.display import path_text
from wordtally.engine.context import context_at
from wordtally.errors import Error, InputError
from wordtally.inputs.blocks import MARK, Block, Notes, Reading
from wordtally.inputs.diagnosis import invalid_text, too_long
from wordtally.inputs.plan import Key, Split
from wordtally.inputs.reader import Piece, PieceReader
from wordtally.inputs.sources import Opened, Source
from wordtally.runtime.base import Advance
from wordtally.storage.blobs import Store
from wordtally.storage.runs import Run, write_run
from wordtally.tokens.mappers import Mappers

PLACE_BITS = 40  # a document's number is its source's, and then its place in the source


class Commit(NamedTuple):
    """Runs, and the splits that they cover. Neither counts without the other."""

    keys: list[Key]
    runs: dict[str, list[Run]]  # by channel: words, postings, cut
    notes: Notes


def tokenizer_for(reading: Reading) -> Mappers:
    return Mappers(reading.options, reading.kind != "text", reading.longest)


class Blame(NamedTuple):
    """Turns what tokenizing raises into an error that names the source."""

    tokenizer: Mappers
    block: Block

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if not isinstance(error, Exception) or isinstance(error, Error | MemoryError):
            return
        tokenizer, block = self
        if isinstance(error, TooLong):
            raise too_long(block.source, tokenizer.longest, tokenizer.scheme.blanks) from None
        if isinstance(error, NotText):
            raise invalid_text(block, tokenizer.nul_is_text) from None
        if callable(tokenizer.options.tokenizer):
            from wordtally.functions import failure

            source = block.source.label or "the texts"
            raise failure(error, source, tokenizer.options.pairs) from None


class MapTask:
    def __init__(
        self, reading: Reading, room: int, store: Store, advance: Advance, mapped: bool
    ) -> None:
        self.reading, self.options, self.store = reading, reading.options, store
        self.reader = PieceReader(reading, advance, mapped)
        self.tokenizer = tokenizer_for(reading)
        self.runs: dict[str, list[Run]] = {}
        self.mapper = self.tokenizer.mapper(room, partial(_spill, store, self.runs))
        self.keys: list[Key] = []
        self.document = 0
        self.committed = self.tokenizer.counters(self.mapper)

    def feed(self, split: Split) -> None:
        self.keys.append(split.key)
        if split.block is not None:
            self._map([split.block], None)
        for piece in split.pieces:
            self._map(self.reader.blocks(piece), piece)

    def _map(self, blocks: Iterable[Block], piece: Piece | None) -> None:
        counters, opening = self.reader.notes.counters, True
        for block in blocks:
            if self.options.verbatim:
                block = self._as_hadoop_reads(block)
            if block.end - block.start > 2 * self.reading.step and self.mapper.is_half_full():
                self.mapper.flush(finished=False)  # one huge token or record needs the room
            if self.reading.whole_files:
                counters["documents"] += opening and block.offset == 0
                opening = opening and not self._open_document(block, piece)
                self._feed(block, None)
            elif self.reading.kind == "text" and not self.tokenizer.in_order:
                counters["documents"] += count_lines(block.data, block.start, block.end)
                self._feed(block, None)
            else:
                for part in self.reader.documents(block):
                    assert part.ends is not None
                    counters["documents"] += len(part.ends)
                    first = self._number(part.source, part.offset, len(part.ends))
                    documents = Documents(part.ends, first, part.names)
                    self._feed(part, documents if self.tokenizer.in_order else None)
                    del part
            del block

    def _as_hadoop_reads(self, block: Block) -> Block:
        """Count the lines, which Hadoop calls records, and drop a mark at the start of a file."""
        counters, text = self.reader.notes.counters, memoryview(block.data)[block.start : block.end]
        if block.offset == 0 and text[: len(MARK)] == MARK:
            counters["documents"] += 1
            block = block._replace(start=block.start + len(MARK), offset=len(MARK))
            text = text[len(MARK) :]
        unfinished = bool(text) and not block.last and text[-1] not in b"\r\n"
        counters["lines"] += count_lines(text, 0, len(text)) - unfinished
        return block

    def _number(self, source: Source, place: int, documents: int) -> int:
        """The number of the first of these documents. A run needs its documents in order."""
        if not self.options.by_document:
            return 0
        if (place + documents) >> PLACE_BITS:
            raise InputError(f"{source.label}: a file of documents may hold at most 1 TiB")
        first = source.number << PLACE_BITS | place
        if first < self.document:
            self.mapper.flush()
        self.document = first
        return first

    def _open_document(self, block: Block, piece: Piece | None) -> bool:
        """Whether the piece has begun. It waits for a token, so as not to look back in vain."""
        if not self.tokenizer.in_order:
            return True
        source, context = block.source, block.context
        if piece is not None and piece.start and self.tokenizer.reach:
            with Blame(self.tokenizer, block):
                steps = self.reader.cutter.steps(block, 1024)
                if not any(self.tokenizer.tokens(s.data, s.start, s.end) for s in steps):
                    return False
                with Opened(source) as reader:
                    cutter = self.reader.cutter
                    context = context_at(self.tokenizer, cutter, source, reader, piece.start)
        name = path_text(source.name).encode() if self.options.per_document else b""
        is_cut = piece is None or not piece.is_whole
        self.mapper.stream.start_piece(self._number(source, 0, 1), name, is_cut, context)
        return True

    def _feed(self, block: Block, documents: Documents | None) -> None:
        with Blame(self.tokenizer, block):
            self.mapper.feed(block.data, block.start, block.end, documents)

    def commit(self) -> Commit:
        self.mapper.flush()
        totals, notes = self.tokenizer.counters(self.mapper), self.reader.notes
        notes.counters.update({name: totals[name] - self.committed[name] for name in totals})
        commit = Commit(self.keys, dict(self.runs), notes)
        self.keys, self.reader.notes, self.committed = [], Notes(), totals
        self.runs.clear()
        return commit


def _spill(store: Store, runs: dict[str, list[Run]], channel: str, batches: Batches) -> None:
    """Not a method: a cycle would keep the tables alive after the task is dropped."""
    runs.setdefault(channel, []).extend(write_run(store, batches))
