"""What a path means: how it is spelled, and whether it names a stream."""

import os
import stat
import sys

from wordtally.system import WINDOWS

STANDARD_OUTPUT = ("-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")
DESCRIPTORS = ("/dev/std", "/dev/fd/")  # names for files that this process has open
GENERATED = ("/proc/", "/sys/")  # the sizes of files here mean nothing


def with_slashes(path: str) -> str:
    """Return a local path or glob with / between its parts, as all names in results have."""
    if not WINDOWS:
        return path
    path = path.replace("\\", "/")
    return "/" + path[7:] if path.startswith("//?/UNC/") else path.removeprefix("//?/")


def needs_a_drive(path: str) -> bool:
    """Return whether a path, like /a or C:a on Windows, is not relative to the working folder."""
    return WINDOWS and (path.startswith("/") or bool(os.path.splitdrive(path)[0]))


def entry_status(entry: "os.DirEntry[str]") -> os.stat_result:
    """Return the status of a listed file, with the numbers that a listing lacks on Windows."""
    return os.stat(entry.path) if WINDOWS else entry.stat()


def is_stream(path: str, status: os.stat_result) -> bool:
    """Return whether a file can be read only by this process, once, and from its start."""
    return not stat.S_ISREG(status.st_mode) or path.startswith(DESCRIPTORS + GENERATED)


def change_time(path: str) -> int:
    """Return a time that moves with every change to a file, and that programs do not set back."""
    if sys.platform == "win32":
        from wordtally.system import win32

        return win32.change_time(path)
    return os.stat(path).st_ctime_ns
