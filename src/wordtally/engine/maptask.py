"""The map task: one mapper, which keeps its table across all the splits that it is given."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from wordtally._native.core.columns import Text
from wordtally._native.core.tuples import NamedTuple
from wordtally._native.map.stream import Boundaries
from wordtally._native.tokenize.refine import NotText, TooLong
from wordtally.batches import Batches
from wordtally.display import path_text
from wordtally.engine.context import context_at
from wordtally.errors import Error, InputError
from wordtally.inputs.diagnosis import too_long
from wordtally.inputs.formats.base import Format, Setting
from wordtally.inputs.formats.text import Text as TextFormat
from wordtally.inputs.formats.text import ended_lines
from wordtally.inputs.frames import MARK, Documents, Frame, Piece, Reading
from wordtally.inputs.notes import Notes
from wordtally.inputs.plan import Split, SplitId
from wordtally.inputs.reader import Formats
from wordtally.inputs.sources import Opened, Source
from wordtally.options.formats import RECORDS
from wordtally.runtime.base import Advance
from wordtally.storage.blobs import Store
from wordtally.storage.runs import Run, write_run
from wordtally.tokens.mappers import Mappers
from wordtally.tokens.scheme import LINE_ENDS

if TYPE_CHECKING:
    from wordtally.inputs.labels import Labels

PLACE_BITS = 40  # a document's number is its source's, and then its place in the source


class Commit(NamedTuple):
    """Runs, and the splits that they cover. Neither counts without the other."""

    keys: list[SplitId]
    runs: dict[str, list[Run]]  # by channel, such as "words"
    notes: Notes


def mappers_for(reading: Reading) -> Mappers:
    return Mappers(reading.options, reading.kind == RECORDS, reading.longest)


def number_at(source: Source, place: int) -> int:
    """The number of a document, or of a stretch of documents, which orders them as the input."""
    if place >> PLACE_BITS:
        raise InputError(f"{source.label}: a file of documents may hold at most 1 TiB")
    return source.number << PLACE_BITS | place


class Blame(NamedTuple):
    """Turns what tokenizing raises into an error that names the source."""

    mappers: Mappers
    format: Format
    frame: Frame

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if not isinstance(error, Exception) or isinstance(error, Error | MemoryError):
            return
        mappers, format, frame = self
        if isinstance(error, TooLong):
            unit = "line" if mappers.scheme.blanks == LINE_ENDS else "token"
            unit = "document" if mappers.scheme.whole else unit
            raise too_long(
                frame.source, unit, error.args[0] if error.args else mappers.longest
            ) from None
        if isinstance(error, NotText):
            raise format.invalid(frame) from None
        if callable(mappers.options.tokenizer):
            from wordtally.functions import failure

            raise failure(error, frame.source.label or "the texts", mappers.options.pairs) from None


class MapTask:
    def __init__(
        self, reading: Reading, room: int, store: Store, advance: Advance, may_map: bool
    ) -> None:
        self.reading, self.options, self.store = reading, reading.options, store
        self.mappers, self.notes, self.advance = mappers_for(reading), Notes(), advance
        scanner = self.mappers.scheme.scanner()
        self.formats = Formats(Setting(reading, self.notes, advance, scanner, may_map))
        self.labels: Labels | None = None
        if self.options.asked_fields or self.options.per_document:
            from wordtally.inputs import labels

            self.labels = labels.Labels(self.options)
        self.runs: dict[str, list[Run]] = {}
        self.mapper = self.mappers.mapper(room, partial(_spill, store, self.runs))
        self.keys: list[SplitId] = []
        self.is_by_file = reading.by_file and not reading.whole
        self.committed = self.mappers.counters(self.mapper)

    def feed(self, split: Split) -> None:
        self.keys.append(split.key)
        if split.frame is not None and not split.is_bundle:
            source = split.frame.source
            if not self.labels or self.labels.admits(source):
                self._map(self.formats.of(source), [split.frame], None)
        for piece in split.reached(self.formats.setting):
            if not self.labels or self.labels.admits(piece.source):
                format = self.formats.of(piece.source)
                self._map(format, format.frames(piece), piece)
            else:
                self.advance(piece.end - piece.start)

    def _map(self, format: Format, frames: Iterable[Frame], piece: Piece | None) -> None:
        (self._map_file if self.is_by_file else self._map_documents)(format, frames, piece)

    def _map_file(self, format: Format, frames: Iterable[Frame], piece: Piece | None) -> None:
        """Count some of a file that is one document."""
        is_open = not self.mappers.in_order
        for frame in frames:
            self.notes.counters["documents"] += frame.offset == 0
            if self.options.verbatim:
                frame = self._as_hadoop_reads(frame)
            is_open = is_open or self._open_file(format, frame, piece)
            for documents in format.parse(frame):
                self._feed(format, frame, documents, None)
                del documents
            del frame

    def _as_hadoop_reads(self, frame: Frame) -> Frame:
        """Count the lines, which Hadoop calls records, and drop a mark at the start of a file."""
        if frame.offset == 0 and memoryview(frame.data)[frame.start : frame.end][:3] == MARK:
            frame = frame._replace(start=frame.start + len(MARK), offset=len(MARK))
        self.notes.counters["lines"] += ended_lines(frame)
        return frame

    def _open_file(self, format: Format, frame: Frame, piece: Piece | None) -> bool:
        """Whether the piece has begun. It waits for a token, so as not to look back in vain."""
        source, context = frame.source, frame.context
        if piece is not None and piece.start and self.mappers.reach:
            assert isinstance(format, TextFormat)
            with Blame(self.mappers, format, frame):
                steps = format.cutter.of_frame(frame, 1024)
                if not any(self.mappers.places(s.data, s.start, s.end) for s in steps):
                    return False
                with Opened(source) as reader:
                    context = context_at(self.mappers, format.cutter, source, reader, piece.start)
        name = path_text(source.name).encode() if self.options.per_document else b""
        group = self.labels.group_of(source) if self.labels else b""
        is_cut = piece is None or not piece.is_whole
        self.mapper.stream.start_piece(number_at(source, 0), name, is_cut, context, group)
        return True

    def _map_documents(self, format: Format, frames: Iterable[Frame], piece: Piece | None) -> None:
        """Count whole documents. They are one stretch, which numbers its records afresh."""
        records, stretch = 0, None
        for frame in frames:
            source, place = frame.source, frame.offset
            if self.options.per_document and (piece is None or not piece.is_whole):
                stretch = number_at(source, frame.offset if piece is None else piece.start)
            for parsed in format.parse(frame):
                documents = self.labels.kept(parsed) if self.labels else parsed
                count = len(documents.ends) if documents.ends is not None else parsed.records or 0
                boundaries = self._boundaries(source, documents, place, stretch, records)
                self._feed(format, frame, documents, boundaries)
                self.notes.counters["documents"] += count
                records += count if documents.records is None else documents.records
                place += count
                del parsed, documents, boundaries
            del frame
        self.notes.counters["records"] += records
        if stretch is not None:
            self.notes.records[stretch] = records

    def _boundaries(
        self, source: Source, documents: Documents, place: int, stretch: int | None, before: int
    ) -> Boundaries | None:
        if documents.ends is None or not self.reading.apart:
            return None
        first = number_at(source, place) if self.options.by_document else 0
        if not self.labels:
            return Boundaries(documents.ends, first)
        names = None
        if self.options.per_document and self.reading.by_file:
            names = Text.of([path_text(source.name).encode()])
        elif self.options.per_document:
            names = self.labels.names(source, documents, stretch, before)
        return Boundaries(documents.ends, first, names, self.labels.groups(source, documents))

    def _feed(
        self, format: Format, frame: Frame, documents: Documents, boundaries: Boundaries | None
    ) -> None:
        data, start, end = documents[:3]
        if end - start > 2 * self.reading.step and self.mapper.is_half_full():
            self.mapper.flush(finished=False)  # one huge token or record needs the room
        with Blame(self.mappers, format, frame):
            self.mapper.feed(data, start, end, boundaries)

    def commit(self) -> Commit:
        self.mapper.flush()
        totals, notes = self.mappers.counters(self.mapper), self.notes.taken()
        notes.counters.update({name: totals[name] - self.committed[name] for name in totals})
        commit = Commit(self.keys, dict(self.runs), notes)
        self.keys, self.committed = [], totals
        self.runs.clear()
        return commit


def count_records(reading: Reading, piece: Piece, _store: Store) -> int:
    """A task: how many records a piece owns."""
    setting = Setting(reading, Notes(), lambda _: None, mappers_for(reading).scheme.scanner())
    format = Formats(setting).of(piece.source)
    parsed = (documents for frame in format.frames(piece) for documents in format.parse(frame))
    return sum(len(d.ends or ()) if d.records is None else d.records for d in parsed)


def _spill(store: Store, runs: dict[str, list[Run]], channel: str, batches: Batches) -> None:
    """Not a method: a cycle would keep the tables alive after the task is dropped."""
    runs.setdefault(channel, []).extend(write_run(store, batches))
