"""What --where and --by make of a value."""

import operator
import re
from collections.abc import Callable

from wordtally._native.tokenize.refine import nfc
from wordtally.errors import UsageError
from wordtally.options.names import Name, Test

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
NUMBER = re.compile(r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?\s*", re.ASCII)
# Only these are equal as numbers: 007 and 7e0 are more likely ids.
DECIMAL = re.compile(r"(-?(?:0|[1-9]\d*))(?:\.(\d*?)0*)?", re.ASCII)

Condition = Callable[[str | None], bool]


def _clean(value: str) -> str:
    return value if value.isascii() else nfc(value.replace("\ufeff", ""))


def _canonical(value: str) -> str:
    """A form in which 7, 7.0 and 7.00 are equal."""
    found = DECIMAL.fullmatch(value)
    return f"{found[1]}.{found[2] or ''}" if found else _clean(value)


def _number(text: str) -> float:
    return int(text) if len(text) < 40 and text.strip().lstrip("+-").isdigit() else float(text)


def _ordered(test: Test) -> Condition:
    compare, is_number = ORDERS[test.operator], bool(NUMBER.fullmatch(test.value))
    bound = _number(test.value) if is_number else _clean(test.value)

    def holds(value: str | None) -> bool:
        if not value or value.isspace():
            return False
        if bool(NUMBER.fullmatch(value)) != is_number:
            kind, other = ("a number", "text") if is_number else ("text", "a number")
            raise UsageError(
                f"--where '{test}' compares {kind} with {other}: {test.field} holds"
                f" {value[:40]!r}. Give a value of that form, as in"
                f" '{test.field}{test.operator}{value[:40]}', or a pattern, as in"
                f" '{test.field}~^{test.value}'"
            )
        return bool(compare(_number(value) if is_number else _clean(value), bound))

    return holds


def condition(test: Test) -> Condition:
    """Whether a value passes a test. A missing value is taken as empty."""
    if test.operator in ORDERS:
        return _ordered(test)
    wanted = not test.operator.startswith("!")
    if test.operator.endswith("~"):
        search = re.compile(nfc(test.value)).search
        return lambda value: (search(_clean(value or "")) is not None) == wanted
    expected = _canonical(test.value)
    return lambda value: (_canonical(value or "") == expected) == wanted


def grouper(name: Name) -> Callable[[str | None], bytes]:
    """The group of a value: itself or, with a pattern, the first group that took part."""
    if name.pattern is None:
        return lambda value: _clean(value or "").encode(errors="backslashreplace")
    pattern = re.compile(nfc(name.pattern))

    def group(value: str | None) -> bytes:
        if not (found := pattern.search(_clean(value or ""))):
            return b""
        text = found[min(pattern.groups, 1)]
        if text is None:
            text = next((part for part in found.groups() if part is not None), "")
        return text.encode(errors="backslashreplace")

    return group
