"""Parsers for the values of options. Each raises ValueError with what to give instead."""

import codecs
import os
from collections.abc import Callable, Iterable
from typing import Any

from wordtally.errors import InputError, reason

MAX_NGRAM = 100
MAX_COUNT = 2**63 - 1
TOKENIZERS = ("whitespace", "words", "line")


def parse_switch(value: Any) -> bool:
    if value not in (True, False):
        raise ValueError("give True or False")
    return bool(value)


def whole_number(value: Any, least: int = 1) -> int:
    try:
        number: int = int(value) if isinstance(value, str) else value.__index__()
    except (ValueError, AttributeError):
        number = least - 1
    if isinstance(value, bool) or not least <= number <= MAX_COUNT:
        raise ValueError(f"give a whole number, {least} or more")
    return number


def parse_size(value: Any, least: int = 1) -> int:
    """Bytes, from a number or from text such as 256M, 1.5G or 4KiB. Units are powers of 1024."""
    if isinstance(value, str):
        text = value.strip().upper().removesuffix("B").removesuffix("I")
        power = "KMGT".find(text[-1:] or "?") + 1
        try:
            value = int(float(text[:-1] if power else text) * 1024**power)
        except (ValueError, OverflowError):
            raise ValueError("give a size such as 256M or 2G") from None
    elif isinstance(value, float):
        value = int(value)
    if whole_number(value) < least:
        raise ValueError(f"give at least {least >> 20}M")
    return int(value)


def parse_text(value: Any) -> str:
    text = os.fsdecode(value)
    if not text or "\0" in text:
        raise ValueError("give a name")
    return text


def parse_globs(value: Any) -> tuple[str, ...]:
    return tuple(map(parse_text, [value] if isinstance(value, str) else value))


def parse_delimiter(value: str) -> str:
    value = "\t" if value in ("\\t", "tab") else value
    if len(value) != 1 or value in '"\r\n':
        raise ValueError("give one character, other than a quote or a line end")
    return value


def parse_encoding(value: str) -> str:
    "".encode(value)  # refuses codecs, such as hex, that are not for text
    return codecs.lookup(value).name.removesuffix("-sig")


def parse_tokenizer(value: Any) -> str | Callable[[str], Any]:
    if callable(value) or value in TOKENIZERS:
        return value  # type: ignore[no-any-return]
    if ":" not in str(value):
        raise ValueError(f"choose from {', '.join(TOKENIZERS)}, or give MODULE:FUNCTION")
    from wordtally.functions import NamedFunction

    return NamedFunction(value)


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


def parse_ngram(value: Any) -> tuple[int, int]:
    parts = value.split("-") if isinstance(value, str) else value
    sizes = [whole_number(part) for part in (parts if isinstance(parts, Iterable) else [parts])]
    if len(sizes) not in (1, 2) or not sizes[0] <= sizes[-1] <= MAX_NGRAM:
        raise ValueError(f"give N or N-M, with N ≤ M ≤ {MAX_NGRAM}")
    return sizes[0], sizes[-1]


def parse_shard(value: Any) -> tuple[int, int]:
    parts = [whole_number(n, 0) for n in (value.split("/") if isinstance(value, str) else value)]
    if len(parts) != 2 or parts[0] >= parts[1]:
        raise ValueError("give I/N, with I from 0 to N - 1")
    return parts[0], parts[1]
