"""The list of phrases that --only names. A file is read again by each process that needs it."""

import os
import stat
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, BinaryIO

from wordtally._native.core.tuples import NamedTuple
from wordtally.errors import InputError, reason

TALLY_START = b"\x89TALLY"
BLOCK_BYTES = 1 << 18
BLOCK_LINES = 2048
LONGEST_LINE = 4 << 20


class Survey(NamedTuple):
    """What a list comes to, once it is tokenized."""

    phrases: int
    size: int
    lengths: frozenset[int]  # in tokens
    barren: int  # lines that gave no phrase
    first_barren: str


class PhraseList:
    """Lines in memory, or else a file of lines or a tally at `path`."""

    def __init__(
        self,
        name: str,
        lines: list[bytes] | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.name, self.lines, self.path = name, lines, os.path.abspath(name)
        self.settings = settings  # of the tally whose words the lines are
        self.is_tally = False
        self.stamp: tuple[int, int] | None = None
        self.survey: Survey | None = None  # the driver fills it in, and it travels to the workers

    @classmethod
    def of_file(cls, name: str) -> "PhraseList":
        phrases = cls(name)
        with phrases.open() as file:
            phrases.is_tally = file.peek(len(TALLY_START)).startswith(TALLY_START)
            if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                return phrases
            if phrases.is_tally:
                raise InputError(f"{name}: a tally must be a file, not a stream")
            return cls(name, [line for block in _lines_in(file, name) for line in block])

    def open(self) -> Any:
        """Open the file, which must be as it was the first time."""
        try:
            file = open(self.path, "rb")  # noqa: SIM115
        except OSError as error:
            raise InputError(f"{self.name}: cannot read the phrases: {reason(error)}") from None
        status = os.fstat(file.fileno())
        self.stamp = self.stamp or (status.st_size, status.st_mtime_ns)
        if self.stamp != (status.st_size, status.st_mtime_ns):
            file.close()
            raise InputError(f"{self.name} changed during the job; run it again")
        return file

    def blocks(self) -> Iterator[list[bytes]]:
        """Yield the lines, a few thousand at a time and without their ends."""
        if self.lines is None:
            with self.open() as file:
                yield from _lines_in(file, self.name)
            return
        for start in range(0, len(self.lines), BLOCK_LINES):
            yield self.lines[start : start + BLOCK_LINES]

    def portable(self) -> "PhraseList":
        """Return a list that workers on other machines can read. A tally must be shared."""
        if self.is_tally or self.lines is not None:
            return self
        return PhraseList(self.name, [line for block in self.blocks() for line in block])

    @cached_property
    def digest(self) -> str:
        """A short stand-in for the list, for a tally's settings and for --resume."""
        from isal.isal_zlib import crc32

        size = checksum = 0
        for data in self._content():
            size, checksum = size + len(data), crc32(data, checksum)
        return f"{size} bytes, {checksum:08x}"

    def _content(self) -> Iterator[bytes]:
        if self.is_tally:
            with self.open() as file:
                yield from iter(lambda: file.read(BLOCK_BYTES), b"")
        else:
            yield from (b"\n".join([*filter(None, lines), b""]) for lines in self.blocks())

    def __repr__(self) -> str:
        return f"<phrases: {self.digest}>"


def _lines_in(file: BinaryIO, name: str) -> Iterator[list[bytes]]:
    rest = file.read(len(BOM_UTF8)).removeprefix(BOM_UTF8)
    while (more := file.read(BLOCK_BYTES)) or rest:
        data = rest + more
        # A CR that ends the data may be half of a CRLF.
        end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1 if more else len(data)
        data, rest = data[:end], data[end:]
        if b"\0" in data or not _is_utf8(data):
            raise InputError(f"{name}: the phrases are not UTF-8 text; save the file as UTF-8")
        if len(rest) > LONGEST_LINE:
            raise InputError(f"{name}: a line is longer than {LONGEST_LINE >> 20} MiB")
        yield data.splitlines()


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def parse_phrases(value: Any) -> PhraseList:
    if isinstance(value, PhraseList):
        return value
    if isinstance(value, str | os.PathLike):
        return PhraseList.of_file(os.fsdecode(value))
    try:
        lines = [str.encode(phrase, errors="replace") for phrase in value]
    except TypeError:
        raise ValueError("give a file, a list of strings or a Tally") from None
    return PhraseList("the list of phrases", lines, getattr(value, "settings", None))
