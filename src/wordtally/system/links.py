"""What workers have in common on all systems: the link to their driver, and how they begin."""

import io
import mmap
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from wordtally._native.core.system import die_with_parent
from wordtally.system.files import write_all

SHARED_SIZE = 4 << 20


class Link:
    """One end of two pipes, and of memory that both ends see. That memory may be empty."""

    def __init__(self, incoming: int, outgoing: int, memory: mmap.mmap | None) -> None:
        self.incoming, self.outgoing = io.FileIO(incoming), io.FileIO(outgoing, "w")
        self.shared = memoryview(b"" if memory is None else memory)

    def read(self, size: int) -> bytearray:
        """Return exactly this many bytes. Raises EOFError if the other end has gone."""
        data = bytearray(size)
        left = memoryview(data)
        while left:
            if not (taken := self._read_into(left)):
                raise EOFError
            left = left[taken:]
        return data

    def _read_into(self, view: memoryview) -> int | None:
        return self.incoming.readinto(view)

    def write(self, data: Any) -> None:
        """Raises BrokenPipeError if the other end has gone."""
        write_all(self.outgoing.fileno(), data)

    def close(self) -> None:
        self.incoming.close()
        self.outgoing.close()
        self.shared.release()


Serve = Callable[[Link], object]


def interpreter_arguments(module: str, serve: Serve, *arguments: object) -> list[str]:
    """Return what makes a fresh Python call `module`.main(serve, *arguments).

    `serve` must be a function at the top of its module.
    """
    path = list(map(str, sys.path))
    call = (f"{serve.__module__}:{serve.__name__}", *arguments)
    return ["-c", f"import sys; sys.path[:] = {path!a}; import {module} as m; m.main{call!a}"]


def live(serve: Serve | str, link: Link, parent: int) -> NoReturn:
    """Be a worker until `serve` returns or the parent ends. Nothing here prints a traceback."""
    status = 1
    try:
        die_with_parent(parent)
        sys.stdout = sys.stderr  # what a user's function prints must not land among the results
        with suppress(OSError):
            os.dup2(2, 1)
        if isinstance(serve, str):
            module, _, name = serve.partition(":")
            serve = getattr(import_module(module), name)
        serve(link)
    except (EOFError, BrokenPipeError):
        status = 0
    finally:
        os._exit(status)
