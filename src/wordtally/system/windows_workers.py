"""Worker processes on Windows, which has no fork and cannot wait for several plain pipes."""

# ruff: noqa: E402  (the assertion, which must come first, tells type checkers whose code this is)
import sys

assert sys.platform == "win32"

import _winapi
import mmap
import msvcrt
import os
from collections import deque
from collections.abc import Iterable
from typing import Any, NoReturn

from wordtally.system.links import SHARED_SIZE, Link, Serve, interpreter_arguments, live

PIPE_SIZE = 256 << 10
WAKE_SECONDS = 0.1  # Ctrl-C does not interrupt a wait for a lock


class _DriversLink(Link):
    """A thread takes the worker's bytes as they come. An empty chunk says that it has gone."""

    def __init__(self, incoming: int, outgoing: int, memory: mmap.mmap) -> None:
        from threading import Event, Thread

        super().__init__(incoming, outgoing, memory)
        self.chunks: deque[memoryview] = deque()
        self.arrived = Event()  # a Watcher puts its own here
        self.thread = Thread(target=self._receive, daemon=True)

    def _receive(self) -> None:
        chunk = b"start"
        while chunk:
            try:
                chunk = self.incoming.read(PIPE_SIZE)
            except OSError:
                chunk = b""
            self.chunks.append(memoryview(chunk))
            self.arrived.set()

    def _read_into(self, view: memoryview) -> int:
        while not self.chunks:
            self.arrived.wait(WAKE_SECONDS)
            self.arrived.clear()
        chunk = self.chunks[0]
        size = min(len(view), len(chunk))
        view[:size] = chunk[:size]
        if size < len(chunk) or not chunk:
            self.chunks[0] = chunk[size:]
        else:
            self.chunks.popleft()
        return size


class Process:
    """One worker. It is made before it is started, so that an interrupt can always stop it."""

    def __init__(self) -> None:
        self.popen: Any = None
        self.memory_name = f"wordtally-{os.urandom(16).hex()}"
        memory = mmap.mmap(-1, SHARED_SIZE, self.memory_name)
        request_out, request_in = _winapi.CreatePipe(None, PIPE_SIZE)
        reply_out, reply_in = _winapi.CreatePipe(None, PIPE_SIZE)
        self.link = _DriversLink(*_descriptors(reply_out, request_in), memory)
        self.theirs = [request_out, reply_in]

    def fork(self, serve: Serve, others: Iterable["Process"]) -> None:
        raise OSError("Windows cannot fork")

    def spawn(self, serve: Serve) -> None:
        """Start as a fresh interpreter."""
        import subprocess

        arguments = interpreter_arguments(
            __name__, serve, self.theirs, self.memory_name, os.getpid()
        )
        # A virtual environment's python.exe only launches the real one, which is the one to watch.
        python, environment = getattr(sys, "_base_executable", sys.executable), dict(os.environ)
        if python != sys.executable:
            environment["__PYVENV_LAUNCHER__"] = sys.executable
        try:
            for handle in self.theirs:
                os.set_handle_inheritable(handle, True)
            self.popen = subprocess.Popen(
                [python, *arguments],
                env=environment,
                stdin=subprocess.DEVNULL,
                startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": self.theirs}),
                creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,  # Ctrl-C is for the driver
            )
        finally:
            for handle in self.theirs:
                _winapi.CloseHandle(handle)
        self.link.thread.start()

    def kill(self) -> None:
        if self.popen:
            self.popen.kill()

    def reap(self) -> str:
        """Wait for the end of a killed or dead worker, and say how it came."""
        code = self.popen.wait() if self.popen else 0
        if self.link.thread.is_alive():
            self.link.thread.join()
        self.link.close()
        return f"exit status {code:#x}" if code > 255 else f"exit status {code}"


class Watcher:
    """Tells which of the watched workers have replied or died."""

    def __init__(self) -> None:
        from threading import Event

        self.arrived, self.watched = Event(), dict[Process, None]()

    def watch(self, process: Process) -> None:
        self.watched[process], process.link.arrived = None, self.arrived

    def forget(self, process: Process) -> None:
        del self.watched[process]

    def ready(self, wait: bool) -> list[Process]:
        while not (found := [process for process in self.watched if process.link.chunks]) and wait:
            self.arrived.wait(WAKE_SECONDS)
            self.arrived.clear()
        return found


def _descriptors(incoming: int, outgoing: int) -> tuple[int, int]:
    for handle in (incoming, outgoing):
        os.set_handle_inheritable(handle, False)
    return (
        msvcrt.open_osfhandle(incoming, os.O_RDONLY | os.O_NOINHERIT),
        msvcrt.open_osfhandle(outgoing, os.O_WRONLY | os.O_NOINHERIT),
    )


def main(serve: str, handles: list[int], memory_name: str, parent: int) -> NoReturn:
    """Run a spawned worker."""
    live(serve, Link(*_descriptors(*handles), mmap.mmap(-1, SHARED_SIZE, memory_name)), parent)
