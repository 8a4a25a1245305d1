"""Where output goes. A file appears whole or not at all; a pipe or a device is written directly."""

import os
import stat
from typing import Any, Self

from wordtally.errors import OutputError, reason
from wordtally.outputs.spool import Spool
from wordtally.storage.remote import is_url, local_path, public, upload
from wordtally.system.console import writer_for
from wordtally.system.files import open_to_write
from wordtally.system.paths import DESCRIPTORS, STANDARD_OUTPUT
from wordtally.system.replacing import Replacement

STANDARD_NAME = "standard output"


class Target:
    """Standard output, a pipe or a device. Leaving the `with` block before commit() discards."""

    def __init__(self, name: str, fd: int) -> None:
        self.name, self.fd = name, fd

    def write(self, data: Any) -> None:
        try:
            self._write(data)
        except BrokenPipeError:
            if self.name == STANDARD_NAME:
                raise  # its reader, such as head, has all that it wants
            raise OutputError(f"{self.name}: its reader left before the end") from None
        except OSError as error:
            raise unwritable(self.name, error) from None

    def commit(self) -> None:
        try:
            self._commit()
        except OSError as error:
            raise unwritable(self.name, error) from None

    def _write(self, data: Any) -> None:
        writer_for(self.fd)(data)

    def _commit(self) -> None:
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.fd >= 0:
            os.close(self.fd)


class FileTarget(Target):
    """A regular file, which is replaced as a whole."""

    def __init__(self, name: str, old: os.stat_result | None) -> None:
        self.file = Replacement(name, old)
        super().__init__(name, self.file.fd)
        self.spool = Spool(self.fd)

    def _write(self, data: Any) -> None:
        self.spool.write(data)

    def _commit(self) -> None:
        self.spool.finish()
        self.file.commit()

    def __exit__(self, *_: object) -> None:
        self.spool.close()
        self.file.close()


class RemoteTarget(Target):
    def __init__(self, url: str) -> None:
        super().__init__(url, -1)
        self.upload = upload(url)

    def _write(self, data: Any) -> None:
        self.upload.write(data)

    def _commit(self) -> None:
        self.upload.commit()

    def __exit__(self, *_: object) -> None:
        self.upload.discard()


def unwritable(name: str, error: BaseException) -> OutputError:
    return OutputError(f"{public(name)}: cannot write it: {reason(error)}")


def open_target(name: str) -> Target:
    name = local_path(name)
    try:
        if is_url(name):
            return RemoteTarget(name)
        if name in STANDARD_OUTPUT:
            return Target(STANDARD_NAME, os.dup(1))
        old = os.stat(name) if os.path.exists(name) or name.endswith("/") else None
        if old and (not stat.S_ISREG(old.st_mode) or name.startswith(DESCRIPTORS)):
            return Target(name, open_to_write(name, os.O_APPEND))
        return FileTarget(name, old)
    except OSError as error:
        raise unwritable(name, error) from None


def check_writable(name: str) -> None:
    """Fail now, and not after the work. A pipe is left alone: opening it is not harmless."""
    if not os.path.exists(name) or os.path.isfile(name) or os.path.isdir(name):
        with open_target(name):
            pass
