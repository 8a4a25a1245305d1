"""What a library's format does with a source that it has opened: hold it, and decode it."""

from typing import BinaryIO

from wordtally._native.tokenize.repair import is_utf8
from wordtally.errors import InputError
from wordtally.inputs.formats.base import Format
from wordtally.inputs.sources import Source


class Damaged(ValueError):
    """A file cannot be read as its format. The message says why, without naming the file."""


class Limits:
    """The memory and the options with which one source is read."""

    def __init__(self, format: Format, source: Source, held: int = 0) -> None:
        """`held` is the memory that the source already takes."""
        self.format, self.source, self.held = format, source, held
        self.options, self.notes = format.options, format.notes
        self.room = format.reading.spare - held

    def hold(self, size: int, what: str = "it") -> None:
        """Refuse the source if something takes `size` bytes of memory, and there are fewer."""
        self.format.hold(self.held + size, self.source, what)

    def read(self, file: BinaryIO, copies: int, more: int = 0) -> bytes:
        """Read all of a file, if there is room for so many copies of it and `more` bytes."""
        size = file.seek(0, 2)
        self.hold(copies * size + more)
        file.seek(0)
        return file.read(size)

    def note_replaced(self) -> None:
        self.notes.replaced.add(self.source.name)

    def invalid(self, encoding: str, place: str = "") -> InputError:
        return InputError(
            f"{self.source.label}: invalid {encoding}{place}; name its encoding with --encoding,"
            " or use --errors replace"
        )

    def as_utf8(self, data: bytes, declared: str | None, is_lenient: bool = False) -> bytes:
        """Convert text from its declared encoding or, if it has none that fits, from --encoding."""
        given = self.options.encoding
        codecs = [declared, given] if declared and given != "utf-8" else [declared or given]
        for codec in codecs:
            if codec == "utf-8" and is_utf8(data, 0, len(data)):
                return data
            try:
                return data.decode(codec).encode(errors="replace")
            except UnicodeDecodeError as error:
                offset = error.start
        if self.options.errors == "strict" and not is_lenient:
            raise self.invalid(codec, f" at offset {offset}")
        self.note_replaced()
        return data.decode(codecs[0], "replace").encode(errors="replace")
