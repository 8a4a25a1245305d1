"""Parquet, by row group.

A file's groups are spread evenly over its bytes, so that splits are planned as they are for text,
and the driver reads no footer.
"""

from collections.abc import Iterator

from wordtally.inputs.formats.base import Format
from wordtally.inputs.frames import Documents, Frame, Piece
from wordtally.inputs.sources import Source


class Parquet(Format):
    shares_frames = False

    def is_divisible(self, source: Source) -> bool:
        return source.size is not None and not source.codec

    def frames(self, piece: Piece) -> Iterator[Frame]:
        from wordtally.inputs.row_groups import parquet_documents

        for before, documents in parquet_documents(piece, self.reading, self.notes):
            yield Frame(piece.source, b"", 0, 0, before, state=documents)
        self.advance(piece.end - piece.start)

    def parse(self, frame: Frame) -> Iterator[Documents]:
        yield frame.state


FORMAT = Parquet
