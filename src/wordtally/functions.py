"""Users' functions: finding them by name, telling them apart, and reporting their failures."""

import hashlib
import os
import pickle
import pkgutil
import sys
import traceback
from collections.abc import Callable
from types import CodeType
from typing import Any

from wordtally.errors import FunctionError, UsageError, reason


class NamedFunction:
    """MODULE:FUNCTION. It travels to a worker as its name, and is imported there."""

    def __init__(self, name: str) -> None:
        self.name = name
        sys.path.append(os.getcwd())
        try:
            self.function: Callable[[str], Any] = pkgutil.resolve_name(name)
        except Exception as error:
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


def _code_text(code: object) -> str:
    if isinstance(code, CodeType):
        return repr([code.co_code, code.co_names, [_code_text(part) for part in code.co_consts]])
    return repr(sorted(map(repr, code))) if isinstance(code, frozenset) else repr(code)


def identify(function: Callable[[str], Any]) -> str:
    """The name that a tally records. A function that has none is known by what it does."""
    if isinstance(function, NamedFunction):
        return function.name
    name = f"{getattr(function, '__module__', None)}:{getattr(function, '__qualname__', '<>')}"
    if "<" not in name and not name.startswith("None:"):
        return name
    if code := getattr(function, "__code__", None):
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        return f"{name}:{_digest(repr([_code_text(code), cells, function.__defaults__]).encode())}"
    return f"{name}:{_pickled_digest(function)}"


def fingerprint(function: Callable[[str], Any]) -> str:
    """Changes when the function, what it has captured, or the file of its module does."""
    module = function.name.partition(":")[0] if isinstance(function, NamedFunction) else None
    source = getattr(sys.modules.get(module or getattr(function, "__module__", "")), "__file__", "")
    changed = os.stat(source).st_mtime_ns if source and os.path.exists(source) else 0
    return f"{_pickled_digest(function)}:{changed}"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _pickled_digest(function: object) -> str:
    import cloudpickle

    try:
        return _digest(cloudpickle.dumps(function))
    except Exception:
        return os.urandom(8).hex()  # nothing is known to equal it


def failure(error: Exception, source: str, pairs: bool) -> FunctionError:
    """The error for the caller, in a form that can leave the worker."""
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
            f"{source}: your function must take a line and give {wanted}; it led to {summary}"
        )
    try:
        failed.original = pickle.loads(pickle.dumps(error))
    except Exception:
        failed.original = None
    return failed


def as_both(failed: FunctionError) -> FunctionError:
    """The same error, which `except` also catches by the class that the function raised."""
    try:
        kind = type("FunctionError", (FunctionError, type(failed.original)), {})
        kind.__str__ = BaseException.__str__  # type: ignore[method-assign,assignment]
        kind.__reduce__ = lambda _: failed.__reduce__()  # type: ignore[method-assign,assignment,misc]
        both: FunctionError = kind(*failed.args)
    except Exception:
        return failed
    both.original = failed.original
    return both
