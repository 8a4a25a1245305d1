"""The list of inputs that --files-from names."""

import os
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from itertools import chain

from wordtally.errors import InputError
from wordtally.inputs.sources import Source, raw_chunks
from wordtally.storage.remote import local_path, public

STEP = 1 << 20


def listed_paths(location: str) -> Iterator[str]:
    """Yield the paths in a list, which has one on each line or ends each with a NUL."""
    name, is_empty = public(location), True
    chunks = raw_chunks(Source(name, local_path(location), None), STEP)
    first = next(chunks, b"")
    if first.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise InputError(f"{name}: the list of files is UTF-16; save it as UTF-8")
    end, left = b"\0" if b"\0" in first else b"\n", b""
    for chunk in chain([first.removeprefix(BOM_UTF8)], chunks, [end]):
        text = left + chunk
        *lines, left = (text.replace(b"\r", end) if end == b"\n" else text).split(end)
        if len(left) > STEP or (end == b"\n" and b"\0" in chunk):
            raise InputError(f"{name}: it is not a list of files")
        for path in map(os.fsdecode, filter(bytes.strip, lines)):
            is_empty = False
            yield path if path == path.strip() or os.path.lexists(path) else path.strip()
    if is_empty:
        raise InputError(f"{name}: it lists no file")
