"""Dividing sources into splits, and among the shards of a job array."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

from wordtally.errors import InputError, ResourceError, UsageError
from wordtally.inputs.formats.strings import can_be_read_again
from wordtally.inputs.formats.text import Text
from wordtally.inputs.frames import Frame, Piece
from wordtally.inputs.notes import Notes
from wordtally.inputs.reader import Formats
from wordtally.inputs.sources import Source

SMALL_JOB = 8 << 20  # starting workers would take longer than counting this much
LEAST_SPLIT, MOST_SPLIT = 1 << 20, 64 << 20
FILE_COST = 4096  # opening a file takes about as long as counting this many bytes
MAX_SOURCES = 1 << 24
MAX_SPLITS = 1 << 20

SplitId = tuple[int, ...]  # a source's number, a place in it and, for a frame, its size


class Split(NamedTuple):
    """What a mapper takes at a time: pieces to read, or a frame that the driver has read."""

    key: SplitId
    size: int
    pieces: tuple[Piece, ...] = ()
    frame: Frame | None = None

    @property
    def block(self) -> Frame | None:
        return self.frame

    def __reduce__(self) -> tuple[Any, ...]:
        # Plain tuples pickle several times faster, which tells in a folder of small files.
        pieces = [(tuple(source), *rest) for source, *rest in self.pieces]
        return _unpickled, (self.key, self.size, pieces, self.frame)


def _unpickled(key: SplitId, size: int, pieces: list[Any], frame: Frame | None) -> Split:
    rebuilt = [Piece(Source(*source), *rest) for source, *rest in pieces]
    return Split(key, size, tuple(rebuilt), frame)


def shard_pieces(sources: Sequence[Source], formats: Formats) -> list[Piece]:
    """The part of each source that belongs to this job."""
    if len(sources) > MAX_SOURCES:
        raise InputError(f"the input has more than {MAX_SOURCES:,} files; count it in parts")
    reading, options = formats.setting.reading, formats.options
    if options.shard is None:
        return [Piece(source, 0, source.size or 0) for source in sources]
    if any(source.size is None for source in sources):
        raise UsageError("--shard needs files, whose size is known; it cannot divide a stream")
    total = max(1, sum(source.size or 0 for source in sources))
    index, shards = options.shard
    low, high = total * index // shards, total * (index + 1) // shards
    keep_whole = reading.by_file and options.by_document
    pieces, offset = [], 0
    for source in sources:
        size = source.size or 0
        if size and not keep_whole and formats.of(source).is_divisible(source):
            start, end = max(low - offset, 0), min(high - offset, size)
            pieces += [Piece(source, start, end)] if start < end else []
        elif low <= min(offset + size // 2, total - 1) < high:
            pieces.append(Piece(source, 0, size))
        offset += size
    return pieces


def _cost(piece: Piece) -> int:
    return (piece.end - piece.start) * (4 if piece.source.codec else 1) + FILE_COST


class Plan:
    """The splits of a job. `trailing(frame)` gives the context of the frame after it."""

    def __init__(
        self,
        pieces: Sequence[Piece],
        formats: Formats,
        workers: int,
        slowness: int,
        trailing: Callable[[Frame], tuple[bytes, ...]] | None,
    ) -> None:
        self.formats, self.trailing, options = formats, trailing, formats.options
        self.planned: set[SplitId] = set()  # all that have been handed out, or were done before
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
            source, start, end = piece
            cost = _cost(piece)
            divisible = cost > least and formats.of(source).is_divisible(source)
            # One worker alone would be reading such a source when the others had finished.
            is_large = not divisible and cost > max(least, 1.5 * total / workers)
            if source.size is None or (is_large and formats.of(source).shares_frames):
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

    def layout(self) -> list[SplitId]:
        """Two plans of the same sources with one layout have the same splits."""
        return [e.key if isinstance(e, Split) else (e.number, -1) for e in self.entries]

    def splits(self, done: Collection[SplitId] = ()) -> Iterator[Split]:
        """Every split but those that are `done`."""
        for entry in self.entries:
            for split in [entry] if isinstance(entry, Split) else self._stream(entry, self.formats):
                self.planned.add(split.key)
                if split.key not in done:
                    yield split
                elif split.frame is None:
                    self.formats.setting.advance(split.size)

    def again(self, lost: Collection[SplitId]) -> Iterator[Split]:
        """Splits whose results were lost, read anew."""
        numbers = {key[0] for key in lost}
        quiet = Formats(self.formats.setting._replace(notes=Notes(), advance=lambda _: None))
        for entry in self.entries:
            if isinstance(entry, Split):
                yield from [entry] if entry.key in lost else []
            elif entry.number in numbers:
                if entry.size is None and not can_be_read_again(entry.texts):
                    raise ResourceError(
                        f"a worker died, and {entry.label or 'the iterator'} cannot be read again"
                    )
                yield from (split for split in self._stream(entry, quiet) if split.key in lost)

    def _stream(self, source: Source, formats: Formats) -> Iterator[Split]:
        """A split for each frame of a source that the driver reads itself."""
        context: tuple[bytes, ...] = ()
        format, step = formats.of(source), formats.options.split_size
        for read in formats.whole(source):
            frames: Any = [read]
            if step and isinstance(format, Text) and not format.is_held:
                frames = map(_alone, format.cutter.of_frame(read, step))
            for frame in frames:
                size = frame.end - frame.start
                yield Split(
                    (source.number, frame.offset, size), size, (), frame._replace(context=context)
                )
                context = self.trailing(frame._replace(context=context)) if self.trailing else ()


def _alone(frame: Frame) -> Frame:
    """A frame without the text around it."""
    data = frame.data[frame.start : frame.end]
    return frame._replace(data=data, start=0, end=len(data))
