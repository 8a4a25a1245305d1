"""EPUB books: the pages of the spine, in reading order."""

from collections.abc import Iterator
from typing import BinaryIO

from wordtally.inputs.formats.html import COPIES, page_text
from wordtally.inputs.formats.library import DocumentFormat
from wordtally.inputs.formats.limits import Damaged, Limits
from wordtally.inputs.formats.packages import Package, resolve

CONTAINER, ENCRYPTION = "META-INF/container.xml", "META-INF/encryption.xml"


def _spine(book: Package) -> list[str]:
    """Return the names of the book's pages, each once. A picture may stand for a page."""
    if not (roots := book.find(CONTAINER, "rootfile")):
        raise Damaged("it has no table of its parts")
    root = resolve("", roots[0][1]["full-path"])
    found = book.find(root, "item", "itemref")
    items = {item.get("id"): item for tag, item in found if tag == "item"}
    names = []
    for key in dict.fromkeys(item.get("idref") for tag, item in found if tag == "itemref"):
        if key not in items:
            raise Damaged(f"its spine names the page {key!r}, which it does not have")
        kind = items[key].get("media-type", "")
        if not kind.startswith("image/") or "svg" in kind:
            names.append(resolve(root, items[key]["href"]))
    return list(dict.fromkeys(names))


def _encrypted(book: Package) -> set[str]:
    """Return the names of the encrypted parts. Many open books list their fonts here."""
    found = book.find(ENCRYPTION, "CipherReference") if ENCRYPTION in book else []
    return {resolve("", reference.get("URI", "")) for _, reference in found}


class Epub(DocumentFormat):
    title = "EPUB"

    def text(self, file: BinaryIO, limits: Limits) -> Iterator[str]:
        book = Package(file, limits)
        names = _spine(book)
        if _encrypted(book).intersection(names):
            raise Damaged("its pages are encrypted (DRM)")
        for name in names:
            with book.open(name) as page:
                limits.hold(COPIES * book.size(name), f"its page {name!r}")
                yield page_text(page.read(book.size(name)), limits, is_xml=True)


FORMAT = Epub
