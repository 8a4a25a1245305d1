"""The text formats. A layout is small and picklable, so that reducers format their own rows."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from wordtally._native.core.columns import Text
from wordtally._native.core.tuples import NamedTuple
from wordtally._native.write.formatting import LineFormatter
from wordtally.batches import Batch, Batches, Field, cut, text_size

LARGEST_PART = 512 << 10  # of text, before it is escaped


class Layout(NamedTuple):
    leads: list[bytes]  # what comes before each column, and after the last
    styles: list[str]
    header: bytes = b""

    def formatter(self) -> Callable[[Batch], Any]:
        """Return a function from a batch to its text, which is valid until the next call."""
        return LineFormatter(self.leads, self.styles).format

    def format(self, batches: Batches) -> Iterator[Any]:
        format = self.formatter()
        for batch in batches:
            yield from self.parts(batch, format)

    def parts(self, batch: Batch, format: Callable[[Batch], Any]) -> Iterator[Any]:
        """Yield a batch's text in parts, since escapes can make it six times as large."""
        rows = len(batch[0])
        if text_size(batch) <= LARGEST_PART:
            yield format(batch)
        elif rows > 1:
            yield from self.parts(cut(batch, 0, rows // 2), format)
            yield from self.parts(cut(batch, rows // 2, rows), format)
        else:
            for lead, style, column in zip(self.leads, self.styles, batch, strict=False):
                yield lead
                yield from _value_parts(column, style)
            yield self.leads[-1]


def _value_parts(column: Any, style: str) -> Iterator[Any]:
    """Yield the text of a column's only value. In JSON, each byte is escaped by itself."""
    format = LineFormatter([b"", b""], [style]).format
    if style != "json" or not isinstance(column, Text):
        yield format((column,))
        return
    value = column[0]
    yield b'"'
    for start in range(0, len(value), LARGEST_PART):
        yield bytes(format((Text.of([value[start : start + LARGEST_PART]]),)))[1:-1]
    yield b'"'


def separated(separator: bytes, styles: list[str], header: bytes = b"") -> Layout:
    return Layout([b"", *[separator] * (len(styles) - 1), b"\n"], styles, header)


def layout_for(format: str, fields: Sequence[Field]) -> Layout:
    names = [field.name.encode() for field in fields]
    if format == "csv":
        return separated(b",", ["csv"] * len(fields), b",".join(names) + b"\n")
    if format == "jsonl":
        leads = [(b"," if i else b"{") + b'"%s":' % name for i, name in enumerate(names)]
        return Layout([*leads, b"}\n"], ["json"] * len(fields))
    return separated(b"\t", ["escaped" if field.has_blanks else "raw" for field in fields])
