"""Moved to wordtally.system.machine."""

from wordtally.system.machine import available_memory, cores, kernel, open_file_limit

__all__ = ["available_memory", "cores", "kernel", "open_file_limit"]
