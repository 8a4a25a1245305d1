"""Dividing sources into splits, and among the shards of a job array."""

from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

from wordtally._native.core.tuples import NamedTuple
from wordtally.errors import ResourceError, UsageError
from wordtally.inputs.formats.base import Setting
from wordtally.inputs.formats.text import Text
from wordtally.inputs.frames import Frame, Piece
from wordtally.inputs.notes import Notes
from wordtally.inputs.reader import Formats
from wordtally.inputs.sources import SMALL_MEMBER, Source, carrying, from_fields, plain_fields

SMALL_JOB = 8 << 20  # starting workers would take longer than counting this much
LEAST_SPLIT, MOST_SPLIT = 1 << 20, 64 << 20
FILE_COST = 4096  # opening a file takes about as long as counting this many bytes
EXPANSION = 4  # what text usually grows by when it is decompressed
MAX_SPLITS = 1 << 20

SplitId = tuple[int, ...]  # a source's number, a place in it and, for a frame, its size


class Split(NamedTuple):
    """What a mapper takes at a time: pieces to read, or a frame that the driver has read."""

    key: SplitId
    size: int
    pieces: tuple[Piece, ...] = ()
    frame: Frame | None = None
    is_bundle: bool = False  # the frame holds members of an archive, which are its pieces

    def reached(self, setting: Setting) -> Iterable[Piece]:
        """Return the pieces that a mapper reads. Each must be read before the next is asked for."""
        if not self.is_bundle and not _has_archives(self.pieces):
            return self.pieces
        from wordtally.inputs import members

        return (
            members.unbundled(self.frame) if self.frame else members.reached(self.pieces, setting)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        pieces = [(plain_fields(source), start, end) for source, start, end in self.pieces]
        return _unpickled, (self.key, self.size, pieces, self.frame, self.is_bundle)


def _unpickled(key: SplitId, size: int, pieces: list[Any], *rest: Any) -> Split:
    rebuilt = [tuple.__new__(Piece, (from_fields(it), start, end)) for it, start, end in pieces]
    return Split(key, size, tuple(rebuilt), *rest)


def _has_archives(pieces: Iterable[Piece]) -> bool:
    return any(source.member or source.contents for source, _, _ in pieces)


def shard_pieces(sources: Sequence[Source], formats: Formats) -> list[Piece]:
    """Return the part of each source that belongs to this job."""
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
        if (
            size
            and not keep_whole
            and not source.contents
            and formats.of(source).is_divisible(source)
        ):
            start, end = max(low - offset, 0), min(high - offset, size)
            pieces += [Piece(source, start, end)] if start < end else []
        elif low <= min(offset + size // 2, total - 1) < high:
            pieces.append(Piece(source, 0, size))
        offset += size
    return pieces


def _cost(piece: Piece) -> int:
    source, start, end = piece
    if source.contents and source.contents.listed:
        return end + FILE_COST * len(source.contents.listed)
    return (end - start) * (EXPANSION if source.codec else 1) + FILE_COST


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
        self.slowness = slowness
        if _has_archives(pieces):
            from wordtally.inputs.members import in_stored_order

            pieces = list(in_stored_order(pieces))
        costs = array("Q", map(_cost, pieces))
        total = sum(costs)
        self.is_small = total * slowness <= SMALL_JOB
        if options.split_size or self.is_small:
            least = most = max(options.split_size or SMALL_JOB, total // MAX_SPLITS)
        else:
            least = LEAST_SPLIT // slowness
            most = max(MOST_SPLIT // slowness, total // (MAX_SPLITS >> 4))
        self.entries: list[Split | Source] = []
        group: list[Piece] = []
        left, room = total, 0
        for piece, cost in zip(pieces, costs, strict=True):
            source, start, end = piece
            divisible = (
                cost > least and not source.contents and formats.of(source).is_divisible(source)
            )
            # One worker alone would be reading such a source when the others had finished.
            is_large = not divisible and cost > max(least, 1.5 * total / workers)
            is_shared = is_large and (source.contents or formats.of(source).shares_frames)
            if is_shared or (source.size is None):
                self._close(group)
                self.entries.append(source)
                left -= cost
                continue
            while True:
                if not group:
                    # Splits shrink as the end nears: few to hand out, and none left to wait for.
                    room = min(max(left // (3 * workers), least), most)
                stop = min(start + room, end) if divisible else end
                is_all = stop - start == end - piece.start
                group.append(piece if is_all else Piece(source, start, stop))
                taken = cost if is_all else stop - start if stop < end else _cost(group[-1])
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
        """Yield every split but those that are `done`."""
        for entry in self.entries:
            for split in [entry] if isinstance(entry, Split) else self._stream(entry, self.formats):
                self.planned.add(split.key)
                if split.key not in done:
                    yield split
                elif split.frame is None or split.is_bundle:
                    self.formats.setting.advance(split.size)

    def again(self, lost: Collection[SplitId]) -> Iterator[Split]:
        """Yield the splits whose results were lost, read anew."""
        from wordtally.inputs.formats.strings import can_be_read_again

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
        """Return the splits of a source that the driver reads itself."""
        if source.contents:
            return self._members(source, formats)
        return self._frames(source, formats, (source.number,))

    def _members(self, archive: Source, formats: Formats) -> Iterator[Split]:
        """Yield bundles of a compressed tar's small members, and the frames of its large ones."""
        from wordtally.inputs import members

        most = members.BUNDLE_BYTES
        bundle = members.Bundle(
            archive, min(formats.options.split_size or most, most // self.slowness)
        )

        def bundled() -> Split:
            frame = bundle.taken()
            return Split((archive.number, frame.offset, frame.end), frame.end, (), frame, True)

        for source in members.passed(archive, formats.setting):
            assert source.member
            size, place = source.member.extent, (archive.number, source.member.offset)
            if bundle.rows and (size > SMALL_MEMBER or not bundle.has_room(size)):
                yield bundled()
            if size <= SMALL_MEMBER:
                bundle.add(source)
            elif formats.of(source).shares_frames:
                yield from self._frames(source, formats, place)
            elif size <= formats.setting.reading.largest:
                bundle.add(source)
                yield bundled()
            else:  # too large to hold on its way, so a worker passes through the archive to it
                yield Split((*place, size), size, (Piece(carrying(source, None), 0, size),))
        if bundle.rows:
            yield bundled()

    def _frames(self, source: Source, formats: Formats, place: SplitId) -> Iterator[Split]:
        """Yield a split for each frame of a source."""
        context: tuple[bytes, ...] = ()
        format, step = formats.of(source), formats.options.split_size
        for read in formats.whole(source):
            if source.member:
                read = read._replace(source=carrying(source, None))
            frames: Any = [read]
            if step and isinstance(format, Text) and not format.is_held:
                frames = map(_alone, format.cutter.of_frame(read, step))
            for frame in frames:
                size, frame = frame.end - frame.start, frame._replace(context=context)
                yield Split((*place, frame.offset, size), size, (), frame)
                context = self.trailing(frame) if self.trailing else ()


def _alone(frame: Frame) -> Frame:
    """Return a frame without the text around it."""
    data = frame.data[frame.start : frame.end]
    return frame._replace(data=data, start=0, end=len(data))
