"""Open files that go away when they are closed, and that workers can read meanwhile.

Such a file has a location, which open_to_read() takes in place of a path. On Windows it is a
path. Elsewhere it names an entry of OPEN, which forks and workers inherit with the descriptors.
It therefore means the same file in all of them, whatever their parent closes and whoever owns them.
"""

import errno
import os
import sys
import weakref

PREFIX = "\0open file "  # no path holds a NUL
OPEN: "weakref.WeakValueDictionary[str, Unnamed]" = weakref.WeakValueDictionary()
CAN_KEEP_REPLACED = sys.platform != "win32"  # Windows cannot replace a file that is open


class Unnamed:
    """Owns a descriptor, and closes it when it is collected."""

    def __init__(self, fd: int, location: str = "") -> None:
        self.fd, self.location = fd, location or PREFIX + os.urandom(12).hex()
        weakref.finalize(self, os.close, fd).atexit = False

    def share(self) -> str:
        """Return the location. Workers that start from now on can read the file there."""
        OPEN[self.location] = self
        return self.location

    @classmethod
    def create(cls, folder: str) -> "Unnamed":
        """Return a new, empty file on the folder's file system."""
        if sys.platform == "win32":
            path = os.path.abspath(f"{folder}/wordtally-{os.urandom(12).hex()}.tmp")
            flags = os.O_RDWR | os.O_CREAT | os.O_EXCL | os.O_BINARY | os.O_TEMPORARY
            return cls(os.open(path, flags), path)
        import tempfile

        with tempfile.TemporaryFile(dir=folder) as file:
            return cls(copy_descriptor(file.fileno()))


def copy_descriptor(fd: int) -> int:
    """Return a duplicate that is not 0, 1 or 2, which a daemon may have closed and workers use."""
    if sys.platform == "win32":
        return os.dup(fd)
    import fcntl

    return fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, 3)


def shared() -> dict[str, Unnamed]:
    """Return the files that a new worker inherits, by location. Other threads may add some."""
    return {file.location: file for reference in OPEN.valuerefs() if (file := reference())}


def is_unnamed(location: str) -> bool:
    """Return whether only this process and its workers can read what is at a location."""
    return location in OPEN


def reopen(location: str) -> int:
    if (file := OPEN.get(location)) is None:
        raise OSError(errno.EBADF, "it is open only in another process")
    return os.dup(file.fd)
