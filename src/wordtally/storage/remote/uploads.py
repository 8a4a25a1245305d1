"""Writing a remote file, so that it appears whole or the old one stays untouched.

On S3 the parts of an upload stay unseen until it is completed. fsspec's `autocommit=False` asks any
file system for the same, but many ignore it. So elsewhere we write a hidden file, and rename it.
"""

import os
import posixpath
from contextlib import suppress
from functools import partial
from typing import Any

from wordtally.storage.remote.base import RemoteError
from wordtally.storage.remote.systems import Stored

MOST_PARTS = 10_000  # S3's limit. Each part but the last must have from 5 MiB to 5 GiB.
SMALL_PART, SMALL_PARTS = 5 << 20, 1000
USUAL_PART, USUAL_PARTS = 16 << 20, 8000
DOUBLES_EVERY = 250


def part_size(number: int) -> int:
    """Return the size of a part, counting from 0. A part is held in memory, so they grow late.

    The small and the usual parts hold 114 GiB together, and all the parts 2 TiB.
    """
    if number < USUAL_PARTS:
        return SMALL_PART if number < SMALL_PARTS else USUAL_PART
    return USUAL_PART << 1 + (number - USUAL_PARTS) // DOUBLES_EVERY


class Upload:
    """A file that is being written. End it with `commit` or `discard`."""

    def __init__(self, target: Stored, is_scratch: bool) -> None:
        self.target = target
        self.file: Any = None
        self.parts = self.filled = 0
        self.is_s3 = target.retried(lambda: target.is_s3)
        # Scratch has a new name, which nothing reads until it is complete.
        self.is_renamed = not self.is_s3 and not is_scratch
        self.path = self._hidden_name() if self.is_renamed else target.path
        # On S3, a small file that commits itself takes one request and not three.
        self.commits_itself = is_scratch or not self.is_s3
        self.is_fixed = getattr(self.system, "fixed_upload_size", False)
        if not is_scratch:
            target.once(self._prove)

    @property
    def system(self) -> Any:
        return self.target.system

    def _begin(self) -> None:
        """Open the file only when there is something to write, which may be hours later."""
        if self.file is None:
            if self.is_renamed:  # a connection that was idle for so long is made anew
                self.target.retried(partial(self._exists, self.path))
            self.file = self.target.once(self._open)

    def _hidden_name(self) -> str:
        folder = posixpath.dirname(self.target.path)
        return posixpath.join(folder, f".wordtally-{os.urandom(8).hex()}")

    def _part_size(self) -> int:
        return USUAL_PART if self.is_fixed else part_size(self.parts)

    def _open(self) -> Any:
        return self.system.open(
            self.path, "wb", block_size=self._part_size(), autocommit=self.commits_itself
        )

    def _prove(self) -> None:
        """Take each step of an upload but the last, so that a job fails before its work."""
        if self.target.url.endswith("/") or (
            not self.is_s3 and self.system.isdir(self.target.path)
        ):
            raise RemoteError("it is a folder")
        if self.is_s3:
            self.file = self._open()
            try:
                self.file.flush(force=True)
            finally:
                self.discard()
            return
        moved = self._hidden_name()
        try:
            self._open().close()
            self.system.mv(self.path, moved)
        except NotImplementedError:
            raise RemoteError("this file system cannot write a file and then rename it") from None
        finally:
            self._remove(self.path)
            self._remove(moved)

    def write(self, data: Any) -> None:
        view = memoryview(data).cast("B")
        self._begin()
        while view:
            if self.is_s3 and self.parts == MOST_PARTS:
                raise RemoteError(f"it needs more than {MOST_PARTS:,} parts, which is S3's limit")
            room = self._part_size() - self.filled
            share, view = view[:room], view[room:]
            self.target.once(partial(self.file.write, share))
            self.filled += len(share)
            if len(share) == room:
                self.parts, self.filled = self.parts + 1, 0
                if self.is_s3:
                    self.file.blocksize = self._part_size()

    def commit(self) -> None:
        self._begin()
        self.target.once(self.file.close)
        if not self.commits_itself:
            self.target.once(self.file.commit)
        elif self.is_renamed:
            self.target.once(self._rename)
        self.file = None

    def _rename(self) -> None:
        final = self.target.path
        try:
            self._move(self.path, final)
        except Exception:
            # Some file systems rename only to a name that is free. The old file steps aside.
            if not (self._exists(self.path) and self._exists(final)):
                raise
            self._move(final, aside := self._hidden_name())
            try:
                self._move(self.path, final)
            except BaseException:
                self._move(aside, final)
                raise
            self._remove(aside)

    def _move(self, old: str, new: str) -> None:
        self.system.mv(old, new)
        if self._exists(old):  # WebHDFS declines in silence
            raise RemoteError("the file system did not rename it")

    def _exists(self, path: str) -> bool:
        self.system.invalidate_cache()
        return bool(self.system.exists(path))

    def _remove(self, path: str) -> None:
        with suppress(Exception):
            self.system.rm_file(path)

    def discard(self) -> None:
        """Drop what was written. After a commit, this does nothing."""
        file, self.file = self.file, None
        if file is None:
            return
        if self.is_s3:
            with suppress(Exception):
                file.discard()
            file.closed = True  # or it would be flushed when it is collected
            return
        with suppress(Exception):
            file.close()
        self._remove(self.path)
