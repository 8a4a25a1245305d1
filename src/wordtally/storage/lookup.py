"""Looking single words up in a run, without reading the rest of it."""

import mmap
from functools import lru_cache, partial

from wordtally._native.write.blocks import Damaged
from wordtally.batches import Batch
from wordtally.storage.files import FileReader, Reader
from wordtally.storage.runs import Run, checked, offset_of, read_blocks, read_failure, read_index

CACHED_BLOCKS = 256


class _MappedFile(Reader):
    def read(self, offset: int, size: int) -> bytes:
        if self.data.size() < len(self.data):  # touching a page that is gone would be SIGBUS
            raise Damaged
        return super().read(offset, size)


def _block_at(reader: Reader, end: int, width: int, offset: int) -> tuple[Batch, int]:
    batch, following = next(read_blocks(reader, offset, end))
    return checked(batch, width), following


class Lookup:
    def __init__(self, run: Run, width: int) -> None:
        self.run = run
        try:
            reader = run.blob.open()
            if isinstance(reader, FileReader):
                with reader as file:
                    reader = _MappedFile(mmap.mmap(file.fd, 0, prot=mmap.PROT_READ))
            self.index = read_index(reader, run)
        except (OSError, ValueError) as error:
            raise read_failure(run.name, run.blob, error) from None
        self.block_at = lru_cache(CACHED_BLOCKS)(partial(_block_at, reader, run.end, width))

    def find(self, word: str) -> list[int] | None:
        """The word's values, if it is there."""
        key = word.encode(errors="surrogatepass")
        try:
            offset = offset_of(self.run, self.index, key)
            while offset < self.run.end:
                (keys, *values), offset = self.block_at(offset)
                if (row := keys.bisect(key)) < len(keys):
                    return [column[row] for column in values] if keys[row] == key else None
        except (OSError, Damaged) as error:
            raise read_failure(self.run.name, self.run.blob, error) from None
        return None
