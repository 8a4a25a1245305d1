"""The text formats. A layout is small and picklable, so that reducers format their own rows."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from wordtally._native.write.formatting import LineFormatter
from wordtally.batches import Batch, Batches, Field


class Layout(NamedTuple):
    leads: list[bytes]  # what comes before each column, and after the last
    styles: list[str]
    header: bytes = b""

    def formatter(self) -> Callable[[Batch], Any]:
        """Return a function from a batch to its text, which is valid until the next call."""
        return LineFormatter(self.leads, self.styles).format

    def format(self, batches: Batches) -> Iterator[Any]:
        return map(self.formatter(), batches)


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
