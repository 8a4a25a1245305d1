"""Every failure that a caller can meet. Each message is one line that says what to do next."""

from importlib import import_module
from types import ModuleType

LOGIN = r"(?<=://)[^/\s]*@"
QUERY = r"""(https?://[^\s?]*)\?\S*[^\s'":;,)]"""


class Error(Exception):
    """The base of all of wordtally's errors. No message holds a URL's password or query."""

    def __init__(self, message: str = "") -> None:
        if "://" in message:
            import re

            message = re.sub(QUERY, r"\1", re.sub(LOGIN, "", message))
        super().__init__(message)


class UsageError(Error, ValueError):
    """An option is wrong, or options do not go together."""


class InputError(Error):
    """An input is missing, unreadable, damaged, or not what the options say it is."""


class OutputError(Error):
    """The result could not be written."""


class ResourceError(Error):
    """Memory, scratch space, the workers or the cluster failed the job."""


class FunctionError(Error):
    """A user's function raised `original`. The message holds its traceback and the input's name."""

    original: BaseException | None = None


class LeftOutWarning(UserWarning):
    """Part of the input was not counted."""


def reason(error: BaseException) -> str:
    """What went wrong, on one line and without the error number or the path."""
    if isinstance(error, FileNotFoundError):
        return "No such file or directory"
    return " ".join((getattr(error, "strerror", None) or str(error) or repr(error)).split())


def missing_extra(what: str, extra: str) -> UsageError:
    return UsageError(
        f"{what} is not installed: run pip install '.[{extra}]' in wordtally's source folder,"
        f" or pip install {what}"
    )


def require_extra(module: str, extra: str) -> None:
    """Check that an extra is there, without the time that importing it takes."""
    from importlib.util import find_spec

    if find_spec(module) is None:
        raise missing_extra(module, extra)


def import_extra(module: str, extra: str, package: str | None = None) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise missing_extra(package or module.partition(".")[0], extra) from error
