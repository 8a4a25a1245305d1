"""The text formats. A layout is small and picklable, so that reducers format their own rows."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from wordtally._native.formatting import LineFormatter
from wordtally.batches import Batches, Field


class Layout(NamedTuple):
    leads: list[bytes]  # what comes before each column, and after the last
    styles: list[str]
    header: bytes = b""

    def format(self, batches: Batches) -> Iterator[Any]:
        """Chunks of text, each valid until the next."""
        return map(LineFormatter(self.leads, self.styles).format, batches)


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
