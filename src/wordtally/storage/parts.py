"""Parts: finished text that a reducer leaves for the driver to copy into the output."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from isal.isal_zlib import crc32

from wordtally._native.blocks import Damaged
from wordtally.storage.blobs import Blob, BlobWriter, Store
from wordtally.storage.runs import read_failure


class Part(NamedTuple):
    blob: Blob
    checksum: int


def write_part(store: Store, chunks: Iterable[Any]) -> Part:
    checksum = 0
    with BlobWriter(store) as blob:
        for chunk in chunks:
            checksum = crc32(chunk, checksum)
            blob.write(chunk)
        return Part(blob.finish(), checksum)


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
