"""Compressed text, as independent members of one size: parallel, and the same bytes every time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from wordtally.compression import zstd_module

MEMBER = 1 << 20


def _compressor(codec: str) -> Callable[[bytes], bytes]:
    if codec == "zstd":
        zstd = zstd_module()
        return partial(zstd.compress, options={zstd.CompressionParameter.checksum_flag: 1})
    if codec == "xz":
        import lzma

        return partial(lzma.compress, filters=[{"id": lzma.FILTER_LZMA2, "dict_size": MEMBER}])
    if codec == "bzip2":
        import bz2

        return bz2.compress
    import zlib

    # ISA-L is faster, but its output depends on the CPU.
    return partial(zlib.compress, level=2, wbits=31 if codec == "gzip" else 15)


def _members(chunks: Iterable[Any]) -> Iterator[bytes]:
    pending = bytearray()
    for chunk in chunks:
        pending += memoryview(chunk)
        while len(pending) > MEMBER:
            yield bytes(pending[:MEMBER])
            del pending[:MEMBER]
    yield bytes(pending)


def compressed(chunks: Iterable[Any], codec: str, threads: int) -> Iterator[bytes]:
    compress = _compressor(codec)
    running: deque[Future[bytes]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for member in _members(chunks):
            running.append(pool.submit(compress, member))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
