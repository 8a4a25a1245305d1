"""A job's private scratch folder: where it goes, who may remove it, and when.

The folder's name says which process owns it, which is how a later job knows that it is abandoned.
One that is kept for --resume has a name that its command finds again, and a lock.
"""

import os
import time
from contextlib import suppress

from wordtally.errors import ResourceError
from wordtally.storage.blobs import MARKER, Store, close_readers, scratch_error
from wordtally.storage.remote import is_url, stored
from wordtally.system import owners
from wordtally.system.machine import open_file_limit, temporary_folder

PREFIX = "wordtally-scratch-"
RESUMABLE = PREFIX + "resume-"
IN_MEMORY = 8 << 20
LEAST_OPEN_FILES = 24  # a worker's pipes, a merge of two runs, the outputs and an import


def remove_folder(folder: str) -> None:
    """Remove a folder and all that is in it. shutil's import would slow a small job down."""
    for _ in range(3):  # a task that is being stopped may still add a file
        with suppress(OSError):
            for name in os.listdir(folder):
                path = f"{folder}/{name}"
                if os.path.isdir(path) and not os.path.islink(path):
                    remove_folder(path)
                else:
                    os.unlink(path)
            os.rmdir(folder)
            return


class Scratch(Store):
    """The driver's store. It makes its folder when first needed, so small jobs have none."""

    def __init__(self, parent: str | None, resume_key: str = "", prefix: str = PREFIX) -> None:
        super().__init__("")
        self.parent, self.resume_key, self.prefix, self.lock = parent, resume_key, prefix, -1
        self.allowance = 0 if resume_key else IN_MEMORY

    def prepare(self) -> str:
        """Check the parent folder, and clear it of what dead jobs left."""
        if (limit := open_file_limit()) < LEAST_OPEN_FILES:
            raise ResourceError(
                f"a job needs {LEAST_OPEN_FILES} open files, but the limit is {limit};"
                " raise it with ulimit -n 1024"
            )
        parent = self.parent or temporary_folder()
        if not is_url(parent):
            parent = os.path.abspath(parent)
            try:
                os.makedirs(parent, exist_ok=True)
            except OSError as error:
                raise scratch_error(parent, error) from None
            for abandoned in owners.abandoned(parent, self.prefix):
                remove_folder(abandoned)
        self.parent = parent.rstrip("/") or "/"
        return self.parent

    def folder(self) -> str:
        if not self._folder:
            parent = self.parent or self.prepare()
            name = RESUMABLE + self.resume_key if self.resume_key else owners.new_name(self.prefix)
            folder = f"{parent}/{name}"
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
        if self.resume_key and not owners.is_mine(folder):
            raise PermissionError(f"{folder} belongs to another user")
        for attempt in range(20, -1, -1):  # a dying worker may hold it for a moment
            try:
                self.lock = owners.open_locked(f"{folder}/{MARKER}")
                break
            except BlockingIOError:
                if not attempt:
                    raise
                time.sleep(0.05)
        self._folder = folder
        os.write(self.lock, b"wordtally\n")

    def _create_remote(self, folder: str) -> None:
        stored(folder).make_folder()
        stored(f"{folder}/{MARKER}").write(b"wordtally\n")
        self._folder = folder

    def close(self, keep: bool = False) -> None:
        if self.lock >= 0:
            os.close(self.lock)
        if is_url(self._folder):
            with suppress(OSError):
                stored(f"{self._folder}/{MARKER}").remove()
                stored(self._folder).remove(recursive=True)
        elif self._folder and not keep:
            close_readers(self._folder)
            remove_folder(self._folder)
        self._folder, self.lock = "", -1
