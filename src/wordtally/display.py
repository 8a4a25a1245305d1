"""Users' text, made safe to show."""

import os
from collections.abc import Iterable


def printable(text: str) -> str:
    """Escape whatever a terminal would act on or hide. Joiners belong to the words they shape."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else ascii(c)[1:-1] for c in text)


def visible(text: str) -> str:
    """Quote text that is empty or has a space at either end, which could not be seen."""
    return text if text and text == text.strip(" ") else f'"{text}"'


def path_text(path: str) -> str:
    """Return a path as valid Unicode, whatever bytes the file system gave."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size_text(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if size < 1000:
            return f"{size:.0f} {unit}" if unit == "bytes" else f"{size:.1f} {unit}"
        size /= 1000
    return f"{size:.1f} TB"


def width_of(text: str) -> int:
    """Return how many columns of a terminal printable text takes."""
    if text.isascii():
        return len(text)
    from unicodedata import category, east_asian_width

    return sum(
        0 if category(c) in ("Mn", "Me", "Cf") else 1 + (east_asian_width(c) in "WF") for c in text
    )


def _fitting(characters: Iterable[str], room: int) -> list[str]:
    """Return the printable forms of as many of the first characters as fit."""
    forms = []
    for form in map(printable, characters):
        if (room := room - width_of(form)) < 0:
            break
        forms.append(form)
    return forms


def shortened(text: str, room: int, dots: str = "…") -> str:
    """Make text printable, and cut it in the middle to fit. Its two ends best tell it apart."""
    most = 4 * room  # characters, of which marks take no room
    if len(text) <= most and width_of(whole := printable(text)) <= room:
        return whole
    start = "".join(_fitting(text[:most], (room - len(dots)) // 2))
    end = _fitting(text[:-most:-1], room - len(dots) - width_of(start))
    return start + dots + "".join(reversed(end))


def cell_text(value: object, room: int = 60) -> str:
    """Return a word or a number as a table shows it."""
    if isinstance(value, str):
        return shortened(visible(value), room)
    return f"{value:,}" if isinstance(value, int) else f"{value:,.4f}"
