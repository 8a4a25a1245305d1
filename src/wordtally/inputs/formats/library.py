"""What the formats that a library parses share."""

import io
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from typing import Any, BinaryIO

from wordtally.errors import Error, InputError, reason
from wordtally.inputs.decoding import open_seekable
from wordtally.inputs.formats.base import Format
from wordtally.inputs.formats.limits import Limits
from wordtally.inputs.formats.text import Text
from wordtally.inputs.frames import STEP, Documents, Frame, Piece
from wordtally.inputs.sources import Opened, Source

SMALL_FILE = 256 << 10


class NoText(Exception):
    """A document has no text to read, as a scan has none. It is left out, and that is reported."""


class Unreadable(InputError):
    """A source's bytes were read, but they are not in its format."""


@contextmanager
def blamed(source: Source, title: str) -> Iterator[None]:
    """Turn whatever a library raises into one line that names the file."""
    try:
        yield
    except (Error, MemoryError, NoText):
        raise
    except Exception as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else reason(error)
        raise Unreadable(f"{source.label}: cannot read it as {title}: {cause}") from None


def _seekable(source: Source, limit: int) -> AbstractContextManager[BinaryIO]:
    """Open a source. A folder may hold millions of small files, so each is read in one call."""
    if source.size is None or source.size > SMALL_FILE or not source.has_ranges:
        return open_seekable(source, limit)
    with Opened(source) as reader:
        return io.BytesIO(reader.read(0, source.size))


@contextmanager
def opened(format: Format, source: Source, title: str) -> Iterator[tuple[BinaryIO, Limits]]:
    """Open a source as a seekable file. If that means holding it, the rest of the room is left."""
    with _seekable(source, format.reading.spare // 2) as file, blamed(source, title):
        held = len(file.getvalue()) if isinstance(file, io.BytesIO) else 0
        yield file, Limits(format, source, held)


class DocumentFormat(Text):
    """A file is one document. Its text is then cut and counted as plain text is."""

    title: str  # as in "cannot read it as PDF"
    shares_frames = False

    def text(self, file: BinaryIO, limits: Limits) -> Iterable[str]:
        """Yield the text that a reader sees, in parts that are joined with nothing between them."""
        raise NotImplementedError

    def is_divisible(self, source: Source) -> bool:
        return False

    def chunks(self, source: Source) -> Iterator[bytes]:
        with opened(self, source, self.title) as (file, limits):
            for part in self.text(file, limits):
                for start in range(0, len(part), STEP):
                    yield part[start : start + STEP].replace("\0", " ").encode(errors="replace")
        self.advance(source.size or 0)

    def text_chunks(self, source: Source) -> Iterator[bytes] | None:
        """Return a document's chunks, or None if it is left out.

        Nothing can be taken back from a count, so --errors skip reads ahead as far as there is
        room. Damage beyond that is an error.
        """
        is_skipping = self.options.errors == "skip"
        chunks, ahead, size = self.chunks(source), [], 0
        try:
            for chunk in chunks:
                ahead.append(chunk)
                if (size := size + len(chunk)) > is_skipping * self.reading.largest:
                    break
        except NoText as why:
            self.notes.leave_out("textless", f"{source.label} ({why})")
        except Unreadable as error:
            if not is_skipping:
                raise Unreadable(f"{str(error).rstrip('.')}. --errors skip leaves it out") from None
            cause = str(error).removeprefix(f"{source.label}: ")
            self.notes.leave_out("damaged", f"{source.label} ({cause})")
        else:
            return chain(ahead, chunks)
        self.advance(source.size or 0)
        return None


class TableFormat(Format):
    """A file holds records, which the process that reads it also parses."""

    title: str
    shares_frames = False

    def documents(
        self, file: BinaryIO, limits: Limits, piece: Piece
    ) -> Iterable[tuple[int, Documents]]:
        """Yield a piece's documents, each time after the number of records before them."""
        raise NotImplementedError

    def frames(self, piece: Piece) -> Iterator[Frame]:
        with opened(self, piece.source, self.title) as (file, limits):
            for before, documents in self.documents(file, limits, piece):
                yield Frame(piece.source, b"", 0, 0, before, state=documents)
                del documents
        self.advance(piece.end - piece.start)

    def parse(self, frame: Frame) -> Iterator[Documents]:
        yield frame.state


class ColumnarFormat(TableFormat):
    """pyarrow reads a file, in parts that workers can share."""

    def reader(self, file: BinaryIO, limits: Limits) -> Any:
        """Return an object whose `documents(piece)` does what this class's method does."""
        raise NotImplementedError

    def is_divisible(self, source: Source) -> bool:
        return source.has_ranges

    def documents(
        self, file: BinaryIO, limits: Limits, piece: Piece
    ) -> Iterator[tuple[int, Documents]]:
        from wordtally.inputs.columnar.records import direct

        with direct(file, piece.source) as file:
            yield from self.reader(file, limits).documents(piece)
