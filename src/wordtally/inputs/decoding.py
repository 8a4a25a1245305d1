"""From a source's stored bytes to UTF-8: decompression, and other encodings."""

import codecs
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from wordtally.compression import CHUNK, USUAL_WINDOW, decompress, decompressor
from wordtally.errors import Error, InputError, ResourceError, reason
from wordtally.inputs.sources import Opened, Source, raw_chunks
from wordtally.options import Options
from wordtally.storage.files import is_url

__all__ = ["USUAL_WINDOW", "utf8_chunks", "window_size"]

READ = 128 << 10
REMOTE_PROBES = 8


def _wants_memory(error: Exception) -> bool:
    return "memory" in str(error).lower()


def window_size(sources: Iterable[Source]) -> int:
    """The memory that decoding these sources takes, going by their first bytes."""
    compressed = [source for source in sources if source.codec]
    window = USUAL_WINDOW if compressed else 0
    for number, source in enumerate(s for s in compressed if s.codec in ("zstd", "xz") and s.size):
        if number >= REMOTE_PROBES and is_url(source.location):
            continue
        with Opened(source) as reader:
            head = reader.read(0, 4096)
        while window < 4 << 30:
            try:
                decompressor(str(source.codec), window).decompress(head, 1)
                break
            except Exception as error:
                if not _wants_memory(error):
                    break  # reading it will say what is wrong
                window *= 2
    return window


def _decompressed(source: Source, chunks: Iterator[bytes], window: int) -> Iterator[bytes]:
    codec = str(source.codec)
    try:
        yield from decompress(chunks, codec, window)
    except (Error, MemoryError):
        raise
    except Exception as error:
        if _wants_memory(error):
            raise ResourceError(
                f"{source.label}: decoding it takes more memory than a worker has;"
                " raise --memory, or lower -j"
            ) from None
        cause = "it is cut short" if isinstance(error, EOFError) else reason(error)
        raise InputError(f"{source.label}: damaged {codec} data: {cause}") from None


def _transcoded(source: Source, chunks: Iterator[bytes], options: Options) -> Iterator[bytes]:
    errors = "strict" if options.errors == "strict" else "replace"
    decoder, offset = codecs.getincrementaldecoder(options.encoding)(errors), 0
    for chunk in chain(filter(None, chunks), [b""]):
        offset += len(chunk)
        try:
            yield decoder.decode(chunk, not chunk).encode(errors="surrogatepass")
        except UnicodeDecodeError as error:
            raise InputError(
                f"{source.label}: invalid {options.encoding} at offset"
                f" {offset - len(error.object) + error.start} ({error.reason});"
                " name its encoding with --encoding, or use --errors replace"
            ) from None
        except UnicodeError as error:
            raise InputError(f"{source.label}: {error}; check --encoding") from None


def utf8_chunks(
    source: Source, options: Options, window: int, advance: Callable[[int], object]
) -> Iterator[bytes]:
    """The whole source. `advance` is told of the stored bytes as they are read."""

    def stored() -> Iterator[bytes]:
        for chunk in raw_chunks(source, READ if source.codec else CHUNK):
            advance(len(chunk))
            yield chunk

    chunks = _decompressed(source, stored(), window) if source.codec else stored()
    return chunks if options.encoding == "utf-8" else _transcoded(source, chunks, options)
