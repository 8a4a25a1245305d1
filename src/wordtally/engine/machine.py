"""What this process may use of the machine, limits of its control groups included."""

import os
import resource
from collections.abc import Iterator
from contextlib import suppress

from wordtally._native.core.kernel import choose_kernel, kernels
from wordtally.errors import UsageError

CGROUPS = "/sys/fs/cgroup"


def _words(path: str) -> list[str]:
    try:
        with open(path, "rb") as file:
            return file.read().decode().split()
    except OSError:
        return []


def _field(path: str, name: str) -> int:
    words = _words(path)
    return int(words[words.index(name) + 1]) if name in words else 0


def _groups(controller: str) -> Iterator[str]:
    """The folders of this process's group and of those above it, in either cgroup version."""
    for line in _words("/proc/self/cgroup"):
        with suppress(ValueError):
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                parts = path.rstrip("/").split("/")
                for depth in range(len(parts), 0, -1):
                    yield f"{CGROUPS}/{controllers}{'/'.join(parts[:depth])}"


def cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    limits = [len(allowed(0)) if allowed else os.cpu_count() or 1]
    for group in _groups("cpu"):
        quota = _words(f"{group}/cpu.max") or (
            _words(f"{group}/cpu.cfs_quota_us") + _words(f"{group}/cpu.cfs_period_us")
        )
        if len(quota) == 2 and quota[0].isdigit():
            limits.append(-(-int(quota[0]) // int(quota[1])))
    return max(1, min(limits))


def available_memory() -> int:
    free = _field("/proc/meminfo", "MemAvailable:") << 10
    limits = [free or os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") // 2]
    for group in _groups("memory"):
        for most, used in [("max", "current"), ("limit_in_bytes", "usage_in_bytes")]:
            limit = _words(f"{group}/memory.{most}")
            if limit and limit[0].isdigit() and int(limit[0]) < 1 << 60:
                taken = int((_words(f"{group}/memory.{used}") or ["0"])[0])
                cached = _field(f"{group}/memory.stat", "inactive_file")
                limits.append(int(limit[0]) - taken + cached)
    if (address_space := resource.getrlimit(resource.RLIMIT_AS)[0]) > 0:
        limits.append(address_space)
    return min(limits)


def open_file_limit() -> int:
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return limit if limit > 0 else 1024


def kernel() -> str:
    chosen = choose_kernel()
    if (wanted := os.environ.get("WORDTALLY_KERNEL") or chosen) != chosen:
        raise UsageError(
            f"WORDTALLY_KERNEL is {wanted!r}, but this CPU runs {', '.join(kernels())}"
        )
    return chosen
