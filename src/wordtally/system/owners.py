"""Whose a temporary file or folder is, and whether that process is still running.

Its name says so: PREFIX, a checksum of the machine, the process's number, and random digits.
Locks cannot tell this, since a shared file system may have none, or keep them apart by machine.
"""

import errno
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from zlib import crc32

from wordtally.system import LINUX
from wordtally.system.files import BINARY

ABANDONED_SECONDS = 24 * 3600  # without a change, for what another machine left


def this_machine() -> str:
    """Return a name for the set of processes whose numbers mean what they mean here."""
    if sys.platform == "win32":
        facts = [os.environ.get("COMPUTERNAME", "")]
    else:
        facts = [os.uname().nodename]
    if LINUX:
        with suppress(OSError), open("/proc/sys/kernel/random/boot_id", "rb") as boot:
            facts += [boot.read().hex(), os.readlink("/proc/self/ns/pid")]
    return f"{crc32(ascii(facts).encode()):08x}"


def new_name(prefix: str) -> str:
    return f"{prefix}{this_machine()}-{os.getpid()}-{os.urandom(6).hex()}"


def is_running(pid: int) -> bool:
    if sys.platform == "win32":
        from wordtally.system import win32

        return win32.is_running(pid)
    if LINUX:
        with suppress(OSError), open(f"/proc/{pid}/stat", "rb") as file:
            return not file.read().rpartition(b") ")[2].startswith(b"Z")
    try:
        os.kill(pid, 0)
    except OSError as error:
        return error.errno != errno.ESRCH
    return True


def is_mine(path: str) -> bool:
    """Return whether a file or folder belongs to this user, and is no link."""
    status = os.lstat(path)
    if sys.platform == "win32":
        return not status.st_file_attributes & stat.FILE_ATTRIBUTE_REPARSE_POINT
    return status.st_uid == os.geteuid() and not stat.S_ISLNK(status.st_mode)


def abandoned(folder: str, prefix: str) -> Iterator[str]:
    """Yield what this user's dead processes left in a folder, under names from new_name()."""
    try:
        names = [name for name in os.listdir(folder) if name.startswith(prefix)]
    except OSError:
        return
    for name in names:
        path = f"{folder}/{name}"
        with suppress(OSError, ValueError, OverflowError):
            machine, pid, _ = name.removeprefix(prefix).split("-")
            if int(machine, 16) == int(this_machine(), 16):
                is_dead = not is_running(int(pid))
            else:
                is_dead = time.time() - os.lstat(path).st_mtime > ABANDONED_SECONDS
            if is_dead and is_mine(path):
                yield path


def open_locked(path: str) -> int:
    """Open or create a file, and hold its lock if the file system has locks.

    Raises BlockingIOError if another process holds it. The system drops a dead process's locks.
    """
    fd = os.open(path, os.O_RDWR | os.O_CREAT | BINARY | getattr(os, "O_NOFOLLOW", 0), 0o600)
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(fd, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno in (errno.EAGAIN, errno.EACCES):
            os.close(fd)
            raise BlockingIOError(errno.EAGAIN, "it is locked") from None
    return fd
