"""The entries of a tar file.

A tar is a row of 512-byte blocks: for each entry a header and then its data, and zeros at the end.

    0      100     124     136     148        156    157      257     345      500
    │ name  │ ...  │ size  │ time  │ checksum │ type │ target │ magic │ prefix │

An entry of type L, K or x holds a longer name, target or size for the entry after it. `tarfile`
is not used: it takes longer over a header than counting takes over a small file, it keeps every
header, and it takes a damaged header for the end of the archive.
"""

import os
import struct
from collections.abc import Iterator
from zlib import adler32

from wordtally.errors import InputError
from wordtally.inputs.finding.walk import FILE, FOLDER, LINK, OTHER, Entry
from wordtally.storage.files import Reader

BLOCK = 512
HEADER = struct.Struct("100s24x12s12s8sc100s6s82x155s12x")
ZEROS = bytes(BLOCK)
LONGEST_EXTENSION = 1 << 20
FILES, HARD_LINK, SOFT_LINK, SPARSE = (b"0", b"\0", b"7"), b"1", b"2", b"S"
FOLDERS, WITHOUT_DATA = (b"5", b"D"), (b"1", b"2", b"3", b"4", b"5", b"6")
LONG_NAME, LONG_TARGET, EXTENDED, IGNORED = b"L", b"K", (b"x", b"X"), (b"g", b"V")
ADLER_MODULUS = 65521


def _number(field: bytes) -> int:
    try:
        return int(field.rstrip(b"\0 "), 8)
    except ValueError:
        if field[0] == 0x80:  # too large for octal digits
            return int.from_bytes(field[1:])
        return int(field.partition(b"\0")[0].strip() or b"0", 8)


def _is_sound(header: bytes, field: bytes) -> bool:
    """Check the sum of a header's bytes, in which those of the checksum count as spaces."""
    stated = _number(field) + sum(field) - 8 * ord(" ")
    # The low half of Adler's checksum is one more than this sum, and far quicker to get.
    if (adler32(header) & 0xFFFF) == (stated + 1) % ADLER_MODULUS:
        return True
    return stated == sum(struct.unpack("512b", header))  # old programs summed signed bytes


def _extensions(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Parse records of the form `length key=value\\n`."""
    at = 0
    while at < len(data) and data[at]:
        space = data.index(b" ", at)
        end = at + int(data[at:space])
        if not space < end <= len(data):
            raise ValueError
        key, _, value = data[space + 1 : end - 1].partition(b"=")
        yield key, value
        at = end


def tar_entries(reader: Reader, name: str) -> Iterator[Entry]:
    """Yield the entries in order. A file's facts are (offset, size, time); a link's, its target.

    The target of a hard link, which starts at the archive's root, is given with a NUL before it.
    """
    at, last = 0, ""
    extended: dict[bytes, bytes] = {}
    while (header := reader.read(at, BLOCK)) != ZEROS or (at := _next_archive(reader, at)):
        if header == ZEROS:
            continue
        try:
            if len(header) < BLOCK:
                raise EOFError
            short, size_field, time, checksum, kind, target, magic, prefix = HEADER.unpack(header)
            if not _is_sound(header, checksum):
                raise ValueError
            size = int(extended[b"size"]) if b"size" in extended else _number(size_field)
            if size < 0:
                raise ValueError
            start = at + BLOCK
            at = start if kind in WITHOUT_DATA else start + -(-size // BLOCK) * BLOCK
            if kind in (LONG_NAME, LONG_TARGET, *EXTENDED):
                if size > LONGEST_EXTENSION:
                    raise ValueError
                if len(data := reader.read(start, size)) < size:
                    raise EOFError
                if kind in EXTENDED:
                    extended.update(_extensions(data))
                else:
                    extended[b"path" if kind == LONG_NAME else b"linkpath"] = data
                continue
        except EOFError:
            where = f", in or after {last}" if last else ""
            raise InputError(f"{name}: the archive is cut short{where}") from None
        except ValueError:
            problem = f"the archive is damaged after {last}" if last else "it is not a tar archive"
            raise InputError(f"{name}: {problem}") from None
        if kind in IGNORED:
            continue
        path = short.partition(b"\0")[0]
        if prefix[0] and magic == b"ustar\0":
            path = prefix.partition(b"\0")[0] + b"/" + path
        if extended:
            path = extended.get(b"GNU.sparse.name") or extended.get(b"path") or path
            path, target = path.partition(b"\0")[0], extended.get(b"linkpath", target)
            kind = SPARSE if any(key.startswith(b"GNU.sparse") for key in extended) else kind
            extended = {}
        last = os.fsdecode(path)
        if kind in FOLDERS or (kind in FILES and last.endswith("/")):
            yield last, FOLDER, None
        elif kind in FILES:
            yield last, FILE, (start, size, adler32(time))
        elif kind in (HARD_LINK, SOFT_LINK):
            yield last, LINK, "\0" * (kind == HARD_LINK) + os.fsdecode(target.partition(b"\0")[0])
        elif kind in WITHOUT_DATA:
            yield last, OTHER, "not a regular file"
        else:
            what = "a sparse file" if kind == SPARSE else "of a type that is not read"
            raise InputError(f"{name}/{last}: this member is {what}; unpack the archive first")


def _next_archive(reader: Reader, at: int) -> int:
    """Pass over the zeros that end an archive. Return where another starts, as after cat, or 0.

    Reading on to the very end also makes a decompressor compare its checksum.
    """
    while (block := reader.read(at, BLOCK)) == ZEROS:
        at += BLOCK
    return at if block.strip(b"\0") else 0
