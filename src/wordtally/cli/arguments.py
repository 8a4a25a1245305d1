"""The options that commands share. Their values are checked in wordtally.options."""

import argparse
import os
import sys
from collections.abc import Collection
from typing import Any, NoReturn

from wordtally.errors import UsageError
from wordtally.options import CHOICES, flag

SHORT = {"output": "-o", "jobs": "-j", "quiet": "-q"}
# For each option: the name of its value, or None for a switch; and its help.
GROUPS: dict[str, dict[str, tuple[str | None, str]]] = {
    "input": {
        "files_from": ("FILE", "read more inputs from FILE, one on each line"),
        "include": ("GLOB", "within folders, read only these files; repeatable"),
        "exclude": ("GLOB", "within folders, leave these out; repeatable"),
        "input_format": ("", "default: by extension"),
        "field": ("NAME", "the field of each record to count, such as a.b or a[].b (text)"),
        "id_field": ("NAME", "the field that names each record (path:number)"),
        "delimiter": ("CHAR", "a table's separator (comma, semicolon or tab)"),
        "literal_quotes": (None, "quotes in a table are ordinary characters"),
        "documents": ("", "what one document is in plain text (files)"),
        "encoding": ("NAME", "the input's encoding (UTF-8)"),
        "errors": ("", "what to do with invalid bytes and malformed records (strict)"),
    },
    "tokens": {
        "tokenizer": ("NAME", "whitespace (the default), words, line, or MODULE:FUNCTION"),
        "pattern": ("REGEX", "count the matches of a Python pattern, or its group 1"),
        "lower": (None, "put tokens in lower case"),
        "stop_words": ("FILE", "drop the words in FILE"),
        "ngram": ("N[-M]", "count runs of N tokens, or of N to M"),
    },
    "measures": {
        "doc_freq": (None, "add how many documents hold each word"),
        "per_document": (None, "count each document apart"),
        "tfidf": (None, "count each document apart, with TF-IDF weights"),
        "weighting": ("", "the TF-IDF formula (sklearn)"),
        "per_million": (None, "add each count per million tokens"),
    },
    "output": {
        "output": ("FILE", "write here; the extension picks the format and the compression"),
        "format": ("", "default: by extension, or tsv"),
        "sort": ("", "the order of the rows (count)"),
        "top": ("N", "keep only the N most frequent"),
        "min_count": ("N", "keep only words seen N times or more"),
        "plot": ("FILE", "draw the top words and the rank-frequency curve, as PNG or SVG"),
        "stats": ("FILE", "write the job's figures as JSON"),
        "quiet": (None, "no progress and no summary"),
    },
    "resources": {
        "jobs": ("N", "worker processes (one for each core)"),
        "memory": ("SIZE", "for all processes together, such as 256M (half of what is free)"),
        "scratch": ("DIR", "where runs spill (a temporary folder on disk)"),
        "split_size": ("SIZE", "how much a mapper takes at a time"),
        "resume": (None, "keep finished work, and pick it up when this command runs again"),
        "scheduler": ("ADDRESS", "run on this Dask cluster"),
        "shard": ("I/N", "count share I, from 0, of N"),
    },
}


class Parser(argparse.ArgumentParser):
    def __init__(self, name: str, purpose: str) -> None:
        super().__init__(
            name,
            description=f"{purpose[0].upper()}{purpose[1:]}.",
            allow_abbrev=False,
            formatter_class=lambda prog: argparse.HelpFormatter(prog, 2, 30, 100),
        )

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")

    def add_options(self, names: Collection[str]) -> None:
        for title, options in GROUPS.items():
            group = self.add_argument_group(title)
            for name in (name for name in options if name in names):
                value, text = options[name]
                flags = [SHORT[name], flag(name)] if name in SHORT else [flag(name)]
                if value is None:
                    group.add_argument(*flags, action="store_const", const=True, help=text)
                else:
                    action = "append" if value == "GLOB" else "store"
                    value = value or "|".join(CHOICES[name])
                    group.add_argument(*flags, action=action, metavar=value, help=text)

    def parse(self, arguments: list[str]) -> dict[str, Any]:
        # What follows -- is never an option. Marking it keeps argparse from reading it as one.
        cut = arguments.index("--") if "--" in arguments else len(arguments)
        marked = [*arguments[:cut], *("\0" + word for word in arguments[cut + 1 :])]
        given = {
            name: _unmarked(value)
            for name, value in vars(self.parse_intermixed_args(marked)).items()
        }
        if "quiet" in given:
            given["progress"] = not given["quiet"] and bool(sys.stderr) and os.isatty(2)
        return given


def _unmarked(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_unmarked, value))
    return value.removeprefix("\0") if isinstance(value, str) else value
