"""The entries of a zip file."""

import stat
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator

from wordtally.errors import InputError, reason
from wordtally.inputs import zipped
from wordtally.inputs.finding.walk import FILE, FOLDER, LINK, Entry
from wordtally.inputs.readers import ReaderFile, Window
from wordtally.storage.files import Reader

ENTRY_SIGNATURE, END_SIGNATURE = b"PK\x01\x02", b"PK\x05\x06"
LONGEST_END, MOST_STATED = 22 + 0xFFFF, 0xFFFF  # that record with its comment; its count
ENTRY_MEMORY = 650  # what zipfile keeps for an entry, besides its name
ENCRYPTED, UTF8_NAME = 0x41, 0x800  # flags
UNIX = 3
UNICODE_PATH = struct.pack("<H", 0x7075)  # an extra field
LONGEST_TARGET = 4096
METHOD_NAMES = {9: "Deflate64", 98: "PPMd"}


class _Metered(ReaderFile):
    """zipfile reads the list of members in one call, and then holds all of it. This asks first."""

    reserve: Callable[[int], object]

    def read(self, size: int = -1) -> bytes:
        self.reserve(max(min(size, self.size), 0))
        data = super().read(size)
        self.reserve(3 * len(data) + ENTRY_MEMORY * data.count(ENTRY_SIGNATURE))
        return data


def _name(info: zipfile.ZipInfo) -> str:
    """Return a member's name. Most programs on Unix write UTF-8, and do not set the flag for it."""
    name = info.orig_filename.partition("\0")[0]
    if not name.isascii() and not info.flag_bits & UTF8_NAME:
        raw = name.encode("cp437")
        mark = b"\x01" + struct.pack("<I", zlib.crc32(raw))
        if (at := info.extra.find(mark)) >= 4 and info.extra[at - 4 : at - 2] == UNICODE_PATH:
            raw = info.extra[at + 5 : at + int.from_bytes(info.extra[at - 2 : at], "little")]
        if "\ufffd" not in (decoded := raw.decode(errors="replace")):
            name = decoded
    return name if info.create_system == UNIX else name.replace("\\", "/")


def _stated_count(reader: Reader, size: int) -> int:
    """Return how many entries the archive's last record says there are, which zipfile ignores."""
    tail = reader.read(max(size - LONGEST_END, 0), LONGEST_END)
    at = tail.rfind(END_SIGNATURE, 0, len(tail) - 18) + 10
    return int.from_bytes(tail[at : at + 2], "little")


def zip_entries(
    reader: Reader, size: int, name: str, reserve: Callable[[int], object]
) -> Iterator[Entry]:
    """Yield the entries in the order of their bytes.

    A file's facts are (offset, size, checksum, extent, method, problem). `reserve` is told of the
    memory that the list is about to take.
    """
    file = _Metered(reader, size)
    file.reserve = reserve
    try:
        with zipfile.ZipFile(file) as archive:
            infos, end = archive.infolist(), archive.start_dir
            archive.NameToInfo.clear()
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError, struct.error) as error:
        if file.failure:
            raise file.failure from None
        if reader.read(0, 4) == zipped.SIGNATURE and "not a zip" in str(error):
            raise InputError(f"{name}: the archive is cut short") from None
        raise InputError(f"{name}: it is damaged, or not a zip archive: {reason(error)}") from None
    if _stated_count(reader, size) not in (len(infos) & MOST_STATED, MOST_STATED):
        raise InputError(f"{name}: the archive's list of members is damaged")
    infos.sort(key=lambda info: -info.header_offset)
    while infos:
        info = infos.pop()  # its memory goes to the source that takes its place
        path, offset, method = _name(info), info.header_offset, info.compress_type
        extent = (infos[-1].header_offset if infos else end) - offset
        problem = ""
        if info.flag_bits & ENCRYPTED:
            problem = "this member is encrypted; unpack the archive first"
        elif method not in zipped.METHODS:
            used = METHOD_NAMES.get(method, f"method {method}")
            problem = f"this member is compressed with {used}; unpack the archive first"
        elif offset < 0 or extent < zipped.HEADER.size + info.compress_size:
            problem = "this member of the archive is damaged: it overlaps another"
        if path.endswith("/"):
            yield path, FOLDER, None
        elif stat.S_ISLNK(info.external_attr >> 16) and info.create_system == UNIX and not problem:
            facts = extent, method, min(info.file_size, LONGEST_TARGET), info.CRC
            chunks = zipped.unzipped(Window(reader, offset, extent), *facts, f"{name}/{path}", 4096)
            yield path, LINK, b"".join(chunks).decode(errors="replace").lstrip("\0")
        else:
            yield path, FILE, (offset, info.file_size, info.CRC, extent, method, problem)
