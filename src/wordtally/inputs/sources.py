"""A source is one file, stream or member of an archive, as it was when the job began."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from isal.isal_zlib import crc32

from wordtally._native.core.tuples import NamedTuple
from wordtally.compression import CHUNK, decompress
from wordtally.errors import Error, InputError, ResourceError, reason
from wordtally.inputs.readers import Chunks, Forward, Window
from wordtally.inputs.zipped import STORED, data_start, unzipped
from wordtally.storage.files import FileReader, Reader, open_reader, unreadable
from wordtally.storage.remote import is_url, is_web, remote
from wordtally.storage.remote.base import STEP as REMOTE_STEP
from wordtally.system.files import stream_chunks
from wordtally.system.paths import change_time, with_slashes

STDIN = "-"
READ = 128 << 10  # the compressed bytes that are read at a time
SMALL_MEMBER = 1 << 20  # a member of this size or less is read whole, into memory
SAMPLE = 4096
ANY_WINDOW = 1 << 31
FREE_EXPANSION, MOST_EXPANSION = 1 << 30, 200


class Member(NamedTuple):
    """Where a source lies in an archive."""

    archive: "Source"
    offset: int  # within a compressed tar, this counts decompressed bytes
    extent: int  # how many bytes it takes there; in a zip, with its header
    method: int | None = None  # how a zip compresses it; None in a tar
    carried: Reader | None = None  # those bytes, if they have already been reached


class Source(NamedTuple):
    name: str  # as the user reached it, without the secrets of a URL
    address: str  # a path or a whole URL; for a member, its archive's
    size: int | None  # None for a stream, which only the driver can read
    # A file's inode << 64 | time of last change; a URL's version; a zip member's checksum.
    stamp: Any = None
    codec: str | None = None
    sample: int | None = None  # see `sample_of`
    number: int = 0  # its place in the job's order
    texts: Any = None  # the caller's own strings, in place of a file
    base: str = ""  # what makes `address` absolute. Sources share it, which saves memory.
    member: Member | None = None
    contents: Any = None  # of a compressed tar that stands for its members; see `members.py`

    @property
    def location(self) -> str:
        """Where any worker finds the bytes. It may hold secrets, so it is never shown."""
        return self.base + self.address

    @property
    def label(self) -> str:
        return "standard input" if self.address == STDIN else self.name

    @property
    def path(self) -> str:
        """The name as a path with slashes, whose extension tells the format."""
        if self.contents and self.contents.examples:
            return str(self.contents.examples[0].path)
        if "#" in self.name and is_web(self.name) and not self.member:
            return self.name.partition("#")[0]  # which tells apart URLs that differ in the query
        return with_slashes(self.name)

    @property
    def has_ranges(self) -> bool:
        """Whether any range of its text can be read without reading much else."""
        if self.size is None or self.codec or self.contents:
            return False
        if (member := self.member) is None:
            return True
        if member.method is not None:
            return member.method == STORED or self.size <= SMALL_MEMBER
        return member.archive.has_ranges or type(member.carried) is Reader

    @property
    def is_seekable(self) -> bool:
        """Whether its text may be divided among workers.

        A large member of a zip may not, since its checksum is of the whole.
        """
        if self.member is None:
            return self.size is not None and not self.codec and not self.contents
        return self.has_ranges and (self.member.method is None or (self.size or 0) <= SMALL_MEMBER)


# Makes a source from all its fields, in a third of the time that calling the class takes.
new_source: Callable[[tuple[Any, ...]], Source] = partial(tuple.__new__, Source)


def plain_fields(source: Source) -> tuple[Any, ...]:
    """Return a source as plain tuples, which pickle several times faster."""
    return source[:] if source.member is None else (*source[:9], source.member[:], None)


def from_fields(fields: tuple[Any, ...]) -> Source:
    if fields[9] is None:
        return new_source(fields)
    return new_source((*fields[:9], tuple.__new__(Member, fields[9]), None))


def carrying(source: Source, carried: Reader | None) -> Source:
    """Return a member with, or without, a reader of its bytes."""
    assert source.member is not None
    member = tuple.__new__(Member, (*source.member[:4], carried))
    return new_source((*source[:9], member, None))


def stamp_of(status: os.stat_result) -> int:
    return status.st_ino << 64 | status.st_mtime_ns % 2**64


def sample_of(reader: Reader, size: int) -> int | None:
    """Return a checksum of a file's two ends, which tells one that grew from one written anew.

    It is None if the file is shorter than `size`.
    """
    step = min(size, SAMPLE)
    ends = reader.read(0, step) + reader.read(size - step, step)
    return int(crc32(ends)) if len(ends) == 2 * step else None


def versions(sources: Iterable[Source]) -> str:
    """Return a digest that changes if any of these sources does, for --resume."""
    from hashlib import sha256

    digest, location, time = sha256(), "", 0
    for source in sources:
        if location != (location := source.location) and not is_url(location):
            try:
                time = change_time(location)
            except OSError as error:
                raise unreadable(source.name, error) from None
        stamp = source.stamp, source.member and source.member.archive.stamp
        digest.update(ascii((source.name, location, source.size, stamp, time)).encode())
    return digest.hexdigest()


def changed(source: Source) -> InputError:
    return InputError(f"{source.name}: it shrank, changed or was replaced during the count")


def check_unchanged(source: Source, reader: Reader) -> None:
    """Refuse a file that has changed, unless its sample shows that it only grew, as logs do."""
    assert source.size is not None
    if isinstance(reader, FileReader):
        status = os.fstat(reader.fd)
        if status.st_size > source.size and status.st_ino == source.stamp >> 64:
            same = source.sample is not None and source.sample == sample_of(reader, source.size)
        else:
            same = status.st_size == source.size and stamp_of(status) == source.stamp
    else:
        now = remote(source.location).describe()
        same = (now.size, now.version) == (source.size, source.stamp)
    if not same:
        raise changed(source)


class Opened:
    """A reader of the source. Whatever was read counts only if the file then proves unchanged."""

    def __init__(self, source: Source, mapped: bool = False, by_range: bool = False) -> None:
        """With `by_range`, a member that has ranges is read by them, and so goes unchecked."""
        self.source, self.by_range = source, by_range
        self.file: Reader | None = None  # what is stored at the source's location
        self.reader: Reader | None = None
        member = source.member
        if member is None or (member.carried is None and member.archive.is_seekable):
            try:
                self.file = open_reader(source.location, mapped=mapped)
            except OSError as error:
                raise unreadable(source.name, error) from None

    def __enter__(self) -> Reader:
        if (member := self.source.member) is None:
            assert self.file is not None
            return self.file
        try:
            return self._member_reader(member)
        except BaseException as error:
            self.__exit__(None, error, None)
            raise

    def _member_reader(self, member: Member) -> Reader:
        name, size, stored = self.source.name, self.source.size or 0, member.carried
        if stored is None:
            if (archive := self.file) is None:
                archive = self.reader = Forward(partial(plain_chunks, member.archive, ANY_WINDOW))
            stored = Window(archive, member.offset, member.extent)
        if member.method is None:
            return stored
        is_small = size <= SMALL_MEMBER
        if member.method == STORED and self.by_range and not is_small:
            return Window(stored, data_start(stored, name), size)
        if is_small and member.carried is None and member.extent <= 2 * SMALL_MEMBER:
            stored = Reader(stored.read(0, member.extent))
        step = REMOTE_STEP if is_url(self.source.address) else CHUNK
        facts = member.extent, member.method, size, self.source.stamp, name, step
        if is_small:
            return Reader(b"".join(unzipped(stored, *facts)))
        self.reader = Forward(partial(unzipped, stored, *facts))
        return self.reader

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        source = self.source
        try:
            if isinstance(error, OSError):
                raise error
            # A change explains bad text too.
            if self.file is not None and (error is None or isinstance(error, InputError)):
                check_unchanged(source.member.archive if source.member else source, self.file)
        except OSError as failure:
            raise unreadable(source.name, failure) from None
        finally:
            if self.reader is not None:
                self.reader.close()
            if self.file is not None:
                self.file.close()


def raw_chunks(source: Source, size: int) -> Chunks:
    """Yield the bytes of a source from start to end, before its own codec is undone."""
    if source.size is not None:
        with Opened(source) as reader:
            is_fetched = is_url(source.address) and not source.member
            step, given = REMOTE_STEP if is_fetched else size, 0
            for chunk in reader.chunks(0, source.size, step):
                given += len(chunk)
                yield chunk
            if given < source.size:
                raise cut_short(source.name) if source.member else changed(source)
        return
    try:
        if is_url(source.address):
            yield from remote(source.address).chunks()
            return
        is_stdin = source.address == STDIN
        with open(0 if is_stdin else source.location, "rb", closefd=not is_stdin) as file:
            yield from stream_chunks(file, size)
    except OSError as error:
        raise unreadable(source.label, error) from None


def cut_short(name: str) -> InputError:
    return InputError(f"{name}: the archive is cut short within this member")


def wants_memory(error: Exception) -> bool:
    return "memory" in str(error).lower()


def decompressed(source: Source, chunks: Iterator[bytes], window: int) -> Chunks:
    """Undo a source's codec, with a decoder that takes little more memory than `window`."""
    codec = str(source.codec)
    try:
        yield from decompress(chunks, codec, window)
    except (Error, MemoryError):
        raise
    except Exception as error:
        if wants_memory(error):
            raise ResourceError(
                f"{source.label}: decoding it takes more memory than a worker has;"
                " raise --memory, or lower -j"
            ) from None
        cause = "it is cut short" if isinstance(error, EOFError) else reason(error)
        raise InputError(f"{source.label}: damaged {codec} data: {cause}") from None


def plain_chunks(
    source: Source, window: int, advance: Callable[[int], object] | None = None
) -> Chunks:
    """Yield a source's bytes, decompressed. `advance` is told of the stored bytes as they go by."""

    def stored() -> Iterator[bytes]:
        for chunk in raw_chunks(source, READ if source.codec else CHUNK):
            if advance:
                advance(len(chunk))
            yield chunk

    if not source.codec:
        yield from stored()
        return
    given = 0
    for chunk in decompressed(source, stored(), window):
        given += len(chunk)
        if source.member:
            check_expansion(source.name, given, source.member.extent)
        yield chunk


def check_expansion(name: str, expanded: int, stored: int) -> None:
    """Refuse an archive that is made to hold far more than any text would compress to."""
    if expanded > FREE_EXPANSION and expanded > MOST_EXPANSION * stored:
        raise InputError(
            f"{name}: it expands past the limit for archives, which is 1 GiB or"
            f" {MOST_EXPANSION} times their size; if you trust it, unpack it first"
        )
