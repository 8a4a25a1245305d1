"""The caller's own strings, or an Arrow column of them. Each is one document."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set, ValuesView
from importlib.util import find_spec
from typing import Any

from wordtally._native.parse.records import pack_strings
from wordtally.errors import UsageError, reason
from wordtally.inputs.formats.base import Format
from wordtally.inputs.frames import STEP, Documents, Frame, Piece
from wordtally.inputs.paths import WrongShape
from wordtally.inputs.sources import Source


def is_arrow_column(texts: Any) -> bool:
    if str(getattr(texts, "dtype", "")).lower() == "object":  # it holds Python objects
        return False
    exports = hasattr(texts, "__arrow_c_stream__") or hasattr(texts, "__arrow_c_array__")
    return exports and find_spec("pyarrow") is not None


def can_be_read_again(texts: Any) -> bool:
    """Only known containers can: a wrapper such as tqdm has a length even around a generator."""
    return isinstance(texts, Sequence | Set | ValuesView) or hasattr(texts, "__array__")


def texts_source(texts: Any) -> Source:
    if isinstance(texts, str | bytes) or not (
        isinstance(texts, Iterable) or is_arrow_column(texts)
    ):
        raise UsageError("give an iterable of str, such as [text]")
    if isinstance(texts, Mapping):
        raise UsageError("give the keys() or the values() of a mapping")
    if hasattr(texts, "columns"):
        raise UsageError("give one column of the table, such as table['text']")
    return Source("", "", None, texts=texts)


def _of_column(column: Any, step: int, exact: bool) -> Iterator[Documents]:
    from wordtally.inputs.columnar.columns import column_documents, pa

    try:
        yield from column_documents(column, step, exact)
    except MemoryError:
        raise
    except WrongShape as error:
        raise UsageError(f"the column {error}") from None
    except (pa.ArrowException, UnicodeError) as error:
        raise UsageError(f"the texts cannot be read as strings: {reason(error)}") from None
    except TypeError as error:
        raise UsageError(f"the texts must be strings, not {error}") from None


def _of_strings(strings: Iterator[Any], step: int, exact: bool) -> Iterator[Documents]:
    while len((packed := pack_strings(strings, step, exact))[1]):
        yield Documents.of(packed)


class Strings(Format):
    def frames(self, piece: Piece) -> Iterator[Frame]:
        source, texts, before = piece.source._replace(texts=None), piece.source.texts, 0
        step, exact = min(self.options.split_size or STEP, STEP) // 2 + 1, self.reading.exact
        is_column = is_arrow_column(texts)
        for found in (
            _of_column(texts, step, exact) if is_column else _of_strings(iter(texts), step, exact)
        ):
            self.advance(found.end)
            yield Frame(source, found.data, 0, found.end, before, state=found.ends, is_light=False)
            before += len(found.ends or ())

    def parse(self, frame: Frame) -> Iterator[Documents]:
        yield Documents(frame.data, frame.start, frame.end, frame.state)


FORMAT = Strings
