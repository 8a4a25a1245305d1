"""The names that --by and --where take, and the tests of --where."""

import re
from typing import Any

from wordtally._native.core.tuples import NamedTuple
from wordtally.options.values import parse_texts

FILE, FOLDER, LINE = "@file", "@folder", "@line"
TEST = r"(?s)([^=!<>~]*)(==|!=|<=|>=|!~|[=<>~])(.*)"
EXAMPLES = r"write it as lang=en, lang!=en, 'year>=1900' or 'url~\.edu'"


class Name(NamedTuple):
    """A field, or one of FILE, FOLDER and LINE; or the match of a pattern in it."""

    field: str
    pattern: str | None = None

    def __str__(self) -> str:
        return self.field if self.pattern is None else f"{self.field}~{self.pattern}"


class Test(NamedTuple):
    field: str
    operator: str
    value: str

    def __str__(self) -> str:
        return "".join(self)


def _checked_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"its pattern is wrong: {error}") from None
    return pattern


def parse_name(value: Any) -> Name:
    field, has_pattern, pattern = str.__str__(value).partition("~")
    if not field.strip() or (has_pattern and not pattern):
        raise ValueError(r"give a field, @file, @folder or @line; or a match, as in 'date~^\d{4}'")
    return Name(field.strip(), _checked_pattern(pattern) if has_pattern else None)


def _test(text: str) -> Test:
    if not (found := re.fullmatch(TEST, text)) or not found[1].strip():
        raise ValueError(EXAMPLES)
    field, operator, value = found[1].strip(), found[2].replace("==", "="), found[3]
    if operator.endswith("~"):
        return Test(field, operator, _checked_pattern(value))
    value = value.strip()
    if value[:1] in ("<", ">", "=", "~") or not (value or operator in ("=", "!=")):
        raise ValueError(EXAMPLES)
    is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
    return Test(field, operator, value[1:-1] if is_quoted else value)


def parse_tests(value: Any) -> tuple[Test, ...]:
    return tuple(map(_test, parse_texts(value)))
