"""Dividing sources into splits, and among the shards of a job array."""

from collections.abc import Callable, Collection, Iterator, Sequence, Sized
from itertools import groupby
from typing import Any, NamedTuple

from wordtally.errors import InputError, ResourceError, UsageError
from wordtally.inputs.blocks import Block, Reading
from wordtally.inputs.reader import Piece, PieceReader, is_divisible
from wordtally.inputs.sources import Source
from wordtally.storage.runs import DamagedScratch

SMALL_JOB = 8 << 20  # starting workers would take longer than counting this much
LEAST_SPLIT, MOST_SPLIT = 1 << 20, 64 << 20
FILE_COST = 4096  # opening a file takes about as long as counting this many bytes
MAX_SOURCES = 1 << 24
MAX_SPLITS = 1 << 20

Key = tuple[int, ...]  # a source's number, a place in it and, for a block, its size


class Split(NamedTuple):
    """What a mapper takes at a time: pieces to read, or a block that the driver has read."""

    key: Key
    size: int
    pieces: tuple[Piece, ...] = ()
    block: Block | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        # Plain tuples pickle several times faster, which tells in a folder of small files.
        pieces = [(tuple(source), *rest) for source, *rest in self.pieces]
        return _unpickled, (self.key, self.size, pieces, self.block)


def _unpickled(key: Key, size: int, pieces: list[Any], block: Block | None) -> Split:
    rebuilt = [Piece(Source(*source), *rest) for source, *rest in pieces]
    return Split(key, size, tuple(rebuilt), block)


def shard_pieces(sources: Sequence[Source], reading: Reading) -> list[Piece]:
    """The part of each source that belongs to this job."""
    if len(sources) > MAX_SOURCES:
        raise InputError(f"the input has more than {MAX_SOURCES:,} files; count it in parts")
    options = reading.options
    if options.shard is None:
        return [Piece(source, 0, source.size or 0) for source in sources]
    if any(source.size is None for source in sources):
        raise UsageError("--shard needs files, whose size is known; it cannot divide a stream")
    total = max(1, sum(source.size or 0 for source in sources))
    index, shards = options.shard
    low, high = total * index // shards, total * (index + 1) // shards
    keep_whole = reading.whole_files and options.by_document
    pieces, offset = [], 0
    for source in sources:
        size = source.size or 0
        if size and not keep_whole and is_divisible(source, reading.kind, options.encoding):
            start, end = max(low - offset, 0), min(high - offset, size)
            pieces += [Piece(source, start, end)] if start < end else []
        elif low <= min(offset + size // 2, total - 1) < high:
            pieces.append(Piece(source, 0, size))
        offset += size
    return pieces


def _cost(piece: Piece) -> int:
    return (piece.end - piece.start) * (4 if piece.source.codec else 1) + FILE_COST


class Plan:
    """`trailing(block)` gives the tokens that the block after it needs for its n-grams."""

    def __init__(
        self,
        pieces: Sequence[Piece],
        reader: PieceReader,
        workers: int,
        slowness: int,
        trailing: Callable[[Block], tuple[bytes, ...]] | None,
    ) -> None:
        self.reader, self.trailing = reader, trailing
        options, kind = reader.options, reader.reading.kind
        total = sum(map(_cost, pieces))
        self.is_small = total * slowness <= SMALL_JOB
        if options.split_size or self.is_small:
            least = most = max(options.split_size or SMALL_JOB, total // MAX_SPLITS)
        else:
            least = LEAST_SPLIT // slowness
            most = max(MOST_SPLIT // slowness, total // (MAX_SPLITS >> 4))
        self.entries: list[Split | Source] = []
        group: list[Piece] = []
        left, room = total, 0
        for piece in pieces:
            source, start, end, _ = piece
            divisible, cost = is_divisible(source, kind, options.encoding), _cost(piece)
            # One worker alone would be reading such a source when the others had finished.
            is_large = not divisible and cost > max(least, 1.5 * total / workers)
            if source.size is None or (is_large and kind != "parquet"):
                self._close(group)
                self.entries.append(source)
                left -= cost
                continue
            while True:
                if not group:
                    # Splits shrink as the end nears: few to hand out, and none left to wait for.
                    room = min(max(left // (3 * workers), least), most)
                stop = min(start + room, end) if divisible else end
                group.append(
                    piece if stop - start == piece.end - piece.start else Piece(source, start, stop)
                )
                taken = stop - start if stop < end else _cost(group[-1])
                left, room, start = left - taken, room - taken, stop
                if room <= 0:
                    self._close(group)
                if stop == end:
                    break
        self._close(group)

    def _close(self, group: list[Piece]) -> None:
        if group:
            key = (group[0].source.number, group[0].start)
            self.entries.append(Split(key, sum(p.end - p.start for p in group), tuple(group)))
            group.clear()

    def number_records(self, count: Callable[[list[Piece]], list[int]]) -> None:
        """Tell each piece how many records precede it. `count` counts those of other pieces."""
        splits = [entry for entry in self.entries if isinstance(entry, Split)]
        pieces = [piece for split in splits for piece in split.pieces if piece.start]
        gaps = []
        for _, same in groupby(pieces, lambda piece: piece.source.number):
            position = 0
            for piece in same:
                gaps.append(Piece(piece.source, position, piece.start))
                position = piece.start
        before, total = {}, 0
        for gap, records in zip(gaps, count(gaps), strict=True):
            total = records + (total if gap.start else 0)
            before[gap.source.number, gap.end] = total
        for index, entry in enumerate(self.entries):
            if isinstance(entry, Split):
                numbered = (
                    piece._replace(record=before.get((piece.source.number, piece.start), 0))
                    for piece in entry.pieces
                )
                self.entries[index] = entry._replace(pieces=tuple(numbered))

    def layout(self) -> list[Key]:
        """Two plans of the same sources with one layout have the same splits."""
        return [e.key if isinstance(e, Split) else (e.number, -1) for e in self.entries]

    def splits(self, done: Collection[Key] = ()) -> Iterator[Split]:
        skipped = 0
        for entry in self.entries:
            for split in [entry] if isinstance(entry, Split) else self._stream(entry, self.reader):
                if split.key not in done:
                    yield split
                    continue
                skipped += 1
                self.reader.advance(0 if split.block else split.size)
        if skipped != len(done):
            raise DamagedScratch("the saved work does not fit the input; run the job again")

    def again(self, lost: Collection[Key]) -> Iterator[Split]:
        """Splits whose results were lost, read anew."""
        numbers = {key[0] for key in lost}
        quiet = PieceReader(self.reader.reading, lambda _: None, mapped=False)
        for entry in self.entries:
            if isinstance(entry, Split):
                yield from [entry] if entry.key in lost else []
            elif entry.number in numbers:
                if entry.size is None and not isinstance(entry.texts, Sized):
                    raise ResourceError(
                        f"a worker died, and {entry.label or 'the iterator'} cannot be read again"
                    )
                yield from (split for split in self._stream(entry, quiet) if split.key in lost)

    def _stream(self, source: Source, reader: PieceReader) -> Iterator[Split]:
        context: tuple[bytes, ...] = ()
        step, plain = reader.options.split_size, source._replace(texts=None)
        for read in reader.stream(source):
            is_lines = read.ends is None and read.header is None
            for block in reader.cutter.steps(read, step) if step and is_lines else [read]:
                if block is not read:
                    data = block.data[block.start : block.end]
                    block = block._replace(data=data, start=0, end=len(data))
                block = block._replace(source=plain, context=context)
                size = block.end - block.start
                yield Split((source.number, block.offset, size), size, block=block)
                context = self.trailing(block) if self.trailing else ()
