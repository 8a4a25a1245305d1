"""Reads the row groups of a Parquet file, in batches that fit in memory once they have expanded."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any, BinaryIO

from wordtally._native.parse.dictionaries import longest_entry
from wordtally.errors import import_extra
from wordtally.inputs.columnar.columns import VALUE_BYTES, pa
from wordtally.inputs.columnar.pages import pages_of
from wordtally.inputs.columnar.records import BATCH, COPIES, Records, owns
from wordtally.inputs.formats.limits import Limits
from wordtally.inputs.frames import Documents, Piece
from wordtally.inputs.paths import EACH, Path

pq: Any = import_extra("pyarrow.parquet", "arrow")

BUFFER = 1 << 20
LARGEST_BATCH = 256 << 20  # however much memory there is


def _selected(schema: Any, path: Path) -> str | None:
    """Return the name of the least part of the file that holds a path."""
    names, kind = [], schema
    for step in path:
        if step is EACH or not isinstance(kind, pa.Schema | pa.StructType):
            break
        if kind.get_field_index(step) < 0:
            break
        names.append(step)
        kind = kind.field(step).type
    return ".".join(names) or None


class RowGroups:
    def __init__(self, file: BinaryIO, limits: Limits) -> None:
        self.file, self.limits = file, limits
        self.parquet = pq.ParquetFile(
            file, buffer_size=BUFFER, pre_buffer=False, page_checksum_verification=True
        )
        self.has_budget = bool(limits.options.memory or limits.options.scheduler)
        schema = self.parquet.schema_arrow
        self.records = Records(schema, limits)
        selected = {_selected(schema, path) for path in self.records.paths.values()}
        self.columns = sorted(filter(None, selected))
        self.leaves = [
            leaf
            for leaf, column in enumerate(self.parquet.schema)
            if any(f"{column.path}.".startswith(f"{name}.") for name in self.columns)
        ]
        self.most = min(limits.room // (2 * COPIES), LARGEST_BATCH)  # bytes in a batch

    def documents(self, piece: Piece) -> Iterator[tuple[int, Documents]]:
        """Yield the documents of a piece's groups, each after the number of rows before them."""
        metadata, before = self.parquet.metadata, 0
        for index in range(groups := metadata.num_row_groups):
            group, at = metadata.row_group(index), before
            before += group.num_rows
            if not group.num_rows or not owns(piece, index, groups):
                continue
            rows = self._batch_rows(index, group)
            for batch in self.parquet.iter_batches(rows, [index], self.columns, use_threads=False):
                for documents, taken in self.records.documents(batch):
                    yield at, documents
                    at += taken
            if at != before:
                raise ValueError(f"row group {index} has fewer rows than the footer says")

    def _batch_rows(self, index: int, group: Any) -> int:
        """Return how many rows to read at a time, or refuse a group that cannot fit."""
        chunks = [group.column(leaf) for leaf in self.leaves]
        size = sum(c.total_uncompressed_size + VALUE_BYTES * c.num_values for c in chunks)
        rows = max(1, BATCH * group.num_rows // max(size, VALUE_BYTES * group.num_rows))
        held = widest = 0  # for pages, and for the widest rows
        for chunk in chunks:
            values = -(-chunk.num_values // group.num_rows)  # in a row, on average
            longest = repeated = 0
            if size > self.most or "DELTA_BYTE_ARRAY" in chunk.encodings:
                for_pages, longest = self._page_needs(chunk)
                held += for_pages
                self.limits.hold(held, f"a page of row group {index}")
            if chunk.physical_type == "BYTE_ARRAY":
                repeated = self._longest_repeated(index, chunk, rows * values)
            widest += values * (VALUE_BYTES + max(longest, repeated))
            # A batch has one row at least, and one row may repeat a value any number of times.
            row = values * (VALUE_BYTES + repeated)
            self.limits.hold(held + row, f"a record of row group {index}")
        free = min(self.most, (self.limits.room - held) // COPIES)
        return max(1, min(rows, free // max(widest, 1)))

    def _page_needs(self, chunk: Any) -> tuple[int, int]:
        """Return the memory that a chunk's pages take, and the size of a value in the fullest.

        Where each value shares a prefix with the one before, any may be as long as its page.
        """
        dictionary = largest = longest = 0
        shares_prefixes = "DELTA_BYTE_ARRAY" in chunk.encodings
        for page in pages_of(self.file, chunk):
            largest = max(largest, page.size + page.stored)
            if page.is_dictionary:
                dictionary = page.size
            else:
                longest = max(longest, page.size // (1 if shares_prefixes else page.values or 1))
        return dictionary + largest, longest

    def _longest_repeated(self, index: int, chunk: Any, in_batch: int) -> int:
        """Return the length of the longest value in a dictionary, or 0 if it cannot matter.

        A value is stored once however often it is used, so the file's size says nothing of this.
        """
        pages = pages_of(self.file, chunk)
        if not (first := next(pages, None)) or not first.is_dictionary:
            return 0
        if first.size * in_batch <= self.most:
            return 0
        uses = sum(page.values for page in takewhile(lambda page: page.uses_dictionary, pages))
        if first.size * (1 + uses - first.values) <= self.most:
            return 0
        if first.size > BUFFER and not self.has_budget:  # it would be expanded twice
            return first.size // (first.values or 1)
        self.limits.hold(first.size + first.stored, f"a page of row group {index}")
        self.file.seek(first.start)
        page = self.file.read(first.stored)
        if chunk.compression != "UNCOMPRESSED":
            codec = "lz4_raw" if chunk.compression == "LZ4" else chunk.compression
            try:
                page = pa.decompress(page, first.size, codec)
            except (OSError, ValueError):  # Hadoop's LZ4 has no codec of its own in pyarrow
                return first.size
        return longest_entry(page)
