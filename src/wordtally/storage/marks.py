"""An extended attribute on each output, which tells an old result from a file of the corpus."""

import errno
import os
from contextlib import suppress

ATTRIBUTE = "user.wordtally.%d"  # with the size, so that it does not vouch for other content


def mark_output(fd: int) -> None:
    with suppress(OSError, AttributeError):  # not every system has attributes
        os.setxattr(fd, ATTRIBUTE % os.fstat(fd).st_size, b"")


def may_be_output(path: str) -> bool:
    """False only if the file has content, and lacks a mark that it could have."""
    size = os.path.getsize(path)
    try:  # unlike reading the mark, this also tells whether it could have been set
        os.setxattr(path, ATTRIBUTE % size, b"", os.XATTR_REPLACE)
    except (OSError, AttributeError) as error:
        return getattr(error, "errno", None) != errno.ENODATA or not size
    return True
