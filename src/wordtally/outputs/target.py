"""Where output goes. A file appears whole or not at all; a pipe or a device is written directly."""

import errno
import os
import stat
from contextlib import suppress
from typing import Any, Self

from wordtally.errors import OutputError, reason
from wordtally.outputs.spool import Spool
from wordtally.storage.files import filesystem, is_url, write_all
from wordtally.storage.marks import mark_output

STANDARD_OUTPUT = ("-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")


def sync_folder(folder: str) -> None:
    with suppress(OSError):  # not every file system can
        fd = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(fd)
        finally:
            os.close(fd)


class Target:
    """Standard output, a pipe or a device. Leaving the `with` block before commit() discards."""

    def __init__(self, name: str, fd: int) -> None:
        self.name, self.fd = name, fd

    def write(self, data: Any) -> None:
        try:
            self._write(data)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise unwritable(self.name, error) from None

    def commit(self) -> None:
        try:
            self._commit()
        except OSError as error:
            raise unwritable(self.name, error) from None

    def _write(self, data: Any) -> None:
        write_all(self.fd, data)

    def _commit(self) -> None:
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.fd >= 0:
            os.close(self.fd)


class FileTarget(Target):
    """Written with no name where the system allows, so that even SIGKILL leaves nothing behind."""

    def __init__(self, name: str, old: os.stat_result | None) -> None:
        self.path = os.path.realpath(name)
        self.folder = os.path.dirname(self.path)
        self.temporary = f"{self.folder}/.wordtally-{os.urandom(8).hex()}"
        if old and not os.access(self.path, os.W_OK):
            raise PermissionError(errno.EACCES, "Permission denied")
        mode = stat.S_IMODE(old.st_mode) if old else 0o666
        try:
            os.stat("/proc/self/fd")
            fd, self.named = os.open(self.folder, os.O_TMPFILE | os.O_WRONLY, mode), False
        except (OSError, AttributeError):
            fd = os.open(self.temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
            self.named = True
        super().__init__(name, fd)
        self.spool = Spool(fd)
        if old:
            with suppress(OSError):
                os.fchmod(fd, mode)
                os.fchown(fd, old.st_uid, old.st_gid)

    def _write(self, data: Any) -> None:
        self.spool.write(data)

    def _commit(self) -> None:
        self.spool.finish()
        mark_output(self.fd)
        if not self.named:
            # Giving a folder descriptor, though unused, makes Python call linkat, which follows.
            os.link(f"/proc/self/fd/{self.fd}", self.temporary, src_dir_fd=self.fd)
        os.replace(self.temporary, self.path)
        sync_folder(self.folder)

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            os.unlink(self.temporary)
        super().__exit__()


class RemoteTarget(Target):
    def __init__(self, url: str) -> None:
        super().__init__(url, -1)
        system, path = filesystem(url)
        self.file = system.open(path, "wb", autocommit=False, block_size=8 << 20)

    def _write(self, data: Any) -> None:
        self.file.write(memoryview(data))

    def _commit(self) -> None:
        self.file.close()
        self.file.commit()
        self.file = None

    def __exit__(self, *_: object) -> None:
        if self.file is not None:
            with suppress(Exception):
                self.file.discard()
                self.file.closed = True


def unwritable(name: str, error: BaseException) -> OutputError:
    return OutputError(f"{name}: cannot write it: {reason(error)}")


def open_target(name: str) -> Target:
    try:
        if is_url(name):
            return RemoteTarget(name)
        if name in STANDARD_OUTPUT:
            return Target("standard output", os.dup(1))
        old = os.stat(name) if os.path.exists(name) or name.endswith("/") else None
        if old and (not stat.S_ISREG(old.st_mode) or name.startswith(("/dev/fd/", "/dev/stderr"))):
            return Target(name, os.open(name, os.O_WRONLY | os.O_APPEND))
        return FileTarget(name, old)
    except OSError as error:
        raise unwritable(name, error) from None


def check_writable(name: str) -> None:
    """Fail now, and not after the work. A pipe is left alone: opening it is not harmless."""
    if not os.path.exists(name) or os.path.isfile(name) or os.path.isdir(name):
        with open_target(name):
            pass
