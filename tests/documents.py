"""Builds small files of each format from their parts, so that a test shows what is in them."""

import io
import zipfile
import zlib
from hashlib import md5
from html import escape

OFFICE = "http://schemas.openxmlformats.org"
PDF_PADDING = bytes.fromhex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a")
WORD = (
    f'xmlns:w="{OFFICE}/wordprocessingml/2006/main" xmlns:mc="{OFFICE}/markup-compatibility/2006"'
)


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def links(**targets):
    found = "".join(
        f'<Relationship Id="{kind}" Type="{OFFICE}/relationships/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{found}</Relationships>'


def run_of(text):
    return f"<w:r><w:t>{escape(text)}</w:t></w:r>"


def paragraph(text):
    return f"<w:p>{run_of(text)}</w:p>"


def docx(body, prologue="", **others):
    """Return a Word document. `others` are parts such as footnotes, by their kind."""
    document = f"{prologue}<w:document {WORD}><w:body>{body}</w:body></w:document>"
    return zipped(
        {
            "_rels/.rels": links(officeDocument="/word/main.xml"),
            "word/main.xml": document,
            "word/_rels/main.xml.rels": links(**{kind: f"{kind}.xml" for kind in others}),
            **{f"word/{k}.xml": f"<w:{k} {WORD}>{xml}</w:{k}>" for k, xml in others.items()},
        }
    )


def xlsx(rows, strings=""):
    """Return a workbook of one sheet, from the XML of its rows and its shared strings."""
    sheets = f'<sheets><sheet xmlns:r="{OFFICE}" name="one" r:id="worksheet"/></sheets>'
    return zipped(
        {
            "_rels/.rels": links(officeDocument="xl/workbook.xml"),
            "xl/workbook.xml": f"<workbook>{sheets}</workbook>",
            "xl/_rels/workbook.xml.rels": links(worksheet="one.xml", sharedStrings="strings.xml"),
            "xl/one.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
            "xl/strings.xml": f"<sst>{strings}</sst>",
        }
    )


def text_row(text):
    return f'<row><c t="inlineStr"><is><t>{escape(text)}</t></is></c></row>'


def epub(pages, spine=None, others=None):
    """Return a book of these pages, by their links. The spine lists places among them."""
    items = "".join(
        f'<item id="p{place}" href="{link}" media-type="application/xhtml+xml"/>'
        for place, link in enumerate(pages)
    )
    order = "".join(f'<itemref idref="p{place}"/>' for place in spine or range(len(pages)))
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
            "b/book.opf": f"<package><manifest>{items}</manifest><spine>{order}</spine></package>",
            **{f"b/{link.replace('%20', ' ')}": page for link, page in pages.items()},
            **(others or {}),
        }
    )


def drawn(*lines):
    """Return the instructions that draw these lines on a page of a PDF."""
    shown = " T* ".join(f"({line}) Tj" for line in lines)
    return f"BT /F 9 Tf 12 TL 50 750 Td {shown} ET".encode()


def _rc4(key, data):
    box, at, out = list(range(256)), 0, bytearray()
    for place in range(256):
        at = (at + box[place] + key[place % len(key)]) % 256
        box[place], box[at] = box[at], box[place]
    at = 0
    for count, byte in enumerate(data, 1):
        place = count % 256
        at = (at + box[place]) % 256
        box[place], box[at] = box[at], box[place]
        out.append(byte ^ box[(box[place] + box[at]) % 256])
    return bytes(out)


def pdf(*pages, password=None):
    """Return a PDF whose pages have these instructions, encrypted if it has a password."""
    trailer, padded = "", ((password or b"") + PDF_PADDING)[:32]
    key = md5(padded + bytes(32) + b"\xfc\xff\xff\xff" + b"id").digest()[:5]
    if password is not None:
        checks = f"/O<{'00' * 32}>/U<{_rc4(key, PDF_PADDING).hex()}>"
        trailer = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4{checks}>>/ID[(id)(id)]"
    kids = " ".join(f"{3 + 2 * page} 0 R" for page in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode(),
    ]
    for stream in map(zlib.compress, pages):
        if trailer:
            own_key = md5(key + (len(objects) + 2).to_bytes(5, "little")).digest()[:10]
            stream = _rc4(own_key, stream)
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents %d 0 R/Resources"
            b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>"
            % (len(objects) + 2),
            b"<</Length %d/Filter/FlateDecode>>\nstream\n%s\nendstream" % (len(stream), stream),
        ]
    data, table = bytearray(b"%PDF-1.4\n"), f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    table += f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\n"
    return bytes(data) + f"{table}startxref\n{len(data)}\n%%EOF\n".encode()


def entry(kind, block, content_type, url="http://site.example/", more=""):
    """Return one entry of a web archive."""
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: <{url}>\r\n{more}"
        f"WARC-Date: 2020-01-02T03:04:05Z\r\nContent-Type: {content_type}\r\n"
        f"Content-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


def response(body, *headers, kind="text/html", status=200, **others):
    head = "\r\n".join([f"HTTP/1.1 {status} So", f"Content-Type: {kind}", *headers, "", ""])
    return entry("response", head.encode() + body, "application/http; msgtype=response", **others)


def cues(lines, top="", comma=","):
    times = f"00:00:01{comma}000 --> 00:00:02{comma}000"
    return top + "".join(f"{number}\n{times}\n{line}\n\n" for number, line in enumerate(lines, 1))


def page(lines):
    return "".join(f"<p>{escape(line)}" for line in lines)


# For each extension, a function from lines of ASCII words to a file that shows just those.
BUILDERS = {
    "html": page,
    "epub": lambda lines: epub({"a.xhtml": page(lines[:2]), "b.xhtml": page(lines[2:])}),
    "docx": lambda lines: docx("".join(map(paragraph, lines))),
    "pdf": lambda lines: pdf(*(drawn(*lines[at : at + 40]) for at in range(0, len(lines), 40))),
    "srt": cues,
    "vtt": lambda lines: cues(lines, "WEBVTT\n\n", "."),
    "warc": lambda lines: b"".join(response(page([line]).encode()) for line in lines),
    "wet": lambda lines: b"".join(entry("conversion", x.encode(), "text/plain") for x in lines),
    "xlsx": lambda lines: xlsx("".join(map(text_row, ["text", *lines]))),
}
