"""Worker processes: starting one, exchanging bytes with it, and seeing it end.

A worker is a fork or a fresh interpreter. Neither imports the caller's script again.
"""

import os
import sys
from weakref import WeakKeyDictionary

from wordtally.system import LINUX

if sys.platform == "win32":
    from wordtally.system.windows_workers import Process, Watcher
else:
    from wordtally.system.posix_workers import Process, Watcher

__all__ = ["CAN_FORK", "READ_ONLY", "Process", "Watcher", "should_fork"]

CAN_FORK = sys.platform != "win32"
SMALL_PROCESS = 40 << 20  # a fork keeps a copy of each page that its parent then changes
# The bytes that each of these objects holds are never written, so a fork shares them for nothing.
READ_ONLY: WeakKeyDictionary[object, int] = WeakKeyDictionary()


def should_fork() -> bool:
    """Return whether a fork is the better way: this process is small and has one thread."""
    if CAN_FORK and not os.access(sys.executable or "", os.X_OK):
        return True  # the only way, as it may be after os.setuid
    if sys.platform != "linux" or not LINUX:
        return False
    try:
        with open("/proc/self/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()
    except OSError:
        return False
    threads, pages = int(fields[17]), int(fields[21])
    changing = pages * os.sysconf("SC_PAGESIZE") - sum(READ_ONLY.values())
    return threads == 1 and changing < SMALL_PROCESS
