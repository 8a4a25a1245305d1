"""SIGTERM as an exception, so that a job cleans up before the process ends."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

if sys.platform == "win32":
    REQUESTS_TO_END = (signal.SIGTERM, signal.SIGBREAK)
else:
    REQUESTS_TO_END = (signal.SIGTERM, signal.SIGHUP)


class Terminated(BaseException):
    pass


def _raise(number: int, _frame: object) -> None:
    signal.signal(number, signal.SIG_IGN)
    raise Terminated(number)


@contextmanager
def cleanup_before_termination() -> Iterator[None]:
    """Raise Terminated on a request to end, and obey the request once the block is left.

    A caller's own handlers are left alone, and only the main thread can set any.
    """
    taken = []
    for number in REQUESTS_TO_END:
        if signal.getsignal(number) == signal.SIG_DFL:
            try:
                signal.signal(number, _raise)
            except ValueError:
                break
            taken.append(number)
    try:
        yield
    except Terminated as request:
        if request.args[0] in taken:
            signal.signal(request.args[0], signal.SIG_DFL)
            signal.raise_signal(request.args[0])
        raise
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
