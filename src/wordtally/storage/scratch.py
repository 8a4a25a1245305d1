"""A job's private scratch folder: where it goes, who may remove it, and when.

A job holds a lock on its folder's marker file. The system drops the lock when the job dies,
which is how a later job knows that the folder is abandoned.
"""

import fcntl
import os
import time
from contextlib import suppress
from functools import partial

from wordtally.errors import ResourceError
from wordtally.storage.background import Background
from wordtally.storage.blobs import MARKER, Blob, Store, scratch_error
from wordtally.storage.files import filesystem, is_url

PREFIX = "wordtally-scratch-"
RESUMABLE = PREFIX + "resume-"
IN_MEMORY = 8 << 20
SLOW_TO_REMOVE = 2 << 20


def _is_in_ram(folder: str) -> bool:
    with suppress(OSError), open("/proc/self/mountinfo", errors="replace") as mounts:
        device = os.stat(folder).st_dev
        number = f"{os.major(device)}:{os.minor(device)}"
        return any(
            line.split()[2] == number and line.partition(" - ")[2].startswith(("tmpfs", "ramfs"))
            for line in mounts
        )
    return False


def default_parent() -> str:
    """The usual temporary folder, unless it is in RAM and another is on disk."""
    choices = [os.environ.get("TMPDIR", ""), "/tmp", "/var/tmp", "."]
    usable = [path for path in choices if os.path.isdir(path) and os.access(path, os.W_OK)]
    on_disk = (path for path in usable if path != "." and not _is_in_ram(path))
    return next(on_disk, usable[0] if usable else "/tmp")


def _lock(folder: str, flags: int) -> int:
    fd = os.open(f"{folder}/{MARKER}", os.O_RDWR | os.O_NOFOLLOW | flags, 0o600)
    try:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(fd)
        raise
    return fd


def _is_ours(folder: str) -> bool:
    status = os.lstat(folder)
    return status.st_uid == os.geteuid() and not os.path.islink(folder)


def remove_folder(folder: str) -> None:
    """The marker goes last, so that a later job can finish a removal that was cut short."""
    for _ in range(3):  # a task that is being stopped may still add a file
        with suppress(OSError):
            for name in sorted(os.listdir(folder), key=lambda name: name == MARKER):
                path = f"{folder}/{name}"
                if os.path.isdir(path) and not os.path.islink(path):
                    remove_folder(path)
                else:
                    os.unlink(path)
            os.rmdir(folder)
            return


def sweep(parent: str, prefix: str) -> None:
    """Remove the folders of this user's dead jobs, except those kept for --resume."""
    for name in os.listdir(parent) if os.access(parent, os.R_OK) else ():
        if not name.startswith(prefix) or name.startswith(RESUMABLE):
            continue
        folder = f"{parent}/{name}"
        with suppress(OSError):
            if not _is_ours(folder):
                continue
            if os.path.exists(f"{folder}/{MARKER}"):
                fd = _lock(folder, 0)
                # A live job writes to its marker only once it holds the lock.
                if os.fstat(fd).st_size or time.time() - os.fstat(fd).st_mtime > 60:
                    remove_folder(folder)
                os.close(fd)
            elif time.time() - os.stat(folder).st_mtime > 60:
                os.rmdir(folder)


class Scratch(Store):
    """The driver's store. It makes its folder when first needed, so small jobs have none."""

    def __init__(self, parent: str | None, resume_key: str = "", prefix: str = PREFIX) -> None:
        super().__init__("")
        self.parent, self.resume_key, self.prefix, self.lock = parent, resume_key, prefix, -1
        self.allowance = 0 if resume_key else IN_MEMORY
        self.removals = Background(4)

    def remove(self, blob: Blob) -> None:
        if blob.size < SLOW_TO_REMOVE:
            super().remove(blob)
        else:
            self.removals.start(partial(super().remove, blob))

    def prepare(self) -> str:
        """Check the parent folder, and clear it of what dead jobs left."""
        parent = self.parent or default_parent()
        if not is_url(parent):
            parent = os.path.abspath(parent)
            try:
                os.makedirs(parent, exist_ok=True)
                sweep(parent, self.prefix)
            except OSError as error:
                raise scratch_error(parent, error) from None
        self.parent = parent.rstrip("/") or "/"
        return self.parent

    def folder(self) -> str:
        if not self._folder:
            parent = self.parent or self.prepare()
            name = RESUMABLE + self.resume_key if self.resume_key else self.prefix
            folder = f"{parent}/{name}{'' if self.resume_key else os.urandom(8).hex()}"
            try:
                if is_url(folder):
                    self._create_remote(folder)
                else:
                    self._create(folder)
            except BlockingIOError:
                raise ResourceError(f"this job is already running, in {folder}") from None
            except OSError as error:
                raise scratch_error(parent, error) from None
        return self._folder

    def _create(self, folder: str) -> None:
        if not self.resume_key:
            self._folder = folder
        with suppress(FileExistsError):
            os.mkdir(folder, 0o700)
        if self.resume_key and not _is_ours(folder):
            raise PermissionError(f"{folder} belongs to another user")
        for attempt in range(20, -1, -1):  # a sweep, or a dying worker, may hold it for a moment
            try:
                self.lock = _lock(folder, os.O_CREAT)
                break
            except BlockingIOError:
                if not attempt:
                    raise
                time.sleep(0.05)
        self._folder = folder
        os.write(self.lock, b"wordtally\n")

    def _create_remote(self, folder: str) -> None:
        system, path = filesystem(folder)
        try:
            if getattr(system, "local_file", False):
                system.makedirs(path, exist_ok=True)
            system.pipe_file(f"{path}/{MARKER}", b"wordtally\n")
        except Exception as error:
            raise OSError(error) from error
        self._folder = folder

    def close(self, keep: bool = False) -> None:
        self.removals.wait()
        if is_url(self._folder):
            system, path = filesystem(self._folder)
            with suppress(Exception):
                system.rm_file(f"{path}/{MARKER}")
                system.invalidate_cache()
                system.rm(path, recursive=True)
        elif self._folder and not keep:
            remove_folder(self._folder)
        if self.lock >= 0:
            os.close(self.lock)
        self._folder, self.lock = "", -1
