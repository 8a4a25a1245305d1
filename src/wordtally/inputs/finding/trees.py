"""The trees of local folders and of remote file systems, and how their files become sources."""

import errno
import os
import stat
import time
from collections.abc import Hashable, Iterator
from typing import Any

from wordtally.compression import codec_of
from wordtally.errors import InputError
from wordtally.inputs.finding.walk import FILE, FOLDER, LINK, OTHER, Entry, Tree
from wordtally.inputs.sources import Source, new_source, sample_of, stamp_of
from wordtally.storage.files import FileReader, unreadable
from wordtally.storage.remote import Listed, public, stored
from wordtally.system.paths import entry_status, is_stream, needs_a_drive, with_slashes

# A sample lets a file grow during the job. It costs an open, so in a large job only the first
# files have one, the large ones, and as many again of those that were written just now.
SAMPLED_FILES, SAMPLED_SIZE, RECENT_SECONDS = 1024, 256 << 10, 3600


def file_key(status: os.stat_result) -> int:
    """Return what is equal for all the names of a file. It is one number, since there are many."""
    return status.st_dev << 64 | status.st_ino


def cannot_walk(name: str, error: OSError) -> InputError:
    return InputError(f"{unreadable(name, error)}; leave it out with --exclude")


class LocalTree(Tree):
    def __init__(self, root: str) -> None:
        self.root = root

    def entries(self, folder: str, deep: bool) -> Iterator[Entry]:
        try:
            with os.scandir(self.root + folder or ".") as listing:
                for entry in listing:
                    if entry.is_file(follow_symlinks=False):
                        yield entry.name, FILE, entry
                    elif entry.is_symlink():
                        yield entry.name, LINK, None
                    else:
                        yield entry.name, FOLDER if entry.is_dir() else OTHER, "not a regular file"
        except OSError as error:
            raise cannot_walk((self.root + folder).rstrip("/"), error) from None

    def identity(self, folder: str) -> Hashable:
        try:
            return file_key(os.stat(self.root + folder or "."))
        except OSError as error:
            raise cannot_walk((self.root + folder).rstrip("/"), error) from None

    def follow(self, path: str, facts: Any) -> tuple[str, Any]:
        try:
            mode = os.stat(self.root + path).st_mode
        except OSError as error:
            # A broken link is a file that cannot be read, which matters only if it is taken.
            return (OTHER, "a loop of links") if error.errno == errno.ELOOP else (FILE, None)
        if stat.S_ISREG(mode):
            return FILE, None
        return FOLDER if stat.S_ISDIR(mode) else OTHER, "not a regular file"

    def status(self, name: str, entry: "os.DirEntry[str] | None") -> os.stat_result:
        try:
            return os.stat(name) if entry is None else entry_status(entry)
        except OSError as error:
            raise cannot_walk(name, error) from None


class LocalSources:
    """Makes the sources of a job's local files."""

    def __init__(self) -> None:
        self.base = ""
        self.first = self.recent = SAMPLED_FILES  # how many more of each may be sampled
        self.recently = time.time() - RECENT_SECONDS

    def base_of(self, path: str) -> str:
        """Return what makes a path absolute."""
        if os.path.isabs(path):
            return ""
        self.base = self.base or os.path.join(os.getcwd(), "")
        return self.base

    def make(self, name: str, path: str, base: str, status: os.stat_result) -> Source:
        codec, size, sample = codec_of(name), status.st_size, None
        if is_stream(path, status):
            return Source(name, path, None, codec=codec, base=base)
        self.first -= 1
        is_recent = self.first < 0 < self.recent and status.st_mtime > self.recently
        if self.first >= 0 or is_recent or not 0 < size < SAMPLED_SIZE:
            self.recent -= is_recent
            try:
                with FileReader(path) as reader:
                    sample = sample_of(reader, size)
                    is_misreported = sample is None or (not size and reader.read(0, 1))
                    # The kernel makes some files as they are read, and their sizes mean nothing.
                    if is_misreported and os.fstat(reader.fd).st_size == size:
                        return Source(name, path, None, codec=codec, base=base)
            except OSError as error:
                raise unreadable(name, error) from None
        return new_source(
            (name, path, size, stamp_of(status), codec, sample, 0, None, base, None, None)
        )


def rooted(path: str) -> str:
    """Complete a path such as C:x or /x on Windows, which is neither absolute nor relative."""
    return with_slashes(os.path.abspath(path)) if needs_a_drive(path) else path


class RemoteTree(Tree):
    def __init__(self, url: str) -> None:
        self.folder = stored(url)
        self.shown = stored(public(url))
        self.root = self.name("")

    def name(self, path: str) -> str:
        return self.shown.inside(path)

    def has_files(self) -> bool:
        return any(True for _ in self.folder.listing(deep=False))

    def url(self, path: str) -> str:
        return self.folder.inside(path) if path else self.folder.url

    def entries(self, folder: str, deep: bool) -> Iterator[Entry]:
        try:
            for item in stored(self.url(folder)).listing(deep):
                if item.is_special:
                    yield item.name, OTHER, "a remote link or device"
                else:
                    yield item.name, FOLDER if item.is_folder else FILE, item
        except OSError as error:
            if not folder:
                raise
            raise cannot_walk(self.name(folder).rstrip("/"), error) from None


def remote_source(name: str, url: str, item: Listed) -> Source:
    address = name if url == name else url
    return Source(name, address, item.size, item.version, codec_of(name))
