"""SIGTERM as an exception, so that a job cleans up before the process ends."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager


class Terminated(BaseException):
    pass


def _raise(number: int, _frame: object) -> None:
    signal.signal(number, signal.SIG_IGN)
    raise Terminated(number)


@contextmanager
def cleanup_before_termination() -> Iterator[None]:
    """A caller's own handlers are left alone. Only the main thread can set any."""
    taken = []
    for number in (signal.SIGTERM, signal.SIGHUP):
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
            os.kill(os.getpid(), request.args[0])
        raise
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
