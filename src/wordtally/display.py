"""Users' text, made safe to show."""

import os


def printable(text: str) -> str:
    """Escape whatever a terminal would act on or hide. Joiners belong to the words they shape."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else ascii(c)[1:-1] for c in text)


def path_text(path: str) -> str:
    """A path as valid Unicode, whatever bytes the file system gave."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size_text(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if size < 1000:
            return f"{size:.0f} {unit}" if unit == "bytes" else f"{size:.1f} {unit}"
        size /= 1000
    return f"{size:.1f} TB"


def cell_text(value: object, longest: int = 60) -> str:
    if isinstance(value, str):
        text = printable(value[: longest + 1])
        return text if len(text) <= longest else text[: longest - 1] + "…"
    return f"{value:,}" if isinstance(value, int) else f"{value:,.4f}"
