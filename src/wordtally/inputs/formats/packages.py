"""Zip files of XML parts, which is what EPUB, docx and xlsx files are."""

import posixpath
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import IO, BinaryIO, NoReturn
from urllib.parse import unquote
from xml.parsers import expat

from wordtally.inputs.formats.limits import Damaged, Limits

# The parts that are read may expand to the larger of these.
MOST_BYTES, MOST_TIMES = 256 << 20, 100
MOST_DEPTH = 1000
LONGEST_TAG = 4 << 20  # Expat holds a tag or a comment whole
STEP = 64 << 10
ELEMENT_BYTES = 1000  # in memory, for an element that is kept with its attributes
DIRECTORY_COPIES = 16  # of the list of parts, once it is objects
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"  # Office keeps an encrypted file in its older container
TYPES = "[Content_Types].xml"

Attributes = dict[str, str]


class _LocalNames(dict[str, str]):
    """Names without their namespaces, which differ between editions of the same standard."""

    def __missing__(self, name: str) -> str:
        if len(self) > 10_000:
            raise Damaged("its XML has too many different tags")
        self[name] = name.rpartition(" ")[2]
        return self[name]


def attribute(attributes: Attributes, name: str, default: str = "") -> str:
    """Return the value of an attribute in any namespace."""
    return next((v for k, v in attributes.items() if k.rpartition(" ")[2] == name), default)


class Handler:
    """Is told of the tags and the text of a part, in order."""

    def start(self, tag: str, attributes: Attributes) -> None:
        pass

    def end(self, tag: str) -> None:
        pass

    def text(self, text: str) -> None:
        pass


class _Finder(Handler):
    def __init__(self, tags: tuple[str, ...]) -> None:
        self.tags = tags
        self.found: list[tuple[str, Attributes]] = []

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag in self.tags:
            self.found.append((tag, attributes))


def _refuse_entities(*_: object) -> NoReturn:
    raise Damaged("its XML defines entities, which could expand without limit")


def resolve(base: str, link: str) -> str:
    """Return the name of the part that a link in the part `base` leads to."""
    path = posixpath.join("/", posixpath.dirname(base), unquote(link.partition("#")[0]))
    return posixpath.normpath(path).lstrip("/")


def _directory_size(file: BinaryIO) -> int:
    """Return the size of a zip file's list of parts, from the record at its end."""
    file.seek(max(0, file.seek(0, 2) - (1 << 16) - 22))
    record = file.read().rpartition(b"PK\x05\x06")
    return int.from_bytes(record[2][8:12], "little") if record[1] else 0


class Package:
    def __init__(self, file: BinaryIO, limits: Limits) -> None:
        if file.read(4) == OLE_SIGNATURE:
            raise Damaged("it is encrypted, or in an older format; save a copy that is neither")
        self.limits, self.expanded = limits, 0
        self.most = max(MOST_BYTES, MOST_TIMES * file.seek(0, 2))
        limits.hold(DIRECTORY_COPIES * _directory_size(file), "its list of parts")
        try:
            self.archive = zipfile.ZipFile(file)
        except zipfile.BadZipFile:
            raise Damaged("it is cut short, damaged or of another type") from None
        # Office ignores the case of names, and some writers rely on that.
        self.folded = {part.filename.casefold(): part for part in self.archive.infolist()}

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self.folded

    def _part(self, name: str) -> zipfile.ZipInfo:
        if name not in self:
            raise Damaged(f"its part {name!r} is missing")
        return self.archive.NameToInfo.get(name) or self.folded[name.casefold()]

    def size(self, name: str) -> int:
        return self._part(name).file_size

    def open(self, name: str) -> IO[bytes]:
        """Open a part. It never gives more than its stated size, so that is what is checked."""
        part = self._part(name)
        if part.flag_bits & 1:
            raise Damaged(f"its part {name!r} is encrypted")
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Damaged(f"its part {name!r} is compressed in a way that the format forbids")
        self.expanded += part.file_size
        if self.expanded > self.most:
            raise Damaged(
                f"with its part {name!r} it expands past the limit of {MOST_BYTES >> 20} MiB"
                f" and {MOST_TIMES} times its size"
            )
        return self.archive.open(part)

    def parse(self, name: str, handler: Handler) -> Iterator[None]:
        """Stream a part through a handler, pausing after each step for the caller to empty it."""
        names, depth, start, end = _LocalNames(), 0, handler.start, handler.end

        def enter(tag: str, attributes: Attributes) -> None:
            nonlocal depth
            depth += 1
            start(names[tag], attributes)

        def leave(tag: str) -> None:
            nonlocal depth
            depth -= 1
            end(names[tag])

        parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = enter, leave
        parser.CharacterDataHandler, parser.EntityDeclHandler = handler.text, _refuse_entities
        try:
            with self.open(name) as part:
                for step in iter(partial(part.read, STEP), b""):
                    parser.Parse(step)
                    if depth > MOST_DEPTH or part.tell() - parser.CurrentByteIndex > LONGEST_TAG:
                        raise Damaged(f"in its part {name!r}, tags are too deep or too long")
                    yield
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise Damaged(f"its part {name!r} is damaged: {error}") from None
        yield

    def find(self, name: str, *tags: str) -> list[tuple[str, Attributes]]:
        """Return the elements of a part that have these tags, in order."""
        finder = _Finder(tags)
        for _ in self.parse(name, finder):
            self.limits.hold(ELEMENT_BYTES * len(finder.found))
        return finder.found

    def related(self, name: str) -> dict[str, tuple[str, str]]:
        """Return the kind and the name of each part that an Office part links to, by its id."""
        folder, base = posixpath.split(name)
        links = posixpath.join(folder, "_rels", f"{base}.rels")
        found = self.find(links, "Relationship") if links in self else []
        return {
            link["Id"]: (link["Type"].rpartition("/")[2], resolve(name, link["Target"]))
            for _, link in found
        }

    def main_part(self, *kinds: str) -> str:
        """Return the name of an Office file's main part, whose type must hold one of the words."""
        if not (name := dict(self.related("").values()).get("officeDocument")):
            raise Damaged("it is a zip file of another kind")
        for _, part in self.find(TYPES, "Override") if TYPES in self else []:
            is_fit = any(kind in part["ContentType"] for kind in kinds)
            if resolve("", part["PartName"]) == name and not is_fit:
                raise Damaged("it is an Office file of another kind")
        return name
