"""From a source's stored bytes to what a format reads: UTF-8, or a seekable file."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import BinaryIO

from wordtally.compression import USUAL_WINDOW, decompressor
from wordtally.errors import InputError, ResourceError
from wordtally.inputs import zipped
from wordtally.inputs.readers import ReaderFile
from wordtally.inputs.sources import ANY_WINDOW, Opened, Source, plain_chunks, wants_memory
from wordtally.options import Options
from wordtally.storage.files import Reader
from wordtally.storage.remote import is_url

__all__ = ["USUAL_WINDOW", "open_seekable", "utf8_chunks", "window_size"]

HEAD = 4096
COSTLY_PROBES = 8  # how many remote files, or members of archives, are asked for their window
MOST_SKIPPED = 64
LOCAL_BUFFER, REMOTE_BUFFER = 16 << 10, 256 << 10


def _first_frame(reader: Reader) -> bytes:
    """Return the start of the data, past any of zstd's skippable frames.

    Such a frame is a number from 0x184D2A50 to 0x184D2A5F, a length, and that many bytes.
    """
    offset = 0
    for _ in range(MOST_SKIPPED):
        head = reader.read(offset, HEAD)
        if int.from_bytes(head[:4], "little") >> 4 != 0x184D2A5:
            break
        offset += 8 + int.from_bytes(head[4:8], "little")
    return head


def _window(source: Source, window: int) -> int:
    """Return the least window, from this one up, with which a source can be decoded."""
    with Opened(source) as reader:
        head = _first_frame(reader)
    while window <= ANY_WINDOW:
        try:
            decompressor(str(source.codec), window).decompress(head, 1)
            break
        except Exception as error:
            if not wants_memory(error):
                break  # reading it will say what is wrong
            window *= 2
    return window


def window_size(sources: Iterable[Source]) -> int:
    """Return the memory that decoding these sources takes, going by their first bytes."""
    window = costly = archives = 0
    archive = None
    for source in sources:
        if member := source.member:
            if member.method not in (None, zipped.STORED, zipped.DEFLATE):
                archives = max(archives, min(source.size or 0, zipped.LARGEST_WINDOW))
            elif member.archive is not archive:
                archive = member.archive
                archives = max(archives, window_size([archive]))
        if not source.codec:
            continue
        window = window or USUAL_WINDOW
        if source.codec in ("zstd", "xz") and source.size:
            is_costly = bool(member) or is_url(source.address)
            costly += is_costly
            is_far = member and member.archive.codec and member.offset > USUAL_WINDOW
            if not is_far and not (is_costly and costly > COSTLY_PROBES):
                window = _window(source, window)
    return window + archives


def _transcoded(
    source: Source, chunks: Iterator[bytes], options: Options, on_replaced: Callable[[], object]
) -> Iterator[bytes]:
    decoder, offset = codecs.getincrementaldecoder(options.encoding)(), 0

    def decode(chunk: bytes) -> str:
        state = decoder.getstate()
        try:
            return decoder.decode(chunk, not chunk)
        except UnicodeDecodeError:
            if options.errors == "strict":
                raise
        on_replaced()
        decoder.setstate(state)
        decoder.errors = "replace"
        return decoder.decode(chunk, not chunk)

    for chunk in chain(filter(None, chunks), [b""]):
        offset += len(chunk)
        try:
            yield decode(chunk).encode(errors="surrogatepass")
        except UnicodeDecodeError as error:
            raise InputError(
                f"{source.label}: invalid {options.encoding} at offset"
                f" {offset - len(error.object) + error.start} ({error.reason});"
                " name its encoding with --encoding, or use --errors replace"
            ) from None
        except UnicodeError as error:
            raise InputError(f"{source.label}: {error}; check --encoding") from None


def utf8_chunks(
    source: Source,
    options: Options,
    window: int,
    advance: Callable[[int], object],
    on_replaced: Callable[[], object] = lambda: None,
) -> Iterator[bytes]:
    """Yield the whole source as UTF-8. `advance` is told of the stored bytes as they are read.

    `on_replaced` is called if bytes that are invalid in another encoding were replaced.
    """
    chunks = plain_chunks(source, window, advance)
    if options.encoding == "utf-8":
        return chunks
    return _transcoded(source, chunks, options, on_replaced)


def held_whole(source: Source, limit: int) -> io.BytesIO:
    """Read a source into memory, decompressed. Refuse it as soon as it passes `limit` bytes."""
    held = io.BytesIO()
    is_too_large = not source.codec and (source.size or 0) > limit
    for chunk in () if is_too_large else plain_chunks(source, max(limit, USUAL_WINDOW)):
        if is_too_large := held.tell() + len(chunk) > limit:
            break
        held.write(chunk)
    if is_too_large:
        raise ResourceError(
            f"{source.label}: it is compressed or streamed, so it must be held whole, and it has"
            f" more than the {limit >> 20} MiB that fit; save it as a plain file, or raise --memory"
        )
    held.seek(0)
    return held


@contextmanager
def open_seekable(source: Source, limit: int) -> Iterator[BinaryIO]:
    """Open a source's decompressed bytes as a seekable binary file, for a library to read.

    A source that has no ranges is held in memory, and refused if it passes `limit` bytes.
    """
    if not source.has_ranges:
        yield held_whole(source, limit)
        return
    with Opened(source, by_range=True) as reader:
        raw = ReaderFile(reader, source.size or 0)
        try:
            yield io.BufferedReader(raw, REMOTE_BUFFER if is_url(source.address) else LOCAL_BUFFER)
        finally:
            if raw.failure:
                raise raw.failure
