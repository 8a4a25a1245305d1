"""Documents that a library parses, on one core, against that library in a Counter loop."""

import gzip
import shutil
import tempfile
from pathlib import Path

from bench.corpora import files, unpack
from bench.rows.base import Row, ours, peers

GOAL = 0.9


def _entry(kind, content_type, number, block):
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: http://docs.example/{number}\r\n"
        f"Content-Type: {content_type}\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return gzip.compress(head.encode() + block + b"\r\n\r\n")


def build(once, out, scratch):
    """Python's manual as pages and as a crawl, R's manuals as PDF, and prose as a WET file."""
    for package, ending in [("python3.11-doc", "html"), ("r-doc-pdf", "pdf")]:
        (out / ending).mkdir()
        for number, path in enumerate(files(unpack(package, scratch), f"*.{ending}")):
            shutil.copy(path, out / f"{ending}/{number}.{ending}")
    with open(out / "pages.warc.gz", "wb") as crawl:
        for number, path in enumerate(files(out / "html")):
            response = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + path.read_bytes()
            crawl.write(_entry("response", "application/http", number, response))
    with open(once, "rb") as prose, open(out / "pages.wet.gz", "wb") as crawl:
        while lines := prose.readlines(6000):
            crawl.write(_entry("conversion", "text/plain", prose.tell(), b"".join(lines)))


def rows(main, others):
    folder = others / "formats"
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=others) as scratch:
            (staging := Path(scratch, "formats")).mkdir()
            build(main / "once.txt", staging, Path(scratch))
            shutil.move(staging, folder)
    for name, source, library in [
        ("HTML", "html", "selectolax"),
        ("PDF", "pdf", "pypdfium2"),
        ("WARC", "pages.warc.gz", "fastwarc"),
        ("WET", "pages.wet.gz", "fastwarc"),
    ]:
        peer = peers(f"{library}-loop", topic="formats")
        yield Row(f"{name}, one core", folder / source, ours(jobs=1), peer, GOAL, comparable=False)
