"""Works out what a regular expression can see, which decides how fast it can be run."""

import re
from collections.abc import Callable, Iterator
from re import _constants as op  # type: ignore[attr-defined]
from typing import Any

from wordtally._native.core.tuples import NamedTuple
from wordtally.options.patterns import REPEATS, compile_with, parse

CATEGORIES = {
    op.CATEGORY_DIGIT: r"\d",
    op.CATEGORY_NOT_DIGIT: r"\D",
    op.CATEGORY_SPACE: r"\s",
    op.CATEGORY_NOT_SPACE: r"\S",
    op.CATEGORY_WORD: r"\w",
    op.CATEGORY_NOT_WORD: r"\W",
}
ONE_CHARACTER = (op.IN, op.LITERAL, op.NOT_LITERAL)
BOUNDARY = (op.AT, op.AT_BOUNDARY)
WORD_CHARACTER = (op.IN, [(op.CATEGORY, op.CATEGORY_WORD)])
# ASCII that is no word character, has no case, and never combines with a mark that follows.
CUTTABLE = [c for c in map(chr, range(1, 128)) if not c.isalnum() and c not in "_<=>"]


class Opaque(Exception):
    """The pattern uses something that is not analysed here."""


class Analysis(NamedTuple):
    blanks: bytes  # text can be cut at these with no change to the matches; empty if at none
    run_of: Callable[[str], object] | None = None  # if it is a plain run: a test of one character
    least: int = 1  # the shortest such run


def locator(pattern: re.Pattern[str]) -> Callable[[str], list[tuple[int, int]]]:
    """Return a function from text to the spans of its tokens."""
    groups = range(1, pattern.groups + 1) or [0]

    def locate(text: str) -> list[tuple[int, int]]:
        spans = []
        for match in pattern.finditer(text):
            for group in groups:
                start, end = match.span(group)
                if start >= 0:  # the first group that took part
                    spans += [(start, end)] if start < end else []
                    break
        return spans

    return locate


def finder(pattern: re.Pattern[str]) -> Callable[[str], list[str]]:
    """Return a function from text to its tokens, among which empty ones mean nothing."""
    if pattern.groups < 2:
        return pattern.findall
    locate = locator(pattern)
    return lambda text: [text[start:end] for start, end in locate(text)]


def _class_text(kind: Any, value: Any) -> str:
    """Return a node that matches one character, as it is written within brackets."""
    if kind is op.LITERAL:
        return re.escape(chr(value))
    if kind is op.RANGE:
        return f"{re.escape(chr(value[0]))}-{re.escape(chr(value[1]))}"
    if kind is op.CATEGORY and value in CATEGORIES:
        return CATEGORIES[value]
    if kind is op.NEGATE:
        return "^"
    if kind is op.IN:
        return "".join(_class_text(*item) for item in value)
    if kind is op.NOT_LITERAL:
        return "^" + re.escape(chr(value))
    raise Opaque


def _classes(nodes: Any) -> Iterator[str]:
    """Yield every class of characters that the pattern can match or look at."""
    for kind, value in nodes:
        if kind in REPEATS:
            yield from _classes(value[2])
        elif kind is op.SUBPATTERN and not value[1] and not value[2]:
            yield from _classes(value[3])
        elif kind is op.BRANCH:
            for branch in value[1]:
                yield from _classes(branch)
        elif kind in (op.ASSERT, op.ASSERT_NOT):
            yield from _classes(value[1])
        elif (kind, value) != BOUNDARY:
            yield f"[{_class_text(kind, value)}]"


def _run(nodes: list[Any]) -> tuple[Any, int] | None:
    """Return (class, least) if the pattern is one class, repeated greedily without bound."""
    if nodes[:1] == nodes[-1:] == [BOUNDARY]:
        run = _run(nodes[1:-1])
        return run if run and run[0] == WORD_CHARACTER else None
    if not nodes or nodes[-1][0] is not op.MAX_REPEAT:
        return None
    least, most, repeated = nodes[-1][1]
    if most is not op.MAXREPEAT or len(repeated) != 1 or repeated[0][0] not in ONE_CHARACTER:
        return None
    if any(node != repeated[0] for node in nodes[:-1]):
        return None
    return repeated[0], least + len(nodes) - 1


def analyse(text: str, flags: int) -> Analysis:
    nodes, stand_ins = parse(text, flags)
    try:
        classes = list(_classes(nodes))
    except Opaque:
        return Analysis(b"")
    if stand_ins and r"[\{]" in classes:  # to `regex`, this may open a rule for inexact matches
        return Analysis(b"")
    any_class = "|".join(classes).translate(stand_ins) or "(?!)"
    seen = compile_with(bool(stand_ins), any_class, flags & ~re.VERBOSE.value)
    blanks = "".join(c for c in CUTTABLE if not seen.match(c))
    if " " not in blanks:
        return Analysis(b"")
    blanks += "\r\n"  # a pattern never sees a line end
    run = _run(list(nodes))
    return Analysis(blanks.encode(), seen.match, run[1]) if run else Analysis(blanks.encode())
