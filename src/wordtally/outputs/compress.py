"""Compresses text in pieces of one size, which threads can share and which never vary."""

import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from wordtally.compression import zstd_module

PIECE = 1 << 20
ZLIB_LEVEL = 2  # ISA-L is faster than zlib, but its output depends on the CPU


def _deflate_blocks(piece: bytes) -> bytes:
    """Compress a piece into deflate blocks that others can follow in the same stream."""
    deflater = zlib.compressobj(ZLIB_LEVEL, wbits=-15)
    return deflater.compress(piece) + deflater.flush(zlib.Z_SYNC_FLUSH)


def _compressor(codec: str) -> Callable[[bytes], bytes]:
    if codec == "zstd":
        zstd = zstd_module()
        return partial(zstd.compress, options={zstd.CompressionParameter.checksum_flag: 1})
    if codec == "xz":
        import lzma

        return partial(lzma.compress, filters=[{"id": lzma.FILTER_LZMA2, "dict_size": PIECE}])
    if codec == "bzip2":
        import bz2

        return bz2.compress
    return partial(zlib.compress, level=ZLIB_LEVEL, wbits=31)


def even_pieces(chunks: Iterable[Any]) -> Iterator[bytes]:
    """Cut the same bytes anew, at places that do not depend on how the work was divided."""
    pending = bytearray()
    for chunk in chunks:
        pending += memoryview(chunk)
        while len(pending) > PIECE:
            yield bytes(pending[:PIECE])
            del pending[:PIECE]
    yield bytes(pending)


def _in_threads(
    compress: Callable[[bytes], bytes], pieces: Iterable[bytes], threads: int
) -> Iterator[bytes]:
    running: deque[Future[bytes]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for piece in pieces:
            running.append(pool.submit(compress, piece))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _zlib_stream(pieces: Iterable[bytes], threads: int) -> Iterator[bytes]:
    """Yield one stream: a header, each piece's blocks, an empty last block, and the checksum."""
    checksum = zlib.adler32(b"")

    def summed(piece: bytes) -> bytes:
        nonlocal checksum
        checksum = zlib.adler32(piece, checksum)
        return piece

    yield b"\x78\x5e"
    yield from _in_threads(_deflate_blocks, map(summed, pieces), threads)
    yield b"\x03\x00" + checksum.to_bytes(4, "big")


def compressed(chunks: Iterable[Any], codec: str, threads: int) -> Iterator[bytes]:
    """Compress text. Readers of every codec but deflate take streams one after another."""
    if codec == "deflate":
        return _zlib_stream(even_pieces(chunks), threads)
    return _in_threads(_compressor(codec), even_pieces(chunks), threads)
