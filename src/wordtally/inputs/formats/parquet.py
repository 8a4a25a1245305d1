"""Parquet, by row group.

A file's groups are spread evenly over its bytes, so that splits are planned as they are for text,
and the driver reads no footer.
"""

from collections.abc import Iterator
from typing import BinaryIO

from wordtally.inputs.formats.library import TableFormat
from wordtally.inputs.formats.limits import Limits
from wordtally.inputs.frames import Documents, Piece
from wordtally.inputs.sources import Source


class Parquet(TableFormat):
    title = "Parquet"

    def is_divisible(self, source: Source) -> bool:
        return source.has_ranges

    def documents(
        self, file: BinaryIO, limits: Limits, piece: Piece
    ) -> Iterator[tuple[int, Documents]]:
        from wordtally.inputs.columnar.records import direct
        from wordtally.inputs.columnar.row_groups import RowGroups

        with direct(file, piece.source) as file:
            yield from RowGroups(file, limits).documents(piece)


FORMAT = Parquet
