"""The bytes of one member of a zip file.

    ┌──────────────────────┬──────┬───────┬─────────────────┬───────────────────────┐
    │ header, of 30 bytes  │ name │ extra │ compressed data │ descriptor (optional) │
    └──────────────────────┴──────┴───────┴─────────────────┴───────────────────────┘

`zipfile` reads a member only after it has read the list of all the members, which no worker should
have to do. That list gives a member's method, size and checksum, and they travel with its source.
"""

import struct
from collections.abc import Iterator
from itertools import chain
from typing import Any

from isal import igzip_lib
from isal.isal_zlib import crc32

from wordtally.compression import CHUNK, decompressor
from wordtally.errors import Error, InputError, reason
from wordtally.inputs.readers import Chunks
from wordtally.storage.files import Reader

HEADER = struct.Struct("<4s22xHH")  # the signature, and the lengths of the name and the extra
SIGNATURE = b"PK\x03\x04"
STORED, DEFLATE, LZMA = 0, 8, 14
CODECS = {12: "bzip2", 93: "zstd", 95: "xz"}
METHODS = (STORED, DEFLATE, LZMA, *CODECS)
LARGEST_WINDOW = 64 << 20  # for the methods other than deflate


def damaged(name: str, cause: str) -> InputError:
    return InputError(f"{name}: this member of the archive is damaged: {cause}")


def data_start(reader: Reader, name: str) -> int:
    """Return where a member's data starts, given a reader that starts at its header."""
    header = reader.read(0, HEADER.size)
    if len(header) < HEADER.size or not header.startswith(SIGNATURE):
        raise damaged(name, "its header is missing")
    _, name_size, extra_size = HEADER.unpack(header)
    return int(HEADER.size + name_size + extra_size)


def _inflated(chunks: Iterator[bytes], method: int, size: int) -> Iterator[bytes]:
    """Decompress `size` bytes. What the member holds beyond them is never produced."""
    decoder: Any
    if method == DEFLATE:
        decoder = igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_DEFLATE)
    elif method == LZMA:
        # Four bytes of version and length, and five of properties. With a size after the
        # properties, here an unknown one, that is the .lzma format.
        first = next(chunks, b"")
        chunks = chain([first[4:9] + b"\xff" * 8 + first[9:]], chunks)
        decoder = decompressor("xz", LARGEST_WINDOW)
    else:
        decoder = decompressor(CODECS[method], LARGEST_WINDOW)
    while size and not decoder.eof:
        needs_input = decoder.needs_input
        data = next(chunks, b"") if needs_input else b""
        inflated = decoder.decompress(data, min(size, CHUNK))
        if inflated:
            size -= len(inflated)
            yield inflated
        elif needs_input and not data:
            return


def unzipped(
    reader: Reader, extent: int, method: int, size: int, checksum: int, name: str, step: int
) -> Chunks:
    """Yield a member's bytes, and check them. `reader` holds the `extent` bytes drawn above."""
    start, given, found = data_start(reader, name), 0, 0
    chunks = reader.chunks(start, start + size if method == STORED else extent, step)
    try:
        for chunk in chunks if method == STORED else _inflated(chunks, method, size):
            given, found = given + len(chunk), crc32(chunk, found)
            if given == size and found != checksum:
                raise damaged(name, "its checksum is wrong")
            yield chunk
    except (Error, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and (error.errno or type(error) is not OSError):
            raise  # from the reader; bz2 raises a bare OSError
        raise damaged(name, reason(error)) from None
    if given < size or found != checksum:
        raise damaged(name, "it is cut short")
