"""Cutting files and streams into frames."""

from collections.abc import Iterable, Iterator
from typing import Any

from wordtally._native.parse.records import count_lines
from wordtally._native.tokenize.scanner import Scanner
from wordtally.errors import InputError
from wordtally.inputs.diagnosis import too_long
from wordtally.inputs.frames import STEP, Frame
from wordtally.inputs.sources import Source, changed
from wordtally.storage.files import PADDING, Reader

BEHIND, AHEAD = 8, 3  # the bytes around a place that tell whether it is a cut
LEAST_FRAME = 8192  # of a stream


class Cutter:
    """Cuts where a scanner allows, and refuses a `unit` of more than `limit` bytes between cuts.

    A range of a file owns the text from the first cut in it to the first cut after it, so that
    ranges which tile the file own each token once.
    """

    def __init__(self, scanner: Scanner, unit: str, limit: int, step: int) -> None:
        self.scanner, self.unit, self.limit, self.step = scanner, unit, limit, step

    def too_long(self, source: Source) -> InputError:
        return too_long(source, self.unit, self.limit)

    def _find(self, reader: Reader, position: int, stop: int, size: int) -> int | None:
        """The first cut from `position` to `stop`."""
        if position == 0 or position >= size:
            return min(position, size)
        at, window = position, 512
        while at < min(stop + 1, size):
            behind = min(at, BEHIND)
            data = reader.read(at - behind, behind + min(window + AHEAD, size - at))
            if (
                found := self.scanner.next_cut(data, behind, behind + min(window, stop + 1 - at))
            ) >= 0:
                return at - behind + found
            at, window = at + window, min(4 * window, 1 << 20)
        return size if stop >= size else None

    def of_range(self, source: Source, reader: Reader, start: int, end: int) -> Iterator[Frame]:
        """The frames that a range of a file owns."""
        size = source.size or 0
        position = self._find(reader, start, end, size)
        while position is not None and position < end:
            target = min(position + min(self.step, reader.best_view), end)
            if (stop := self._find(reader, target, target + self.limit + 1, size)) is None:
                raise self.too_long(source)
            data, at = reader.view(position, stop)
            if len(data) < at + stop - position:
                raise changed(source)
            yield Frame(source, data, at, at + stop - position, position, stop == size)
            del data
            position = stop

    def of_frame(self, frame: Frame, step: int) -> Iterator[Frame]:
        """A frame as smaller ones, which know their lines if it does."""
        position, line = frame.start, frame.line
        while (stop := self.scanner.next_cut(frame.data, position + step, frame.end)) >= 0:
            offset = frame.offset + position - frame.start
            yield frame._replace(start=position, end=stop, offset=offset, last=False, line=line)
            line = None if line is None else line + count_lines(frame.data, position, stop)
            position = stop
        yield frame._replace(
            start=position, offset=frame.offset + position - frame.start, line=line
        )

    def of_stream(
        self, source: Source, chunks: Iterable[bytes], numbered: bool = False
    ) -> Iterator[Frame]:
        """Cut a stream at the last cut in each chunk. If `numbered`, frames know their lines."""
        pending: list[Any] = []
        held = offset = 0
        line = 0 if numbered else None
        for chunk in chunks:
            cut = self.scanner.last_cut(chunk, BEHIND, len(chunk))
            if cut < 0 or held + cut < LEAST_FRAME:
                pending.append(chunk)
                held += len(chunk)
                if held > self.limit + 2 * STEP:
                    raise self.too_long(source)
                continue
            size, data = held + cut, b"".join([*pending, memoryview(chunk)[:cut], bytes(PADDING)])
            pending, held = [chunk[cut:]], len(chunk) - cut
            yield Frame(source, data, 0, size, offset, False, line)
            offset, line = (
                offset + size,
                None if line is None else line + count_lines(data, 0, size),
            )
            del data
        data = b"".join([*pending, bytes(PADDING)])
        del pending
        yield Frame(source, data, 0, held, offset, True, line)
