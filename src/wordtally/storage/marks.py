"""An extended attribute on each output, which tells an old result from a file of the corpus."""

import errno
import os
from contextlib import suppress

ATTRIBUTE = "user.wordtally"


def mark_output(fd: int) -> None:
    with suppress(OSError, AttributeError):  # not every system has attributes
        os.setxattr(fd, ATTRIBUTE, b"output")


def may_be_output(path: str) -> bool:
    """False only if the file has content, and lacks a mark that it could have."""
    try:
        os.setxattr(path, ATTRIBUTE, b"output", os.XATTR_REPLACE)
    except (OSError, AttributeError) as error:
        return getattr(error, "errno", None) != errno.ENODATA or not os.path.getsize(path)
    return True
