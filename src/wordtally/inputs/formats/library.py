"""What the formats that a library parses share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from wordtally.errors import Error, InputError, reason
from wordtally.inputs.decoding import open_seekable
from wordtally.inputs.formats.text import Text
from wordtally.inputs.frames import Frame
from wordtally.inputs.sources import Source


class NoText(Exception):
    """A document has no text to read, as a scan has none. It is left out, and that is reported."""


@contextmanager
def blamed(source: Source, title: str) -> Iterator[None]:
    """Turn whatever a library raises into one line that names the file."""
    try:
        yield
    except (Error, MemoryError, NoText):
        raise
    except Exception as error:
        raise InputError(f"{source.label}: cannot read it as {title}: {reason(error)}") from None


class DocumentFormat(Text):
    """A file is one document. Its text is then cut and counted as plain text is."""

    title: str  # as in "cannot read it as PDF"
    shares_frames = False

    def text(self, file: BinaryIO, source: Source) -> Iterable[str]:
        """The text that a reader sees, in parts that are joined with nothing between them."""
        raise NotImplementedError

    def is_divisible(self, source: Source) -> bool:
        return False

    def chunks(self, source: Source) -> Iterator[bytes]:
        with open_seekable(source, self.reading.spare) as file, blamed(source, self.title):
            for part in self.text(file, source):
                yield part.replace("\0", " ").encode(errors="replace")
        self.advance(source.size or 0)

    def of_stream(self, source: Source) -> Iterator[Frame]:
        try:
            yield from super().of_stream(source)
        except NoText as why:
            self.notes.leave_out("textless", f"{source.label} ({why})")
            self.advance(source.size or 0)

    def is_text(self, source: Source, head: bytes, report: bool = True) -> bool:
        return True
