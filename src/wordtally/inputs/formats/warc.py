"""Web archives: WARC files of HTTP responses, and WET files of their text. A page is a record.

An archive is a series of entries. One process cuts it between them, and FastWARC parses them:

    WARC/1.0 | header lines, with Content-Length | empty line | block | two line ends
"""

import io
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from wordtally.errors import InputError, import_extra, reason
from wordtally.inputs.fields import Fields, Row
from wordtally.inputs.formats import html
from wordtally.inputs.formats.base import Format, Setting
from wordtally.inputs.formats.charsets import codec_for, declared_codec, marked_codec
from wordtally.inputs.formats.library import blamed
from wordtally.inputs.formats.limits import Damaged, Limits
from wordtally.inputs.frames import RECORD_COPIES, Documents, Frame, Piece
from wordtally.inputs.sources import plain_chunks

TITLE = "a web archive"
FRAME = 512 << 10
LONGEST_HEADER = 256 << 10  # of an entry, or of the HTTP response in it
ENTRY = re.compile(rb"[\r\n]*+(WARC/\d)?")
LENGTH = re.compile(rb"\r\nContent-Length:[ \t]*(\d{1,18})[ \t]*\r\n", re.I)
PAGE_TYPES = ("text/html", "application/xhtml+xml", "text/plain")
NOT_A_PAGE = re.compile(r"(?:metadata|urn|dns):|\w+://[^/]*/robots\.txt$")  # a crawler's own files
CHARSET = re.compile(r"charset\s*=\s*([^;\s]+)", re.I)
FIRST_CHUNK = re.compile(rb"[0-9a-fA-F]+[ \t]*(?:;.*)?\r?\n")


def _entry_end(held: bytearray, start: int, offset: int) -> int | None:
    """Return where the block of the entry at `start` ends, or None if its header goes on."""
    first = ENTRY.match(held, start)
    assert first
    end = held.find(b"\r\n\r\n", first.end(), start + LONGEST_HEADER) + 4
    if first[1] and end >= 4 and (length := LENGTH.search(held, start, end)):
        return end + int(length[1])
    is_coming = end < 4 if first[1] else len(held) - first.end() < len("WARC/1")
    if is_coming and len(held) - start < LONGEST_HEADER:
        return None
    raise Damaged(f"no record begins at offset {offset + first.end() - len(first[1] or b'')}")


def _entries(data: Any) -> Any:
    warc = import_extra("fastwarc.warc", "warc")
    return warc.ArchiveIterator(
        io.BytesIO(data),
        warc.response | warc.resource | warc.conversion,
        parse_http=False,
        stream_detect=False,
        max_header_len=LONGEST_HEADER,
    )


def _url(entry: Any) -> str:
    return str(entry.headers.get("WARC-Target-URI", "")).strip("<>")


def _page_type(entry: Any) -> str | None:
    """Return the Content-Type of an entry that is a page, and go past any HTTP header."""
    if NOT_A_PAGE.match(_url(entry)):
        return None
    headers = entry.headers
    if entry.is_http:
        entry.parse_http("none", LONGEST_HEADER, quirks_mode=True)
        headers = entry.http_headers
        if (headers.status_code or 200) // 100 != 2:
            return None
    kind = headers.get("Content-Type") or entry.headers.get("WARC-Identified-Payload-Type", "")
    return str(kind).lower() if kind.lower().startswith(PAGE_TYPES) else None


def _read_through(reader: str, body: bytes, most: int, may_be_cut: bool) -> bytes:
    """Decode a body with one of FastWARC's readers, but stop after `most` bytes."""
    decoded = bytearray()
    stream = getattr(import_extra("fastwarc.stream_io", "warc"), reader)(io.BytesIO(body))
    try:
        while len(decoded) < most and (step := stream.read(4096)):
            decoded += step
    except OSError:
        if not may_be_cut:
            raise
    return bytes(decoded)


def _inflate(body: bytes, most: int, may_be_cut: bool) -> bytes:
    has_header = body.startswith(b"\x1f\x8b") or int.from_bytes(body[:2]) % 31 == 0
    inflater = zlib.decompressobj(32 + 15 if has_header else -15)
    page = inflater.decompress(body, most)
    if not (inflater.eof or may_be_cut or len(page) == most):
        raise Damaged("its compressed body is cut short")
    return page


def _body(entry: Any, most: int) -> bytes:
    """Return a page's bytes. Some crawlers decode a body, and keep the headers that say how."""
    body: bytes = entry.reader.read()
    if not entry.is_http or not body:
        return body
    may_be_cut = "WARC-Truncated" in entry.headers
    transfer = entry.http_headers.get("Transfer-Encoding", "").lower()
    if "chunked" in transfer and FIRST_CHUNK.match(body):
        body = _read_through("ChunkedReader", body, most, may_be_cut)
    for coding in entry.http_headers.get("Content-Encoding", "").lower().split(",")[::-1]:
        if body[:64].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            break
        if "deflate" in coding or ("gzip" in coding and body.startswith(b"\x1f\x8b")):
            body = _inflate(body, most, may_be_cut)
        elif reader := {"br": "BrotliReader", "zstd": "ZstdReader"}.get(coding.strip()):
            body = _read_through(reader, body, most, may_be_cut)
        if len(body) >= most:
            break
    return body


def _record(entry: Any, kind: str, limits: Limits) -> dict[str, str | None]:
    """Return a page's fields. Invalid bytes are replaced, as in a browser: any crawl has some."""
    if "WARC-Segment-Number" in entry.headers:
        raise Damaged("it is divided into segments")
    body = _body(entry, limits.room // html.COPIES + 1)
    limits.hold(html.COPIES * len(body), "a page")
    label, is_html = CHARSET.search(kind), not kind.startswith("text/plain")
    codec = marked_codec(body) or (codec_for(label[1]) if label else None)
    body = limits.as_utf8(body, codec or (declared_codec(body) if is_html else None), True)
    language = entry.headers.get("WARC-Identified-Content-Language")
    if is_html:
        tree = html.parse_page(body, limits, "xml" in kind)
        text, language = html.visible_text(tree), language or tree.root.attrs.get("lang")
    else:
        text = body.decode()
    if not language and entry.is_http:
        language = entry.http_headers.get("Content-Language")
    date = entry.headers.get("WARC-Date")
    return {"text": text.replace("\0", " "), "url": _url(entry), "date": date, "language": language}


class Warc(Format):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.fields = Fields(self.reading, self.notes)

    def frames(self, piece: Piece) -> Iterator[Frame]:
        source = piece.source
        chunks = plain_chunks(source, self.reading.spare, self.advance)
        with blamed(source, TITLE):
            for data, offset in self._whole_entries(chunks, Limits(self, source)):
                yield Frame(source, data, 0, len(data), offset)

    def _whole_entries(
        self, chunks: Iterable[bytes], limits: Limits
    ) -> Iterator[tuple[bytes, int]]:
        """Yield runs of entries, with their offsets. FastWARC would take a cut entry for whole."""
        step = min(self.options.split_size or FRAME, FRAME)
        held, offset, whole, unwanted = bytearray(), 0, 0, 0
        for chunk in chunks:
            held += memoryview(chunk)[unwanted:]
            unwanted = max(0, unwanted - len(chunk))
            while (end := _entry_end(held, whole, offset)) is not None:
                is_large = end - whole > self.reading.largest
                if whole >= step or (whole and is_large):
                    yield bytes(memoryview(held)[:whole]), offset
                    del held[:whole]
                    offset, whole = offset + whole, 0
                elif is_large and len(held) >= min(end, 2 * LONGEST_HEADER):
                    # A film, say, is passed over without being held.
                    if any(map(_page_type, _entries(held[: min(end, 2 * LONGEST_HEADER)]))):
                        limits.hold(max(RECORD_COPIES * end, limits.room + 1), "a page")
                    offset, unwanted = offset + end, max(0, end - len(held))
                    del held[:end]
                elif end <= len(held):
                    whole = end
                else:
                    break
        if unwanted or held[whole:].strip():
            raise Damaged("its last record is cut short")
        yield bytes(held), offset

    def parse(self, frame: Frame) -> Iterator[Documents]:
        """Yield the pages in batches, since each may have expanded to many times its size."""
        source, limits = frame.source, Limits(self, frame.source)
        each: list[list[Row] | None] = []
        sample, size = [dict.fromkeys(["text", "url", "date", "language"])], 0
        with blamed(source, TITLE):
            for entry in _entries(memoryview(frame.data)[frame.start : frame.end]):
                try:
                    if kind := _page_type(entry):
                        record = _record(entry, kind, limits)
                        each.append(self.fields.rows(record))
                        size += len(record["text"] or "")
                except (Damaged, OSError, zlib.error) as error:
                    place = f"{source.label}, the page {_url(entry)[:200]!r}"
                    if self.options.errors != "skip":
                        raise InputError(
                            f"{place}: {reason(error)}; --errors skip leaves such pages out"
                        ) from None
                    self.notes.leave_out("malformed", place)
                    each.append(None)
                if size > FRAME:
                    yield self.fields.gathered(each, sample)
                    each, size = [], 0
        yield self.fields.gathered(each, sample)


FORMAT = Warc
