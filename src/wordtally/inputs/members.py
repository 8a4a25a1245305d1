"""Getting at the bytes of many members of an archive, without opening it anew for each.

A zip or a plain tar is opened once for each split. A compressed tar can only be read from its
start, so it is planned as one source, and read in one *pass*: by a worker or, if it is large, by
the driver, which hands out its small members in *bundles*.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from wordtally.errors import InputError
from wordtally.inputs.choice import check_formats, format_of
from wordtally.inputs.finding.archives import Contents, Pass
from wordtally.inputs.formats.base import Setting
from wordtally.inputs.frames import Frame, Piece
from wordtally.inputs.sources import SMALL_MEMBER, Member, Opened, Source, carrying
from wordtally.storage.files import Reader, RemoteReader

BUNDLE_BYTES = 2 << 20  # fits the memory that the driver shares with a worker
BUNDLE_MEMBERS = 400  # their names fit in a pipe
NEAR = 256 << 10  # a gap between members that is quicker to fetch than to leave out


def _archive(piece: Piece) -> Source | None:
    return piece.source.member.archive if piece.source.member else None


def in_stored_order(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Put each archive's members in the order of their bytes. A compressed tar's become one."""
    for archive, group in groupby(pieces, _archive):
        if archive is None:
            yield from group
            continue
        members = sorted(group, key=attrgetter("source.member.offset"))
        first = members[0].source
        if archive.is_seekable or (first.member and first.member.method is not None):
            yield from members
            continue
        contents = Contents(listed=tuple(piece.source for piece in members))
        source = archive._replace(number=first.number, contents=contents)
        yield Piece(source, 0, sum(piece.end for piece in members))


def passed(archive: Source, setting: Setting) -> Iterator[Source]:
    """Yield the members of a compressed tar. Each must be read before the next is asked for."""
    contents: Contents = archive.contents
    notes, options = setting.notes, setting.reading.options
    reading = Pass(archive, setting.reading.spare)
    if contents.search is None:
        yield from reading.reached(contents.listed)
        return
    formats, files = {format_of(it, options): it.name for it in contents.examples}, 0
    for source in reading.members(contents.search):
        if (format := format_of(source, options)) not in formats:
            formats[format] = source.name
            check_formats(formats, options)
        files += 1
        yield source
    if not files:
        raise InputError(f"{archive.name}: it changed during the count")
    notes.counters.update(files=files - 1, skipped=reading.omissions.skipped)
    for name in reading.omissions.left_out:
        notes.leave_out("unread", name)


class Bundle:
    """Members of one archive, to be sent with their bytes as one frame."""

    def __init__(self, archive: Source, most_bytes: int) -> None:
        self.archive, self.most_bytes = archive._replace(contents=None), most_bytes
        self.parts: list[Any] = []
        self.rows: list[tuple[Any, ...]] = []
        self.size = 0

    def has_room(self, size: int) -> bool:
        return self.size + size <= self.most_bytes and len(self.rows) < BUNDLE_MEMBERS

    def add(self, source: Source) -> None:
        assert source.member
        _, offset, size, _, carried = source.member
        assert carried
        self.parts.append(carried.data if type(carried) is Reader else carried.read(0, size))
        self.rows.append((source.name, offset, size, source.codec, source.number))
        self.size += size

    def taken(self) -> Frame:
        """Return the frame, and start afresh."""
        data, rows = b"".join(self.parts), self.rows
        self.parts, self.rows, self.size = [], [], 0
        return Frame(self.archive, data, 0, len(data), rows[0][1], state=rows)


def unbundled(frame: Frame) -> Iterator[Piece]:
    archive, data, at = frame.source, memoryview(frame.data), 0
    address, base = archive.address, archive.base
    for name, offset, size, codec, number in frame.state:
        member = Member(archive, offset, size, None, Reader(data[at : at + size]))
        yield Piece(
            Source(name, address, size, 0, codec, None, number, None, base, member), 0, size
        )
        at += size


def reached(pieces: Iterable[Piece], setting: Setting) -> Iterator[Piece]:
    """Yield the pieces to read, with the bytes of small members, and the members of passes."""
    for archive, group in groupby(pieces, _archive):
        if archive is not None and archive.is_seekable:
            yield from _fetched(archive, list(group))
            continue
        for piece in group:
            if piece.source.contents is None:
                yield piece
            else:
                yield from (Piece(it, 0, it.size or 0) for it in passed(piece.source, setting))


def _fetched(archive: Source, pieces: Sequence[Piece]) -> Iterator[Piece]:
    members = [piece.source.member for piece in pieces if piece.source.member]
    with Opened(archive) as reader:
        for at, (piece, member) in enumerate(zip(pieces, members, strict=True)):
            if member.extent > SMALL_MEMBER:
                yield piece
                continue
            if isinstance(reader, RemoteReader) and member.offset >= reader.horizon:
                reader.horizon = _end_of_run(members, at)
            data = reader.read(member.offset, member.extent)
            yield Piece(carrying(piece.source, Reader(data)), piece.start, piece.end)


def _end_of_run(members: Sequence[Member], first: int) -> int:
    """Return how far the small members that closely follow this one reach."""
    end = members[first].offset
    for at in range(first, len(members)):
        if members[at].offset > end + NEAR or members[at].extent > SMALL_MEMBER:
            break
        end = members[at].offset + members[at].extent
    return end
