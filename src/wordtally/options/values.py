"""Parsers for the values of options. Each raises ValueError with what to give instead."""

import os
from collections.abc import Iterable
from typing import Any

MAX_COUNT = 2**63 - 1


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


def parse_texts(value: Any) -> tuple[str, ...]:
    return tuple(map(parse_text, [value] if isinstance(value, str) else value))


def parse_count(value: Any) -> int:
    return whole_number(value, 0)


def digest_of(lines: Iterable[str]) -> str:
    """A short stand-in for a list that is too long to record."""
    from hashlib import sha256

    return sha256(ascii(list(lines)).encode()).hexdigest()[:16]
