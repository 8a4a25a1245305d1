r"""Compiles and checks users' regular expressions.

The syntax is that of Python's `re`, with Unicode properties such as \p{L} and POSIX classes such
as [[:digit:]]. A pattern that has either is run by the `regex` library, and any other by `re`.
"""

import re
from collections.abc import Iterator
from re import _constants as op  # type: ignore[attr-defined]
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from wordtally._native.core.tuples import NamedTuple

REPEATS = (op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT)
PROPERTY = r"\\[pP](?:\{[^}]*\}|\w)"
POSIX_NAMES = "alnum|alpha|ascii|blank|cntrl|digit|graph|lower|print|punct|space|upper|word|xdigit"
POSIX = rf"\[:\^?(?:{POSIX_NAMES}):\]"
FIRST_STAND_IN = 0x10FF00  # private use


class Parsed(NamedTuple):
    """A pattern as `re` parses it, with one character standing in for each class that it lacks."""

    nodes: Any
    classes: dict[int, str]  # by the code point of the stand-in


def _with_stand_ins(text: str) -> tuple[str, dict[int, str]]:
    stand_ins: dict[str, int] = {}

    def replace(match: re.Match[str]) -> str:
        if match["class"]:
            point = stand_ins.setdefault(match["class"], FIRST_STAND_IN + len(stand_ins))
            return chr(point) + (r"\-" if match[0].endswith("-") else "")  # it starts no range
        if match[0].startswith("["):
            if re.fullmatch(POSIX, match[0]):
                raise ValueError(f"write [{match[0]}], with two pairs of brackets")
            return "[" + re.sub(rf"(?P<class>{PROPERTY}|{POSIX})-?|\\.", replace, match[0][1:])
        return match[0]

    if not re.search(r"\\[pP]|\[:", text):
        return text, {}
    a_set = rf"\[\^?+\]?+(?:{POSIX}|\\.|[^\]])*+\]"
    text = re.sub(rf"(?s)(?P<class>{PROPERTY})|\\.|{a_set}", replace, text)
    return text, {point: name for name, point in stand_ins.items()}


def parse(text: str, flags: int) -> Parsed:
    text, classes = _with_stand_ins(text)
    try:
        return Parsed(_parser.parse(text, flags), classes)
    except re.error as error:
        raise ValueError(error.msg.translate(classes) if classes else error) from None


def compile_with(has_classes: bool, text: str, flags: int) -> re.Pattern[str]:
    """Compile by `regex` if `has_classes`, and otherwise by `re`. The flags are those of `re`."""
    if not has_classes:
        return re.compile(text, flags)
    import regex

    flags = flags & ~re.ASCII.value | (regex.ASCII if flags & re.ASCII else 0)
    try:
        pattern: re.Pattern[str] = regex.compile(text, flags | regex.VERSION0)
    except regex.error as error:
        raise ValueError(error) from None
    return pattern


def needs_regex(text: str) -> bool:
    return bool(_with_stand_ins(text)[1])


def compiled(text: str, flags: int = 0) -> re.Pattern[str]:
    return compile_with(needs_regex(text), text, flags)


def _parts(value: Any) -> Iterator[Any]:
    """Yield the lists of nodes within a node's value."""
    if isinstance(value, _parser.SubPattern):
        yield value
    elif isinstance(value, tuple | list):
        for item in value:
            yield from _parts(item)


def _repeats_a_group(nodes: Any, repeated: bool = False) -> bool:
    """Tell whether a group that could be the token repeats. One within another never is."""
    for kind, value in nodes:
        if kind is op.SUBPATTERN and value[0] is not None:
            if repeated:
                return True
            continue
        within = repeated or (kind in REPEATS and value[1] > 1)
        if any(_repeats_a_group(part, within) for part in _parts(value)):
            return True
    return False


def checked(value: Any, gives_tokens: bool) -> tuple[str, int]:
    """Return the text and the flags of a pattern, or raise ValueError with what is wrong."""
    text, flags = (value.pattern, value.flags) if isinstance(value, re.Pattern) else (value, 0)
    if not isinstance(text, str) or not text:
        raise ValueError("give a pattern as text, or compiled by re")
    try:
        nodes = parse(text, flags).nodes
        compiled(text, flags)
        repeats = gives_tokens and _repeats_a_group(nodes)
    except re.error as error:
        raise ValueError(error) from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if repeats:
        raise ValueError(
            "a group is the token, and one that repeats would keep only its last round;"
            " open it with (?: in place of ("
        )
    return text, nodes.state.flags & ~re.UNICODE.value


def is_revised(text: str, flags: int) -> bool:
    """Tell whether the first revision of the rules may have read this pattern in another way."""
    nodes, classes = parse(text, flags)
    return bool(classes) or nodes.state.groups > 2  # the whole match is one of these
