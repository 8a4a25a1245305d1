"""The libraries that parse documents, each in the loop that a user would write around it.

Usage: python formats.py FUNCTION INPUT OUTPUT. They use one core, and do less than wordtally:
they part words at inline tags, and keep hidden text and marks of hyphenation.
"""

import sys
from collections import Counter
from pathlib import Path

from counting import save_text


def _page_words(page):
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(page)
    tree.strip_tags(["script", "style"])
    return tree.body.text(separator=" ").split() if tree.body else []


def selectolax_loop(source, target):
    counts = Counter()
    for path in Path(source).rglob("*.html"):
        counts.update(_page_words(path.read_bytes()))
    save_text(counts, target)


def pypdfium2_loop(source, target):
    import pypdfium2

    counts = Counter()
    for path in Path(source).rglob("*.pdf"):
        for page in pypdfium2.PdfDocument(path):
            counts.update(page.get_textpage().get_text_range().split())
    save_text(counts, target)


def fastwarc_loop(source, target):
    from fastwarc.warc import ArchiveIterator, WarcRecordType

    counts = Counter()
    with open(source, "rb") as file:
        for record in ArchiveIterator(file, WarcRecordType.response | WarcRecordType.conversion):
            if not record.is_http:
                counts.update(record.reader.read().decode(errors="replace").split())
            elif record.http_content_type == "text/html":
                counts.update(_page_words(record.reader.read()))
    save_text(counts, target)


if __name__ == "__main__":
    globals()[sys.argv[1].replace("-", "_")](sys.argv[2], sys.argv[3])
