"""Parts: finished text that a reducer leaves for the driver to copy into the output."""

from collections.abc import Callable, Iterator
from typing import Any

from isal.isal_zlib import crc32

from wordtally._native.core.tuples import NamedTuple
from wordtally._native.write.blocks import Damaged
from wordtally.batches import Batch
from wordtally.storage.blobs import Blob, BlobWriter
from wordtally.storage.runs import read_failure


class Part(NamedTuple):
    blob: Blob
    checksum: int


class PartOutlet:
    """Takes batches, and gives the part that holds their text: or nothing, if there is none."""

    def __init__(self, blob: BlobWriter, format: Callable[[Batch], Any]) -> None:
        self.blob, self.format, self.checksum = blob, format, 0

    def add(self, batch: Batch) -> None:
        self.write(self.format(batch))

    def write(self, text: Any) -> None:
        self.checksum = crc32(text, self.checksum)
        self.blob.write(text)

    def finish(self) -> list[Part]:
        return [Part(self.blob.finish(), self.checksum)] if self.blob.size else []


def read_part(part: Part) -> Iterator[bytes]:
    checksum = 0
    try:
        with part.blob.open() as reader:
            step = 8 << 20 if "://" in part.blob.location else 256 << 10
            for chunk in reader.chunks(0, part.blob.size, step):
                checksum = crc32(chunk, checksum)
                yield chunk
        if checksum != part.checksum:
            raise Damaged
    except (OSError, Damaged) as error:
        raise read_failure(None, part.blob, error) from None
