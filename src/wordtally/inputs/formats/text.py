"""Plain text. A document is a file, a line, or what comes before a separator."""

import re
from collections.abc import Iterable, Iterator

from wordtally._native.core.columns import Numbers
from wordtally._native.parse.records import count_lines, line_ends, pack_bytes
from wordtally.inputs.cutter import Cutter
from wordtally.inputs.diagnosis import too_long
from wordtally.inputs.formats.base import Setting
from wordtally.inputs.formats.plain import PlainFormat
from wordtally.inputs.frames import MARK, MAX_RECORD, RECORD_STEP, Documents, Frame
from wordtally.inputs.sources import Source
from wordtally.options.names import LINE


class Text(PlainFormat):
    numbers_lines = False

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        reading, self.separator = self.reading, None
        if reading.by_file or not reading.apart:
            self.cutter = Cutter(setting.scanner, "token", reading.longest, reading.step)
        else:
            self.cutter.limit = min(MAX_RECORD, max(reading.spare // 3, reading.longest))
        if self.options.separator:
            lines = self.options.separator.encode(errors="surrogateescape").split(b"\n")
            self.separator = re.compile(rb"\r?\n".join(map(re.escape, lines)))
        self.is_held = bool(self.separator or (reading.whole and reading.by_file))

    def is_divisible(self, source: Source) -> bool:
        return not self.is_held and super().is_divisible(source)

    def is_binary(self, head: bytes) -> bool:
        return b"\0" in head

    def of_stream(self, source: Source) -> Iterator[Frame]:
        if not self.is_held:
            yield from super().of_stream(source)
        elif chunks := self.text_chunks(source):
            yield from self._whole_documents(source, chunks)

    def _whole_documents(self, source: Source, chunks: Iterable[bytes]) -> Iterator[Frame]:
        """Separators may overlap, so they are always sought from the start of a document."""
        held, offset, reach = bytearray(), 0, 2 * len((self.options.separator or "").encode())
        limit = self.reading.longest if self.reading.whole else self.reading.largest
        for chunk in chunks:
            sought, end = max(0, len(held) - reach), 0
            held += chunk
            for found in self.separator.finditer(held, sought) if self.separator else ():
                end = found.end()
            if end:
                yield Frame(source, bytes(memoryview(held)[:end]), 0, end, offset)
                offset += end
                del held[:end]
            if len(held) > limit:
                raise too_long(source, "document", limit)
        data, held = bytes(held), bytearray()
        yield Frame(source, data, 0, len(data), offset, True)

    def parse(self, frame: Frame) -> Iterator[Documents]:
        data, start, end = frame[1:4]
        reading = self.reading
        if self.is_wary:
            self.note_replaced(frame)
        if reading.by_file:
            yield Documents(data, start, end, Numbers.of([end - start]) if reading.whole else None)
        elif self.separator:
            *ended, rest = self.separator.split(memoryview(data)[start:end])
            found = [*ended, rest] if bytes(rest).removeprefix(MARK).strip() else ended
            yield Documents.of(pack_bytes(map(bytes, found), reading.exact))
        elif reading.apart:
            yield from map(self._lines, self.cutter.of_frame(frame, RECORD_STEP))
        else:
            yield Documents(data, start, end, records=ended_lines(frame))

    def _lines(self, frame: Frame) -> Documents:
        data, start, end = frame[1:4]
        columns = {}
        if LINE in self.options.asked_fields:
            text = bytes(memoryview(data)[start:end])
            columns[LINE] = [line.decode(errors="replace") for line in text.splitlines()]
        return Documents(data, start, end, line_ends(data, start, end), columns)


def ended_lines(frame: Frame) -> int:
    """How many lines end in a frame that may stop within one."""
    _, data, start, end, _, last, *_ = frame
    goes_on = end > start and not last and memoryview(data)[end - 1] not in b"\r\n"
    return count_lines(data, start, end) - goes_on


FORMAT = Text
