"""Worker processes: starting one, exchanging bytes with it, and seeing it end.

A worker is a fork or a fresh interpreter. Neither imports the caller's script again.
"""

import os
import sys

from wordtally.system import LINUX

if sys.platform == "win32":
    from wordtally.system.windows_workers import Process, Watcher
else:
    from wordtally.system.posix_workers import Process, Watcher

__all__ = ["CAN_FORK", "Process", "Watcher", "should_fork"]

CAN_FORK = sys.platform != "win32"
SMALL_PROCESS = 40 << 20  # a fork keeps a copy of each page that its parent then changes


def should_fork() -> bool:
    """Return whether this process is small and has one thread, so that a fork is safe and cheap."""
    if sys.platform != "linux" or not LINUX:
        return False
    try:
        with open("/proc/self/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()
    except OSError:
        return False
    threads, pages = int(fields[17]), int(fields[21])
    return threads == 1 and pages * os.sysconf("SC_PAGESIZE") < SMALL_PROCESS
