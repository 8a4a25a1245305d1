"""Writing a file that takes its name only when whole, and admits no one whom the old did not."""

import errno
import os
import stat
import sys
import time
from contextlib import suppress

from wordtally.system import LINUX, owners
from wordtally.system.files import open_to_write, sync_folder

PREFIX = ".wordtally-new-"
ACCESS_LISTS = ("system.posix_acl_access", "system.nfs4_acl")
IN_USE = "another program has it open; close it there, or choose another name"
PATIENCE_SECONDS = 1.0  # virus scanners and indexers hold a file for a moment


class Replacement:
    """The next content of `path`, to be written to `fd`. Closing it before commit() discards it.

    On Linux it has no name meanwhile, so even SIGKILL leaves nothing behind. Elsewhere it has a
    hidden name that says whose it is, and the next job that writes to the folder clears it away.
    """

    def __init__(self, path: str, old: os.stat_result | None) -> None:
        self.path = os.path.realpath(path)
        self.folder = os.path.dirname(self.path)
        self.temporary = os.path.join(self.folder, owners.new_name(PREFIX))
        if old:
            _check_replaceable(self.path)
        mode = 0o600 if old else 0o666
        self.fd = _open_unnamed(self.folder, mode)
        self.is_named = self.fd < 0
        if self.is_named:
            for abandoned in owners.abandoned(self.folder, PREFIX):
                with suppress(OSError):
                    os.unlink(abandoned)
            self.fd = open_to_write(self.temporary, os.O_CREAT | os.O_EXCL, mode)
        if old:
            try:
                self._copy_access(old)
            except BaseException:
                self.close()
                raise

    if sys.platform == "win32":

        def _copy_access(self, old: os.stat_result) -> None:
            from wordtally.system import win32

            with suppress(OSError):  # FAT has no access lists
                win32.copy_access_list(self.path, self.temporary)

        def _rename(self) -> None:
            self._close_descriptor()  # an open file cannot be renamed
            deadline = time.monotonic() + PATIENCE_SECONDS
            while True:
                try:
                    return os.replace(self.temporary, self.path)
                except PermissionError:
                    if time.monotonic() > deadline:
                        raise PermissionError(errno.EACCES, IN_USE) from None
                    time.sleep(0.05)

    else:

        def _copy_access(self, old: os.stat_result) -> None:
            """What cannot be copied is made up for by giving less access."""
            for owner in (old.st_uid, -1):  # only root can give a file away
                with suppress(OSError):
                    os.fchown(self.fd, owner, old.st_gid)
                    break
            mode = stat.S_IMODE(old.st_mode) & 0o777
            same_group = os.fstat(self.fd).st_gid == old.st_gid
            if not _copy_access_list(self.path, self.fd, same_group):
                mode &= 0o700
            elif not same_group:  # members of either group may now count as members of the other
                common = mode >> 3 & mode & 0o7
                mode = mode & 0o700 | common << 3 | common
            with suppress(OSError):  # FAT has no modes
                os.fchmod(self.fd, mode)

        def _rename(self) -> None:
            if not self.is_named:
                # A folder descriptor, though unused, makes Python call linkat, which follows.
                os.link(f"/proc/self/fd/{self.fd}", self.temporary, src_dir_fd=self.fd)
            os.replace(self.temporary, self.path)

    def commit(self) -> None:
        """Give the file its name. The caller has synced its content."""
        self._rename()
        sync_folder(self.folder)

    def _close_descriptor(self) -> None:
        fd, self.fd = self.fd, -1
        if fd >= 0:
            os.close(fd)

    def close(self) -> None:
        with suppress(OSError):
            self._close_descriptor()
        with suppress(OSError):
            os.unlink(self.temporary)


def _open_unnamed(folder: str, mode: int) -> int:
    """Return a new file that can be given a name later, or -1 where there is no such thing."""
    if sys.platform == "linux" and LINUX and os.access("/proc/self/fd", os.R_OK):
        with suppress(OSError):
            return open_to_write(folder, os.O_TMPFILE, mode)
    return -1


def _check_replaceable(path: str) -> None:
    if not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "Permission denied")
    if sys.platform == "win32":
        from wordtally.system import win32

        try:
            os.close(win32.open_shared(path, win32.DELETE))
        except OSError as error:
            if error.winerror in win32.IN_USE:
                raise PermissionError(errno.EACCES, IN_USE) from None


def _copy_access_list(path: str, fd: int, same_group: bool) -> bool:
    """Give `fd` the access list of `path`, in place of its folder's. Return whether it has it."""
    if sys.platform == "darwin":
        return _copy_darwin_access_list(path, fd)
    if sys.platform == "linux":
        for name in ACCESS_LISTS:
            with suppress(OSError):
                os.removexattr(fd, name)
            try:
                entries = os.getxattr(path, name)
            except OSError:
                continue
            if not same_group:  # its entry for the file's group would admit other people
                return False
            try:
                os.setxattr(fd, name, entries)
            except OSError:
                return False
    return True


def _copy_darwin_access_list(path: str, fd: int) -> bool:
    import ctypes

    libc, extended = ctypes.CDLL(None), 0x100  # ACL_TYPE_EXTENDED
    libc.acl_get_file.restype = libc.acl_init.restype = ctypes.c_void_p
    found = libc.acl_get_file(os.fsencode(path), extended)
    entries = ctypes.c_void_p(found or libc.acl_init(0))
    failed = libc.acl_set_fd_np(fd, entries, extended)
    libc.acl_free(entries)
    return not (found and failed)
