"""PDF files, page by page, through PDFium."""

import io
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from typing import Any, BinaryIO

from wordtally.errors import import_extra
from wordtally.inputs.formats.library import DocumentFormat, NoText
from wordtally.inputs.formats.limits import Damaged, Limits

PDFIUM = threading.RLock()  # it must never run in two threads, as it could on a Dask worker
PAGES_AT_ONCE = 256  # it keeps all that it has parsed until the document is closed
CACHES, COPIES = 8 << 20, 2  # in memory: its fonts and objects, and the file
DECRYPTING_COPIES = 12  # of the file, since all its objects are then parsed at once
# In memory, for each byte: of any stream, of a page's instructions, and of those that draw text.
STREAM_COPIES, DRAWING_COPIES, TEXT_COPIES = 3, 16, 100
LINE_END_HYPHEN = "\ufffe"  # PDFium puts it in place of the hyphen and the line end

STREAM = re.compile(rb"stream(?<=[>\s]stream)[ \t]*(?:\r\n?|\n)")
IMAGE = re.compile(rb"/Subtype\s*/Image|/Type\s*/EmbeddedFile")
FORM = re.compile(rb"/Subtype\s*/Form")
NOT_A_PAGE = re.compile(rb"/(?:Type|Subtype|Length1|N|FunctionType|ShadingType)\b")
FILTER = re.compile(rb"/(\w+)Decode\b")
TEXT_OBJECT = re.compile(rb"\bBT\b.*?(?:\bET\b|\Z)", re.S)


def _streams(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Yield the dictionary and the stored bytes of each stream that PDFium may have to expand."""
    end, holds_another = 0, data.count(b"%PDF-") > 1
    while match := STREAM.search(data, end):
        head = data[max(data.rfind(b" obj", end, match.start()), end) : match.start()]
        if not holds_another and data.find(b"endstream", end + 1, match.start()) >= 0:
            raise Damaged("one of its streams has lost its beginning")
        if (end := data.find(b"endstream", match.end())) < 0:
            return
        if not IMAGE.search(head):
            yield head, data[match.end() : end]


def _expanded(head: bytes, stream: bytes, most: int) -> bytes:
    """Undo a stream's usual filters, but stop after `most` bytes."""
    from isal import isal_zlib

    for name in FILTER.findall(head):
        if name == b"ASCII85" and len(stream) < most // 50:
            from base64 import a85decode

            stream = a85decode(stream.partition(b"~")[0].lstrip().removeprefix(b"<~"))
        elif name == b"Flate" and stream.strip():
            try:
                stream = isal_zlib.decompressobj().decompress(stream, most)
            except isal_zlib.error:  # type: ignore[misc]
                raise Damaged("one of its compressed streams is damaged") from None
        else:
            break
    return stream


def _check_streams(data: bytes, limits: Limits, held: int) -> None:
    """Refuse what PDFium would not: it expands without limit, and takes damage for the end."""
    free = limits.room - held
    for head, stored in _streams(data):
        stream = _expanded(head, stored, free // STREAM_COPIES + 1)
        need = STREAM_COPIES * len(stream)
        if FORM.search(head) or not NOT_A_PAGE.search(head):
            need = DRAWING_COPIES * len(stream)
            if need <= free < TEXT_COPIES * len(stream):
                need += TEXT_COPIES * sum(m.end() - m.start() for m in TEXT_OBJECT.finditer(stream))
        limits.hold(held + need, "a page")


def _open(pdfium: Any, data: bytes) -> Any:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Damaged("it is encrypted; save a copy without a password") from None
        raise Damaged("it is damaged") from None


def _decrypted(data: bytes) -> bytes:
    """Return a copy whose streams can be checked. Many encrypted files need no password."""
    pdfium, copy = import_extra("pypdfium2", "pdf"), io.BytesIO()
    with PDFIUM, closing(_open(pdfium, data)) as document:
        document.save(copy, flags=pdfium.raw.FPDF_REMOVE_SECURITY)
    return copy.getvalue()


def _page_text(document: Any, number: int) -> str:
    with PDFIUM, closing(document[number]) as page:
        text: str = page.get_textpage().get_text_range()
    return text.replace(LINE_END_HYPHEN, "").replace("\r\n", "\n") + "\n"


def _pages(data: bytes) -> Iterator[str]:
    pdfium = import_extra("pypdfium2", "pdf")
    first, pages = 0, 1
    while first < pages:
        with PDFIUM:
            document = _open(pdfium, data)
            pages = len(document)
        try:
            for number in range(first, min(first + PAGES_AT_ONCE, pages)):
                yield _page_text(document, number)
        finally:
            with PDFIUM:
                document.close()
        first += PAGES_AT_ONCE


class Pdf(DocumentFormat):
    title = "PDF"

    def text(self, file: BinaryIO, limits: Limits) -> Iterator[str]:
        data = limits.read(file, COPIES, CACHES)
        if b"%PDF-" not in data[:1024]:
            raise Damaged("it is of another type")
        if data.rfind(b"%%EOF") < data.rfind(b"endobj"):  # PDFium would give the pages that remain
            raise Damaged("it is cut short")
        if re.search(rb"/Encrypt\s*[\d<]", data):
            limits.hold(CACHES + DECRYPTING_COPIES * len(data))
            data = _decrypted(data)
        _check_streams(data, limits, CACHES + COPIES * len(data))
        pages = _pages(data)
        for text in pages:
            if not text.isspace():
                yield text
                yield from pages
                return
        raise NoText("its pages are pictures, or blank")


FORMAT = Pdf
