"""The calls to Windows that the os module lacks. Each raises OSError when it fails."""

# ruff: noqa: E402  (the assertion, which must come first, tells type checkers whose code this is)
import sys

assert sys.platform == "win32"

import _winapi
import msvcrt
import os
from functools import cache
from typing import Any

DELETE, READ_ATTRIBUTES = 0x10000, 0x80  # kinds of access
SHARE_ALL = 7  # others may read, write and delete
IN_USE = (32, 33)  # errors: a sharing violation, and a locked range
NO_SUCH_PROCESS = 87
ACCESS_LIST = 4  # the part of a security descriptor that says who may do what


def _call(library: str, function: str, *arguments: Any) -> None:
    import ctypes

    if not getattr(_library(library), function)(*arguments):
        raise ctypes.WinError(ctypes.get_last_error())


@cache
def _library(name: str) -> Any:
    import ctypes

    return ctypes.WinDLL(name, use_last_error=True)


def open_shared(path: str, access: int = _winapi.GENERIC_READ) -> int:
    """Open a file, and leave others free to write, rename or delete it."""
    if not path.isascii():  # an older _winapi takes only the code page, but needs no import
        return _open_wide(path, access)
    handle = _winapi.CreateFile(path, access, SHARE_ALL, 0, _winapi.OPEN_EXISTING, 0, 0)
    return msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)


def _open_wide(path: str, access: int) -> int:
    import ctypes

    create = _library("kernel32").CreateFileW
    create.restype = ctypes.c_ssize_t
    handle = create(path, access, SHARE_ALL, None, _winapi.OPEN_EXISTING, 0, None)
    if handle == -1:
        raise ctypes.WinError(ctypes.get_last_error())
    return msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)


def change_time(path: str) -> int:
    """Return when the file's content or attributes last changed, in units of 100 ns."""
    import ctypes

    fd, times = open_shared(path, READ_ATTRIBUTES), (ctypes.c_int64 * 5)()  # FILE_BASIC_INFO
    try:
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(fd))
        _call("kernel32", "GetFileInformationByHandleEx", handle, 0, times, ctypes.sizeof(times))
    finally:
        os.close(fd)
    return int(times[3])


def copy_access_list(source: str, target: str) -> None:
    import ctypes

    descriptor, size = ctypes.create_string_buffer(1 << 17), ctypes.c_ulong()  # twice the largest
    _call(
        "advapi32", "GetFileSecurityW",
        source, ACCESS_LIST, descriptor, len(descriptor), ctypes.byref(size),
    )  # fmt: skip
    _call("advapi32", "SetFileSecurityW", target, ACCESS_LIST, descriptor)


def is_running(pid: int) -> bool:
    try:
        handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
    except OSError as error:
        return error.winerror != NO_SUCH_PROCESS
    try:
        return _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_TIMEOUT
    finally:
        _winapi.CloseHandle(handle)
