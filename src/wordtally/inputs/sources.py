"""A source is one file or stream, as it was when the job began."""

import os
import stat
from collections.abc import Iterator
from typing import Any, NamedTuple

from isal.isal_zlib import crc32

from wordtally.compression import split_extensions
from wordtally.errors import InputError
from wordtally.storage.files import (
    FileReader,
    Reader,
    filesystem,
    is_url,
    open_file,
    open_reader,
    unreadable,
)

STDIN = "-"
STREAMED = ("/proc/", "/sys/", "/dev/std", "/dev/fd/")  # the sizes of files here mean nothing
# A sample of its bytes tells a file that has grown from one that was written anew. It costs an
# open, so beyond the first files only the large ones have one.
SAMPLED_FILES, SAMPLED_SIZE = 4096, 256 << 10


class Source(NamedTuple):
    name: str  # as the user reached it
    location: str  # as any worker can reach it
    size: int | None  # None for a pipe, which only the driver can read, and only once
    stamp: Any = None  # its inode and time of last change, or a URL's version
    codec: str | None = None
    sample: int | None = None
    number: int = 0  # its place in the job's order
    texts: Any = None  # the caller's own strings, in place of a file

    @property
    def label(self) -> str:
        return "standard input" if self.location == STDIN else self.name


def _stamp(status: os.stat_result) -> int:
    return status.st_ino << 64 | status.st_mtime_ns % 2**64


def local_source(name: str, location: str, status: os.stat_result, found: int) -> Source:
    codec = split_extensions(name)[1]
    if not stat.S_ISREG(status.st_mode) or location.startswith(STREAMED):
        return Source(name, location, None, codec=codec)
    source = Source(name, location, status.st_size, _stamp(status), codec)
    if found < SAMPLED_FILES or status.st_size >= SAMPLED_SIZE:
        try:
            with FileReader(location) as reader:
                return source._replace(sample=_sample(reader, status.st_size))
        except OSError as error:
            raise unreadable(name, error) from None
    return source


def _sample(reader: Reader, size: int) -> int:
    step = min(size, 4096)
    return int(crc32(reader.read(0, step) + reader.read(size - step, step)))


def remote_stamp(info: dict[str, Any]) -> str:
    for key in ("ETag", "etag", "generation", "mtime", "LastModified", "created"):
        if info.get(key):
            return str(info[key]).strip('"')
    return ""


def check_unchanged(source: Source, reader: Reader) -> None:
    """A file may grow, as logs do. Any other change would make the count wrong."""
    assert source.size is not None
    if isinstance(reader, FileReader):
        status = os.fstat(reader.fd)
        if status.st_size > source.size and status.st_ino == source.stamp >> 64:
            same = source.sample is None or source.sample == _sample(reader, source.size)
        else:
            same = (status.st_size, _stamp(status)) == source[2:4]
    else:
        system, path = filesystem(source.location)
        system.invalidate_cache()
        try:
            info = system.info(path)
        except Exception as error:
            raise unreadable(source.name, error) from None
        same = (info["size"], remote_stamp(info)) == (source.size, source.stamp)
    if not same:
        raise changed(source)


def changed(source: Source) -> InputError:
    return InputError(f"{source.name}: it shrank, changed or was replaced during the count")


class Opened:
    """A reader of the source. Whatever was read counts only if the file then proves unchanged."""

    def __init__(self, source: Source, mapped: bool = False) -> None:
        self.source = source
        try:
            self.reader = open_reader(source.location, mapped=mapped)
        except OSError as error:
            raise unreadable(source.name, error) from None

    def __enter__(self) -> Reader:
        return self.reader

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        try:
            if isinstance(error, OSError):
                raise error
            if error is None or isinstance(error, InputError):  # a change explains bad text too
                check_unchanged(self.source, self.reader)
        except OSError as failure:
            raise unreadable(self.source.name, failure) from None
        finally:
            self.reader.close()


def raw_chunks(source: Source, size: int) -> Iterator[bytes]:
    """The bytes of a source as stored, from start to end."""
    if source.size is not None:
        with Opened(source) as reader:
            yield from reader.chunks(0, source.size, 4 << 20 if is_url(source.location) else size)
        return
    try:
        with _open_stream(source.location) as file:
            _widen_pipe(file)
            while (chunk := file.read(size)) != b"":
                if chunk is None:  # another program has made the pipe non-blocking
                    import select

                    select.select([file], [], [])
                else:
                    yield chunk
    except OSError as error:
        raise unreadable(source.label, error) from None


def _open_stream(location: str) -> Any:
    return open(0, "rb", closefd=False) if location == STDIN else open_file(location, block_size=0)


def _widen_pipe(file: Any) -> None:
    import fcntl

    try:
        fcntl.fcntl(file.fileno(), fcntl.F_SETPIPE_SZ, 1 << 20)
    except (OSError, AttributeError):
        return
