"""The caller's own strings, as blocks."""

from collections.abc import Iterable, Iterator, Mapping
from importlib.util import find_spec
from typing import Any

from wordtally._native.parse.records import pack_strings
from wordtally.errors import UsageError, reason
from wordtally.inputs.blocks import Block
from wordtally.inputs.fields import WrongShape
from wordtally.inputs.sources import Source


def is_arrow_column(texts: Any) -> bool:
    if str(getattr(texts, "dtype", "")).lower() == "object":  # it holds Python objects
        return False
    exports = hasattr(texts, "__arrow_c_stream__") or hasattr(texts, "__arrow_c_array__")
    return exports and find_spec("pyarrow") is not None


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


def text_blocks(source: Source, step: int) -> Iterator[Block]:
    if is_arrow_column(source.texts):
        from wordtally.inputs.arrow import column_blocks, pa

        try:
            yield from column_blocks(source, step)
        except MemoryError:
            raise
        except WrongShape as error:
            raise UsageError(f"the column {error}") from None
        except (pa.ArrowException, UnicodeError) as error:
            raise UsageError(f"the texts cannot be read as strings: {reason(error)}") from None
        except TypeError as error:
            raise UsageError(f"the texts must be strings, not {error}") from None
        return
    strings, before = iter(source.texts), 0
    while True:
        data, ends = pack_strings(strings, step)
        if not (rows := len(ends)):
            return
        yield Block(source, data, 0, ends[rows - 1], before, record=before, ends=ends)
        before += rows
