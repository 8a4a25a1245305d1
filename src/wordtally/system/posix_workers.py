"""Worker processes on Linux and macOS."""

import gc
import mmap
import os
import select
import signal
import sys
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from typing import Any, NoReturn

from wordtally._native.core.system import close_in_forks
from wordtally.system import LINUX, unnamed
from wordtally.system.links import SHARED_SIZE, Link, Serve, interpreter_arguments, live

assert sys.platform != "win32"

HELD_BACK = (signal.SIGINT, signal.SIGTERM)  # until a new worker has its own handlers


def _memory_file() -> int:
    if sys.platform == "linux" and LINUX:
        return os.memfd_create("wordtally")
    import tempfile

    with tempfile.TemporaryFile() as file:
        os.pwrite(file.fileno(), bytes(SHARED_SIZE), 0)  # a full disk must fail now, not in the map
        return os.dup(file.fileno())


def _link(incoming: int, outgoing: int, memory: int = -1) -> Link:
    return Link(incoming, outgoing, mmap.mmap(memory, SHARED_SIZE) if memory >= 0 else None)


class Process:
    """One worker. It is made before it is started, so that an interrupt can always stop it."""

    def __init__(self) -> None:
        self.pid = 0
        self.popen: Any = None
        with ExitStack() as originals, ExitStack() as copies:
            made = []
            for _ in range(2):
                for fd in os.pipe():
                    originals.callback(os.close, fd)
                    made.append(fd)
            with suppress(OSError, AttributeError):  # the pipes can carry everything
                originals.callback(os.close, fd := _memory_file())
                os.ftruncate(fd, SHARED_SIZE)
                made.append(fd)
            for index, fd in enumerate(made):
                made[index] = unnamed.copy_descriptor(fd)
                copies.callback(os.close, made[index])
            request_out, request_in, reply_out, reply_in, *memory = made
            self.link = _link(reply_out, request_in, *memory)
            self.theirs = (request_out, reply_in, *memory)
            copies.pop_all()

    def fork(self, serve: Serve, others: Iterable["Process"]) -> None:
        """Start as a copy of this process, which closes its links to the `others`."""
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        parent = os.getpid()
        with self._starting():
            self.pid = os.fork()
            if self.pid == 0:
                try:
                    gc.freeze()  # the caller's garbage, and its finalizers, are not ours
                    signal.set_wakeup_fd(-1)
                    for process in (self, *others):
                        process.link.close()
                    _begin(serve, self.theirs, parent)
                finally:
                    os._exit(1)  # never return into the caller's code

    def spawn(self, serve: Serve) -> None:
        """Start as a fresh interpreter."""
        import subprocess

        files = unnamed.shared()  # this also keeps them open until the worker has them
        inherited = {location: file.fd for location, file in files.items()}
        arguments = interpreter_arguments(__name__, serve, self.theirs, os.getpid(), inherited)
        with self._starting():
            self.popen = subprocess.Popen(
                [sys.executable, *arguments],
                stdin=subprocess.DEVNULL,
                pass_fds=[*self.theirs, *inherited.values()],
            )
            self.pid = self.popen.pid

    def _starting(self) -> ExitStack:
        stack = ExitStack()
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, HELD_BACK)
        stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        for fd in self.theirs:
            stack.callback(os.close, fd)
        return stack

    def kill(self) -> None:
        if self.pid:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    def reap(self) -> str:
        """Wait for the end of a killed or dead worker, and say how it came."""
        pid, self.pid, code = self.pid, 0, 0
        self.link.close()
        if pid and self.popen:
            code = self.popen.wait()
        elif pid:
            with suppress(ChildProcessError):
                code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if code == -signal.SIGKILL:
            return "killed by SIGKILL, perhaps for lack of memory; try a lower --memory"
        if code >= 0:
            return f"exit status {code}"
        return "killed by " + {s.value: s.name for s in signal.Signals}.get(
            -code, f"signal {-code}"
        )


class Watcher:
    """Tells which of the watched workers have replied or died."""

    def __init__(self) -> None:
        self.poll = select.poll()
        self.watched: dict[int, Process] = {}

    def watch(self, process: Process) -> None:
        self.watched[process.link.incoming.fileno()] = process
        self.poll.register(process.link.incoming, select.POLLIN)

    def forget(self, process: Process) -> None:
        self.poll.unregister(process.link.incoming)
        del self.watched[process.link.incoming.fileno()]

    def ready(self, wait: bool) -> list[Process]:
        return [self.watched[fd] for fd, _ in self.poll.poll(None if wait else 0)]


def _begin(serve: Serve | str, descriptors: tuple[int, ...], parent: int) -> NoReturn:
    # The driver learns of this worker's death when the pipes close, so no fork may keep them open.
    close_in_forks(*descriptors[:2])
    # Ctrl-C reaches the whole process group. The driver decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, HELD_BACK)
    live(serve, _link(*descriptors), parent)


def main(serve: str, descriptors: tuple[int, ...], parent: int, files: dict[str, int]) -> NoReturn:
    """Run a spawned worker."""
    inherited = [unnamed.Unnamed(fd, location) for location, fd in files.items()]
    for file in inherited:
        file.share()
    for fd in (*descriptors, *files.values()):
        os.set_inheritable(fd, False)
    _begin(serve, descriptors, parent)
