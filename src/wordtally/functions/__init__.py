"""Users' functions: finding them by name, and reporting their failures."""

import os
import pickle
import pkgutil
import sys
import traceback
from collections.abc import Callable
from typing import Any

from wordtally._native.map.function_mapper import Exited
from wordtally.errors import FunctionError, UsageError, reason


class NamedFunction:
    """MODULE:FUNCTION. It travels to a worker as its name, and is imported there."""

    def __init__(self, name: str) -> None:
        self.name = name
        sys.path.append(os.getcwd())
        try:
            self.function: Callable[[str], Any] = pkgutil.resolve_name(name)
        except (Exception, SystemExit) as error:
            raise UsageError(f"--tokenizer {name} cannot be loaded: {reason(error)}") from None
        finally:
            sys.path.reverse()
            sys.path.remove(os.getcwd())
            sys.path.reverse()
        if not callable(self.function):
            raise UsageError(f"--tokenizer {name} is not a function")

    def __call__(self, line: str) -> Any:
        return self.function(line)

    def __reduce__(self) -> tuple[Any, ...]:
        return NamedFunction, (self.name,)


def unwrapped(function: Callable[[str], Any]) -> Callable[[str], Any]:
    return function.function if isinstance(function, NamedFunction) else function


def name_of(function: Callable[[str], Any]) -> str:
    """Return the name that a tally records, as MODULE:FUNCTION."""
    if isinstance(function, NamedFunction):
        return function.name
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{getattr(named, '__module__', None)}:{named.__qualname__}"


def fingerprint(function: Callable[[str], Any]) -> str:
    """Return what changes with the function's name or file. Options hold its digest already."""
    name = name_of(function)
    source = getattr(sys.modules.get(name.partition(":")[0]), "__file__", "")
    changed = os.stat(source).st_mtime_ns if source and os.path.exists(source) else 0
    return f"{name}:{changed}"


def failure(error: BaseException, source: str, pairs: bool) -> FunctionError:
    """Return the error for the caller, in a form that can leave the worker."""
    if isinstance(error, Exited) and error.__cause__:
        error = error.__cause__
    summary = " ".join(traceback.format_exception_only(error)[-1].split())
    trace = error.__traceback__
    while trace and trace.tb_frame.f_globals.get("__name__", "").startswith("wordtally."):
        trace = trace.tb_next
    if trace:
        lines = "".join(traceback.format_exception(type(error), error, trace)).rstrip()
        failed = FunctionError(f"{source}: your function raised {summary}\n{lines}")
    else:
        wanted = "(str, int) pairs" if pairs else "its tokens, each a str"
        failed = FunctionError(
            f"{source}: your function must take a str and give {wanted}; it led to {summary}"
        )
    try:
        failed.original = pickle.loads(pickle.dumps(error))
    except Exception:
        failed.original = None
    return failed


def as_both(failed: FunctionError) -> FunctionError:
    """Return the same error, which `except` also catches by the class that the function raised."""
    if not isinstance(failed.original, Exception):  # as a SystemExit it would end the caller
        return failed
    try:
        kind = type("FunctionError", (FunctionError, type(failed.original)), {})
        kind.__str__ = BaseException.__str__  # type: ignore[method-assign,assignment]
        kind.__reduce__ = lambda _: failed.__reduce__()  # type: ignore[method-assign,assignment,misc]
        both: FunctionError = kind(*failed.args)
    except Exception:
        return failed
    both.original = failed.original
    return both
