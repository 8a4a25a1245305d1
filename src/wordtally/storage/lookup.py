"""Finding keys in a run, without reading the rest of it.

The index narrows a search to a stretch of blocks. That is one block as a rule, but the index has no
entry between keys that share their first 256 bytes. So the blocks of a stretch are listed once,
from their sizes alone, and are then searched by bisection.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache, partial

from wordtally._native.write.blocks import HEADER_SIZE, Damaged, block_size
from wordtally.batches import Batch, cut
from wordtally.storage.files import FileReader, Reader
from wordtally.storage.runs import Run, checked, read_blocks, read_failure, read_index, stretch_of
from wordtally.system.files import map_file

CACHED_BLOCKS, CACHED_BYTES = 256, 32 << 20


class _MappedFile(Reader):
    def read(self, offset: int, size: int) -> bytes:
        if self.data.size() < len(self.data):  # touching a page that is gone would be SIGBUS
            raise Damaged
        return super().read(offset, size)


def _block_at(reader: Reader, end: int, width: int, offset: int) -> tuple[Batch, int]:
    batch, following = next(read_blocks(reader, offset, end))
    return checked(batch, width), following


def _block_offsets(reader: Reader, start: int, end: int) -> "array[int]":
    offsets = array("q")
    while start < end:
        offsets.append(start)
        start += block_size(reader.read(start, HEADER_SIZE), 0)
    return offsets


class Lookup:
    """Finds the rows of a run that has `width` columns of numbers."""

    def __init__(self, run: Run, width: int) -> None:
        self.run = run
        try:
            reader = run.blob.open()
            if isinstance(reader, FileReader):
                with reader as file:
                    reader = _MappedFile(map_file(file.fd))
            self._index = read_index(reader, run)
        except (OSError, ValueError) as error:
            raise read_failure(run.name, run.blob, error) from None
        cached = max(1, min(CACHED_BLOCKS, CACHED_BYTES // max(run.largest, 1)))
        self._block_at = lru_cache(cached)(partial(_block_at, reader, run.end, width))
        self._block_offsets = lru_cache(None)(partial(_block_offsets, reader))

    def _last_key(self, offset: int) -> bytes:
        keys = self._block_at(offset)[0][0]
        return keys[len(keys) - 1]  # type: ignore[no-any-return]

    def _seek(self, key: bytes) -> int:
        """Return the offset of the only block that could hold the key."""
        offsets = self._block_offsets(*stretch_of(self.run, self._index, key))
        if len(offsets) < 2:
            return offsets[0] if offsets else self.run.end
        return offsets[bisect_left(offsets, key, hi=len(offsets) - 1, key=self._last_key)]

    def find(self, key: bytes) -> list[int] | None:
        """Return the key's values, if it is there."""
        try:
            if (offset := self._seek(key)) == self.run.end:
                return None
            keys, *values = self._block_at(offset)[0]
        except (OSError, Damaged) as error:
            raise read_failure(self.run.name, self.run.blob, error) from None
        row = keys.bisect(key)
        return [column[row] for column in values] if row < len(keys) and keys[row] == key else None

    def starting_with(self, prefix: bytes) -> Iterator[Batch]:
        """Yield the rows whose keys start with the prefix, in order."""
        high = prefix + b"\xff\xff"  # no text goes on so
        try:
            offset = self._seek(prefix)
            while offset < self.run.end:
                batch, offset = self._block_at(offset)
                first, stop = batch[0].bisect(prefix), batch[0].bisect(high)
                if first < stop:
                    yield cut(batch, first, stop)
                if stop < len(batch[0]):
                    return
        except (OSError, Damaged) as error:
            raise read_failure(self.run.name, self.run.blob, error) from None
