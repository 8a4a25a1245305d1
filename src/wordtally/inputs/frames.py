"""What passes from files to mappers, and the limits on its size.

piece ─ Format.frames ─▶ frames ─ Format.parse ─▶ documents ─▶ mapper
"""

from collections.abc import Mapping, Sequence
from typing import Any

from wordtally._native.core.columns import Numbers
from wordtally._native.core.tuples import NamedTuple
from wordtally.inputs.sources import Source
from wordtally.options import Options
from wordtally.options.formats import DOCUMENTS

MARK = b"\xef\xbb\xbf"
MAX_TOKEN = 16 << 20
MAX_RECORD = 1 << 30
RECORD_COPIES = 8  # of a record's size, in memory while it is parsed
STEP = 2 << 20
RECORD_STEP = 256 << 10  # smaller, since each record costs memory however short it is

Column = Sequence[str | None]


class Reading(NamedTuple):
    """How a job reads its sources."""

    options: Options
    kind: str  # DOCUMENTS or RECORDS
    spare: int  # memory for a decoder's window, a record or a row group
    longest: int = MAX_TOKEN  # token
    step: int = STEP  # the usual size of a frame of a file
    apart: bool = False  # the mapper must know where each document ends
    exact: bool = False  # no line end may be added to a document
    whole: bool = False  # no document may be cut

    @property
    def by_file(self) -> bool:
        """Whether each file is one document."""
        options = self.options
        return self.kind == DOCUMENTS and options.documents == "files" and not options.separator

    @property
    def largest(self) -> int:
        """The limit on the size of a record, or of anything else that is held whole."""
        return min(MAX_RECORD, self.spare // RECORD_COPIES)


class Piece(NamedTuple):
    """A range of a source's stored bytes."""

    source: Source
    start: int
    end: int

    @property
    def is_whole(self) -> bool:
        return self.start == 0 and self.end == self.source.size


class Frame(NamedTuple):
    """Whole tokens, lines or records of one source, which any worker can parse."""

    source: Source
    data: Any
    start: int
    end: int
    offset: int = 0  # the bytes or the records before it: at least one for each document
    last: bool = False  # it ends its source
    line: int | None = None  # how many lines come before it, if that is known
    state: Any = None  # whatever else its format needs, such as a table's header
    context: tuple[bytes, ...] = ()  # the tokens before it that n-grams need
    is_light: bool = True  # all but its data is small, so it can wait in a pipe


class Documents(NamedTuple):
    """The text data[start:end], parsed and ready to count."""

    data: Any
    start: int
    end: int
    ends: Numbers | None = None  # after each document, from `start`; None if not `apart`
    columns: Mapping[str, Column] = {}  # by field: what --id-field, --by and --where need
    places: Sequence[int] | None = None  # of each among the records, if not 0, 1, 2 and so on
    records: int | None = None  # how many were parsed, if that is not the number of documents

    @classmethod
    def of(cls, packed: tuple[Any, Numbers], *more: Any) -> "Documents":
        """Wrap what one of the native packing functions returns."""
        text, ends = packed
        return cls(text, 0, ends[len(ends) - 1] if len(ends) else 0, ends, *more)
