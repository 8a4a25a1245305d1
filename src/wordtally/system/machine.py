"""What this process may use of the machine, limits of its control groups included."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress

from wordtally._native.core.kernel import choose_kernel, kernels
from wordtally._native.core.system import free_memory
from wordtally.errors import UsageError
from wordtally.system import LINUX

CGROUPS = "/sys/fs/cgroup"
OWN_GROUPS = "/proc/self/cgroup"
RECLAIMABLE = ("active_file", "inactive_file", "slab_reclaimable")  # the cache, in memory.stat
WINDOWS_OPEN_FILES = 8192  # its C library's limit


def _words(path: str) -> list[str]:
    """Return the words of a file in which Linux reports something; none, if there is none."""
    if not LINUX:
        return []
    try:
        with open(path, "rb") as file:
            return file.read().decode(errors="replace").split()
    except OSError:
        return []


def _field(path: str, name: str) -> int:
    words = _words(path)
    return int(words[words.index(name) + 1]) if name in words else 0


def _groups(controller: str) -> Iterator[str]:
    """The folders of this process's group and of those above it, in either cgroup version."""
    for line in _words(OWN_GROUPS):
        with suppress(ValueError):
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                parts = path.rstrip("/").split("/")
                for depth in range(len(parts), 0, -1):
                    yield f"{CGROUPS}/{controllers}{'/'.join(parts[:depth])}"


def cores() -> int:
    """Return how many cores this process can keep busy."""
    limits = [os.cpu_count() or 1]
    if sys.platform == "linux" and LINUX:
        limits = [len(os.sched_getaffinity(0))]
    for group in _groups("cpu"):
        quota = _words(f"{group}/cpu.max") or (
            _words(f"{group}/cpu.cfs_quota_us") + _words(f"{group}/cpu.cfs_period_us")
        )
        if len(quota) == 2 and quota[0].isdigit():
            limits.append(-(-int(quota[0]) // int(quota[1])))
    return max(1, min(limits))


def available_memory() -> int:
    """Return the bytes that this process could take. A cache that can be dropped is free."""
    limits = [_field("/proc/meminfo", "MemAvailable:") << 10 or free_memory()]
    for group in _groups("memory"):
        for most, used, prefix in [
            ("max", "current", ""),
            ("limit_in_bytes", "usage_in_bytes", "total_"),
        ]:
            limit = _words(f"{group}/memory.{most}")
            if limit and limit[0].isdigit() and int(limit[0]) < 1 << 60:
                taken = int((_words(f"{group}/memory.{used}") or ["0"])[0])
                cached = sum(_field(f"{group}/memory.stat", prefix + name) for name in RECLAIMABLE)
                limits.append(int(limit[0]) - max(taken - cached, 0))
    if sys.platform != "win32":
        import resource

        if (address_space := resource.getrlimit(resource.RLIMIT_AS)[0]) > 0:
            limits.append(address_space)
    return min(limits)


def open_file_limit() -> int:
    if sys.platform == "win32":
        return WINDOWS_OPEN_FILES
    import resource

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return limit if limit > 0 else 1024


def is_in_ram(folder: str) -> bool:
    """Return whether files in this folder are known to take memory, and not disk."""
    if sys.platform == "linux" and LINUX:
        with suppress(OSError), open("/proc/self/mountinfo", errors="replace") as mounts:
            device = os.stat(folder).st_dev
            number = f"{os.major(device)}:{os.minor(device)}"
            kinds = (line.partition(" - ")[2] for line in mounts if line.split()[2] == number)
            return any(kind.startswith(("tmpfs", "ramfs")) for kind in kinds)
    return False


def temporary_folder() -> str:
    """Return the usual temporary folder, unless it is in RAM and another is on disk."""
    variables, usual = ["TMPDIR"], ["/tmp", "/var/tmp"]
    if sys.platform == "win32":
        variables, usual = ["TMPDIR", "TEMP", "TMP"], []
    choices = [*(os.environ.get(name, "") for name in variables), *usual]
    usable = [path for path in choices if os.path.isdir(path) and os.access(path, os.W_OK)]
    return next((path for path in usable if not is_in_ram(path)), usable[0] if usable else ".")


def kernel() -> str:
    """Return the name of the vector kernel in use, which WORDTALLY_KERNEL can choose."""
    chosen = choose_kernel()
    if (wanted := os.environ.get("WORDTALLY_KERNEL") or chosen) != chosen:
        raise UsageError(
            f"WORDTALLY_KERNEL is {wanted!r}, but this CPU runs {', '.join(kernels())}"
        )
    return chosen
