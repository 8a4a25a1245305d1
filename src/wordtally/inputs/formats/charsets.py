"""The encoding that a document declares, as browsers understand it."""

import codecs
import re

HEAD = 4096  # the bytes in which a page may declare its encoding
MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
DECLARATION = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<(?:meta\b[^<>]*?\bcharset|\?xml\b[^<>]*?\bencoding)
    \s*=\s*["']?\s*([\w.:-]+)""",
    re.I | re.S | re.X,
)
# What browsers take these labels to mean, in the Encoding Standard.
BROWSER_CODECS = {
    **dict.fromkeys(["ascii", "iso8859-1", "x-user-defined"], "cp1252"),
    **dict.fromkeys(["gb2312", "gbk", "x-gbk"], "gb18030"),
    **dict.fromkeys(["shift_jis", "x-sjis", "windows-31j"], "cp932"),
    **dict.fromkeys(["tis-620", "iso8859-11", "windows-874"], "cp874"),
    **dict.fromkeys(["euc_kr", "windows-949"], "cp949"),
    "big5": "big5hkscs",
    "iso8859-9": "cp1254",
    "iso-8859-8-i": "iso8859-8",
    "x-mac-cyrillic": "mac-cyrillic",
}


def codec_for(label: str | None) -> str | None:
    """Return Python's name for the encoding that a browser uses for this label, if it has one."""
    label = (label or "").strip("\"' ").lower()
    try:
        name = codecs.lookup(BROWSER_CODECS.get(label, label)).name
        b"<a>\n".decode(name, "replace")  # refuses codecs, such as hex, that are not for text
    except (LookupError, ValueError):
        return None
    return BROWSER_CODECS.get(name, name)


def marked_codec(data: bytes) -> str | None:
    return next((codec for mark, codec in MARKS.items() if data.startswith(mark)), None)


def declared_codec(page: bytes) -> str | None:
    """Return the encoding that a page declares. One that is read as ASCII is not UTF-16."""
    for match in DECLARATION.finditer(page, 0, HEAD):
        if match[1] and (codec := codec_for(match[1].decode())):
            return "utf-8" if codec.startswith("utf") else codec
    return None
