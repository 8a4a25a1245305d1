"""What readers and writers both know of compressed files."""

import io
import sys
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

CODECS = {
    ".gz": "gzip",
    ".bgz": "gzip",
    ".gzip": "gzip",
    ".zst": "zstd",
    ".zstd": "zstd",
    ".bz2": "bzip2",
    ".xz": "xz",
    ".deflate": "deflate",
}
CHUNK = 1 << 20  # the most bytes that one step of decompressing gives
USUAL_WINDOW = 8 << 20
ZSTD_FRAME, DICTIONARY_FRAME, DICTIONARY = (
    b"\x28\xb5\x2f\xfd",
    b"\x5d\x2a\x4d\x18",
    b"\x37\xa4\x30\xec",
)
LARGEST_DICTIONARY = 8 << 20


def split_extensions(name: str) -> tuple[str, str | None]:
    """Return a name's extension in lower case, and the codec that follows it."""
    stem, _, last = name.lower().rpartition(".")
    codec = CODECS.get("." + last) if stem else None
    if codec:
        stem, _, last = stem.rpartition(".")
    return ("." + last if stem else ""), codec


def codec_of(name: str) -> str | None:
    dot = name.rfind(".")
    return CODECS.get(name[dot:].lower()) if dot > 0 else None


def zstd_module() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


def decompressor(codec: str, window: int, dictionary: Any = None) -> Any:
    """Make a decoder of one stream, which refuses to take much more memory than `window`."""
    if codec == "zstd":
        zstd = zstd_module()
        limit = {zstd.DecompressionParameter.window_log_max: min(window.bit_length() - 1, 31)}
        return zstd.ZstdDecompressor(dictionary, options=limit)
    if codec == "xz":
        import lzma

        return lzma.LZMADecompressor(memlimit=window + (1 << 20))
    if codec == "bzip2":
        import bz2

        return bz2.BZ2Decompressor()
    from isal import igzip_lib

    return igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_ZLIB)


def _streams(chunks: Iterator[bytes], new: Callable[[], Any]) -> Iterator[bytes]:
    """Decode joined streams. Python's own files would pass over a damaged one in silence."""
    decoder, data = new(), b""
    while True:
        if decoder.eof:
            data = decoder.unused_data.lstrip(b"\0")
            while not data:
                if not (data := next(chunks, b"")):
                    return
                data = data.lstrip(b"\0")
            decoder = new()
        elif decoder.needs_input and not (data := next(chunks, b"")):
            raise EOFError
        yield decoder.decompress(data, CHUNK)
        data = b""


class ChunkFile(io.RawIOBase):
    """An iterator of bytes, as a file."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.chunks, self.left = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.left = self.left or memoryview(next(self.chunks, b""))
        size = min(len(buffer), len(self.left))
        buffer[:size], self.left = self.left[:size], self.left[size:]
        return size


def _gunzip(chunks: Iterator[bytes]) -> Iterator[bytes]:
    from isal.igzip import IGzipFile

    if not (first := next(chunks, b"")):
        raise EOFError
    with IGzipFile(fileobj=ChunkFile(chain([first], chunks))) as file:  # type: ignore[no-untyped-call]
        while data := file.read(CHUNK):
            yield data


def _unzstd(chunks: Iterator[bytes], window: int) -> Iterator[bytes]:
    """Decode zstd. A web archive may begin with a skippable frame that holds its dictionary."""
    head, dictionary = b"", None
    while len(head) < 8 and (chunk := next(chunks, b"")):
        head += chunk
    end = 8 + int.from_bytes(head[4:8], "little")
    if head.startswith(DICTIONARY_FRAME) and end <= LARGEST_DICTIONARY:
        while len(head) < end and (chunk := next(chunks, b"")):
            head += chunk
        content = head[8:end]
        if content.startswith(ZSTD_FRAME):
            content = decompressor("zstd", window).decompress(content, LARGEST_DICTIONARY)
        dictionary = zstd_module().ZstdDict(content) if content.startswith(DICTIONARY) else None
    yield from _streams(chain([head], chunks), lambda: decompressor("zstd", window, dictionary))


def decompress(chunks: Iterator[bytes], codec: str, window: int = USUAL_WINDOW) -> Iterator[bytes]:
    """Decompress a file's chunks. Raises EOFError if it is cut short, or the codec's own error."""
    if codec == "gzip":
        return _gunzip(chunks)
    if codec == "zstd":
        return _unzstd(chunks, window)
    return _streams(chunks, lambda: decompressor(codec, window))
