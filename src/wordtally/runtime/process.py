"""Starting and stopping one worker.

A small process with one thread forks, which is immediate. Any other starts a fresh interpreter
on a pair of pipes. Neither way imports the caller's script again.
"""

import fcntl
import gc
import os
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from wordtally.runtime.base import MapperFactory
from wordtally.runtime.channel import Channel, shared_memory
from wordtally.runtime.worker import work

SMALL_PROCESS = 40 << 20  # a fork keeps a copy of each page that its parent then changes
BOOT = "import sys; sys.path[:] = {path!r}; from wordtally.runtime.worker import main; main{args!r}"


def can_fork_safely() -> bool:
    try:
        with open("/proc/self/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()
    except OSError:
        return False
    threads, pages = int(fields[17]), int(fields[21])
    return threads == 1 and pages * os.sysconf("SC_PAGESIZE") < SMALL_PROCESS


def _above_standard(fd: int) -> int:
    """A daemon may have closed its standard streams, whose numbers a worker uses."""
    moved = fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, 3)
    os.close(fd)
    return moved


class Process:
    """Made before it is started, so that an interrupt at any moment finds it and can stop it."""

    def __init__(self) -> None:
        self.pid, self.is_open = 0, True
        self.popen: Any = None
        descriptors = [*os.pipe(), *os.pipe(), *shared_memory()]
        request_out, request_in, reply_out, reply_in, *memory = map(_above_standard, descriptors)
        self.channel = Channel(reply_out, request_in, *memory)
        self.theirs = (request_out, reply_in, *memory)

    def start(
        self, folder: str, fork: bool, factory: MapperFactory | None, pool: Iterable["Process"]
    ) -> None:
        # A signal must wait until the child has its own handlers, and the parent knows its pid.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM))
        try:
            if fork:
                self._fork(folder, factory, pool)
            else:
                self._spawn(folder)
        finally:
            for fd in self.theirs:
                os.close(fd)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _fork(self, folder: str, factory: MapperFactory | None, pool: Iterable["Process"]) -> None:
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        parent = os.getpid()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                gc.freeze()  # the caller's garbage, and its finalizers, are not ours
                signal.set_wakeup_fd(-1)
                for process in pool:
                    process.channel.close()
                work(Channel(*self.theirs), folder, parent, factory)
            finally:
                os._exit(1)  # never return into the caller's code

    def _spawn(self, folder: str) -> None:
        import subprocess

        boot = BOOT.format(path=list(map(str, sys.path)), args=(self.theirs, folder, os.getpid()))
        self.popen = subprocess.Popen(
            [sys.executable, "-c", boot], stdin=subprocess.DEVNULL, pass_fds=self.theirs
        )
        self.pid = self.popen.pid

    def kill(self) -> None:
        if self.pid:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    def reap(self) -> str:
        """Wait for the end of a killed or dead worker, and say how it came."""
        pid, self.pid, code = self.pid, 0, 0
        if self.is_open:
            self.is_open = False
            self.channel.close()
        if pid and self.popen:
            code = self.popen.wait()
        elif pid:
            with suppress(ChildProcessError):
                code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if code == -signal.SIGKILL:
            return "killed by SIGKILL, perhaps for lack of memory; try a lower --memory"
        return f"killed by {signal.Signals(-code).name}" if code < 0 else f"exit status {code}"
