"""Reads stop lists as people have them: with comments, as JSON, or saved on Windows."""

import os
from typing import Any

from wordtally._native.core.tuples import NamedTuple
from wordtally.errors import InputError, reason
from wordtally.options.values import parse_text

BUILTIN = "builtin"
MAX_SIZE = 4 << 20  # bytes of one file; every worker holds the list


class Names(list[str]):
    """The values of --stop-words on a command line, which are never words themselves."""


class StopLists(NamedTuple):
    entries: list[str]  # words, or lines of words
    paths: list[str]
    builtin: bool


def _entries_of(text: str) -> list[str]:
    """Return the strings of a JSON array, or else the lines without their comments."""
    import json
    import re

    try:
        found = json.loads(text) if text.lstrip().startswith("[") else None
    except (ValueError, RecursionError):
        found = None
    if found and all(isinstance(item, str) for item in found):
        return list(found)
    comment = re.compile(r"(?:^|(?<=[ \t]))([#|])[ \t]")
    entries, markers = [], set()
    for line in text.split("\n"):
        if match := comment.search(line):
            markers.add(match[1])
            line = line[: match.start()].rstrip()
        entries.append(line)
    # Where it starts other comments, a lone marker is an empty one. Elsewhere it is a word.
    return [entry for entry in entries if entry.strip() not in markers]


def _read(path: str) -> list[str]:
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(MAX_SIZE + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read the stop words: {reason(error)}") from None
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path}: the stop words are not UTF-8 text; save the file as UTF-8")
    if len(text) > MAX_SIZE:
        raise InputError(f"{path}: a stop list may hold at most {MAX_SIZE >> 20} MiB")
    return _entries_of(text)


def parse_stop_words(value: Any) -> list[Any]:
    """Return the items given: words as a list of str, and files and "builtin" as Names."""
    if isinstance(value, str | os.PathLike):
        return Names([parse_text(value)]) if isinstance(value, str) else [value]
    if isinstance(value, Names):
        return Names(map(parse_text, value))
    try:
        return [item if isinstance(item, os.PathLike) else str.__str__(item) for item in value]
    except TypeError:
        raise ValueError("give a file's name, or a list of words as str") from None


def gather(items: list[Any], has_language: bool) -> StopLists:
    """Read the files among these items.

    In a list from Python a str is a word. But with a language, "builtin" is that language's list,
    and beside it, a str with a suffix that names a file is that file.
    """
    are_names = isinstance(items, Names)
    builtin = BUILTIN in items and (are_names or has_language)
    entries, paths = [], []
    for item in items:
        if builtin and item == BUILTIN:
            continue
        is_file = builtin and os.path.splitext(item)[1] and os.path.isfile(item)
        if are_names or is_file or not isinstance(item, str):
            paths.append(os.fsdecode(item))
            entries += _read(paths[-1])
        else:
            entries.append(item)
    return StopLists(entries, paths, builtin)
