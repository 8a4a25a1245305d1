"""What readers and writers both know of compressed files."""

import sys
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


def split_extensions(name: str) -> tuple[str, str | None]:
    """A name's extension in lower case, and the codec that follows it."""
    stem, _, last = name.lower().rpartition(".")
    codec = CODECS.get("." + last) if stem else None
    if codec:
        stem, _, last = stem.rpartition(".")
    return ("." + last if stem else ""), codec


def zstd_module() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd
