"""What the formats that are stored as plain text share: reading it, and cutting it into frames."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from wordtally._native.parse.records import count_lines
from wordtally._native.tokenize.repair import is_utf8
from wordtally._native.tokenize.scanner import Scanner
from wordtally.errors import InputError
from wordtally.inputs.cutter import Cutter
from wordtally.inputs.decoding import utf8_chunks
from wordtally.inputs.diagnosis import MARKUP_STARTS, not_text, type_of, wrong_type
from wordtally.inputs.formats.base import Format, Setting
from wordtally.inputs.frames import STEP, Frame, Piece
from wordtally.inputs.sources import Opened, Source, changed

HEAD = 8192  # the bytes that tell text from other types


class PlainFormat(Format):
    """Its frames are whole lines, unless a subclass gives it another cutter."""

    numbers_lines = True  # for its errors

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.cutter = Cutter(Scanner(b"\r\n"), "line", self.reading.largest, self.reading.step)
        # Under --errors strict, a binary file is named when its first invalid byte is met.
        self.is_wary = self.options.errors != "strict" or self.options.verbatim

    def is_divisible(self, source: Source) -> bool:
        return source.is_seekable and self.options.encoding == "utf-8"

    def chunks(self, source: Source) -> Iterator[bytes]:
        """The whole source as UTF-8."""
        replaced = partial(self.notes.replaced.add, source.name)
        return utf8_chunks(source, self.options, self.reading.spare, self.advance, replaced)

    def frames(self, piece: Piece) -> Iterable[Frame]:
        source, start, end = piece
        if not self.is_divisible(source):
            return self.of_stream(source)
        if start or end != source.size or end > STEP:
            return self._of_range(piece)
        # A folder may hold millions of these, so they take the shortest way.
        with Opened(source) as reader:
            data = reader.read(0, end)
        if len(data) < end:
            raise changed(source)
        self.advance(end)
        return (Frame(source, data, 0, end, 0, True, 0),) if self.is_text(source, data) else ()

    def _of_range(self, piece: Piece) -> Iterator[Frame]:
        source, start, end = piece
        with Opened(source, self.setting.may_map) as reader:
            head = reader.read(0, HEAD) if self.is_wary or not start else b""
            if self.is_text(source, head, report=not start):
                for frame in self.cutter.of_range(source, reader, start, end):
                    done = min(frame.offset + frame.end - frame.start, end)
                    yield frame
                    del frame
                    self.advance(done - start)
                    start = done
        self.advance(end - start)

    def text_chunks(self, source: Source) -> Iterator[bytes] | None:
        """The chunks of a source, or None if it is left out."""
        chunks, head = self.chunks(source), b""
        while len(head) < HEAD and (chunk := next(chunks, None)) is not None:
            head += chunk
        return chain([head], chunks) if self.is_text(source, head) else None

    def of_stream(self, source: Source) -> Iterator[Frame]:
        """The frames of a source that is read from its start."""
        if chunks := self.text_chunks(source):
            yield from self.cutter.of_stream(source, chunks, self.numbers_lines)

    def is_text(self, source: Source, head: bytes, report: bool = True) -> bool:
        """Whether to read a source that starts so. Another type is refused, or left out."""
        if not self.is_wary and not head.startswith(MARKUP_STARTS):
            return True
        options, head = self.options, head[:HEAD]
        if options.verbatim and head.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise not_text(source, head, 0)
        what = None if options.input_format == "text" or options.verbatim else type_of(head)
        if options.errors != "skip":
            if what:
                raise wrong_type(source, what)
            return True
        if not what and not self.is_binary(head):
            return True
        if report:
            what = (what or "binary").partition(";")[0]
            self.notes.leave_out("binary", f"{source.label} ({what})")
        return False

    def is_binary(self, head: bytes) -> bool:
        """Whether --errors skip leaves out a file of no known type that starts so."""
        return False

    def note_replaced(self, frame: Frame) -> None:
        name, replaced = frame.source.name, self.notes.replaced
        if self.options.errors != "strict" and name not in replaced and not is_utf8(*frame[1:4]):
            replaced.add(name)

    def lines_before(self, frame: Frame, at: int) -> int:
        """How many lines of the source come before frame.data[at], which starts one."""
        before = frame.line
        if before is None:
            with Opened(frame.source) as reader:
                earlier = self.cutter.of_range(frame.source, reader, 0, frame.offset)
                before = sum(count_lines(f.data, f.start, f.end) for f in earlier)
        return before + count_lines(frame.data, frame.start, at)

    def invalid(self, frame: Frame) -> InputError:
        data = bytes(memoryview(frame.data)[frame.start : frame.end])
        return not_text(frame.source, data, frame.offset, self.options.verbatim)
