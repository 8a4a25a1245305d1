"""Options that shape single words, or drop them."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from wordtally._native.tokenize.refine import nfc
from wordtally.errors import InputError, reason
from wordtally.options.declaration import PATH, Group, internal, option, switch
from wordtally.options.values import digest_of

if TYPE_CHECKING:
    from wordtally.options import Options


def parse_pattern(value: Any) -> tuple[str, int]:
    import re

    try:
        pattern = re.compile(value)
    except re.error as error:
        raise ValueError(error) from None
    if not isinstance(pattern.pattern, str) or not pattern.pattern:
        raise ValueError("give a pattern as text")
    return pattern.pattern, pattern.flags & ~re.UNICODE.value


def parse_stop_words(value: Any) -> list[str]:
    if not isinstance(value, str | os.PathLike):
        return [str.__str__(word) for word in value]
    try:
        with open(value, encoding="utf-8") as file:
            text = file.read()
        if "\0" not in text:
            return text.split("\n")
    except OSError as error:
        raise InputError(f"{value}: cannot read the stop words: {reason(error)}") from None
    except UnicodeDecodeError:
        pass
    raise InputError(f"{value}: the stop words are not UTF-8 text; save the file as UTF-8")


class WordOptions(Group, title="words"):
    pattern: str | None = option(
        None, "REGEX", "count the matches of a pattern", parse_pattern, "str | Pattern[str]"
    )
    pattern_flags: int = internal(0)
    lower: bool = switch("put tokens in lower case")
    stop_words: tuple[str, ...] = option(
        (),
        "FILE",
        "drop the words in FILE",
        parse_stop_words,
        f"{PATH} | Iterable[str]",
        role="reads",
    )


def as_counted(word: str, settings: Mapping[str, Any]) -> str:
    """A word that a user gives, in the form that a count with these settings would hold."""
    word = nfc(word.replace("\ufeff", ""))
    word = nfc(word.lower()) if settings.get("lower") else word
    return word.replace("’", "'") if settings.get("tokenizer") == "words" else word


def _stop_tokens(entries: Iterable[str], options: "Options") -> Iterable[str]:
    """An entry of several words stands for each of them, unless a token can hold blanks."""
    if options.tokenizer == "line":
        return entries
    if options.pattern or callable(options.tokenizer):
        return (form for entry in entries for form in (entry, entry.strip()))
    return (word for entry in entries for word in entry.split())


def settled(options: "Options", given: Mapping[str, Any]) -> "Options":
    pattern, flags = given.get("pattern", (None, 0))
    words = _stop_tokens((as_counted(word, given) for word in options.stop_words), options)
    stop_words = tuple(sorted(set(words) - {""}))
    return options.replace(pattern=pattern, pattern_flags=flags, stop_words=stop_words)


def recorded(options: "Options") -> dict[str, Any]:
    stops = options.stop_words
    return {
        "pattern": options.pattern,
        "pattern_flags": options.pattern_flags,
        "lower": options.lower,
        "stop_words": f"{len(stops)} words, {digest_of(stops)}" if stops else None,
    }
