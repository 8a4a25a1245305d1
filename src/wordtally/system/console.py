"""The standard streams, which carry UTF-8 and plain line ends on every system."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from wordtally.system.files import write_all


def use_utf8() -> None:
    """Make print() write what it writes on Linux. Windows would use a code page, and CR LF."""
    if sys.platform == "win32":
        streams: list[Any] = [sys.stdout, sys.stderr]
        for stream in streams:
            with suppress(AttributeError, OSError):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def writer_for(fd: int) -> Callable[[Any], None]:
    """Return a function that writes UTF-8 to a pipe, a device, or a console of any code page."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.setmode(fd, os.O_BINARY)
        if os.isatty(fd):
            return partial(_write_to_console, fd)
    return partial(write_all, fd)


def _write_to_console(fd: int, data: Any) -> None:
    with open(fd, "wb", closefd=False) as console:  # Python converts to UTF-16 for a console
        console.write(data)


def is_terminal(fd: int) -> bool:
    """Return whether a person sees what is written here. On Windows, isatty() is true of NUL."""
    with suppress(OSError):
        if sys.platform == "win32":
            os.get_terminal_size(fd)
        return os.isatty(fd)
    return False
