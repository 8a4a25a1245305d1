"""Arrow's own files and streams, as Feather and Hugging Face datasets use them, by batch."""

from collections.abc import Iterator
from typing import BinaryIO

from wordtally.inputs.formats.library import TableFormat
from wordtally.inputs.formats.limits import Limits
from wordtally.inputs.frames import Documents, Piece
from wordtally.inputs.sources import Source


class Arrow(TableFormat):
    title = "Arrow"

    def is_divisible(self, source: Source) -> bool:
        return source.has_ranges

    def documents(
        self, file: BinaryIO, limits: Limits, piece: Piece
    ) -> Iterator[tuple[int, Documents]]:
        from wordtally.inputs.columnar.messages import Messages
        from wordtally.inputs.columnar.records import direct

        with direct(file, piece.source) as file:
            yield from Messages(file, limits).documents(piece)


FORMAT = Arrow
