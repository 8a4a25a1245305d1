"""Reading a list of counts: a word, a tab and a whole number on each line."""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple
from unicodedata import normalize

from wordtally.display import shortened
from wordtally.errors import InputError
from wordtally.options.words import as_counted

ENTRY = re.compile(r'([^\t]*)\t *"?([0-9]{1,18})(?:\.0+)?"?\s*')
QUOTED = re.compile(r'"((?:[^"]|"")*)"')
COUNT_COLUMN = re.compile(r"(?i).*(count|freq|occur|total|hits|tokens|times).*|[nf#]")
ESCAPES = {"\\\\": "\\", "\\t": "\t", "\\n": "\n", "\\r": "\r"}
SAMPLED_LINES = 20


def _plain(line: str) -> str:
    """Return what is the same in a line before and after the engine has normalized it."""
    return normalize("NFKC", line.replace("\ufeff", ""))


class ListParser(NamedTuple):
    """Turns a line of a list into its word and count. It is a mapper, as for map_reduce."""

    name: str
    heading: Collection[str]  # the lines above the first word
    is_quoted: bool
    has_blanks: bool  # words may hold blanks, which are escaped as in wordtally's own tsv
    settings: dict[str, Any]

    def __call__(self, line: str) -> Iterator[tuple[str, int]]:
        if not (entry := ENTRY.fullmatch(line)):
            if line.strip() and _plain(line) not in self.heading:
                raise InputError(
                    f"{self.name}: the line '{shortened(line, 60)}' is not a word, a tab and a"
                    " whole number"
                )
            return
        word = entry[1] if self.has_blanks else entry[1].strip()
        if self.is_quoted and (quoted := QUOTED.fullmatch(word)):
            word = quoted[1].replace('""', '"')
        elif self.has_blanks and "\\" in word:
            word = re.sub(r"\\[\\tnr]", lambda escape: ESCAPES[escape[0]], word)
        yield word if word.isascii() else as_counted(word, self.settings), int(entry[2])


def parser_for(
    name: str, start: str, fields: Collection[str], has_blanks: bool, settings: dict[str, Any]
) -> ListParser | None:
    """Return the parser of a .tsv file that starts so, or None if it is a table of documents.

    It is a table if its header names one of the `fields`, or if no line is a word and a count.
    """
    lines = [line for line in re.split("[\r\n]", start) if line.strip()][:SAMPLED_LINES]
    entries = [ENTRY.fullmatch(line) for line in lines]
    first = next((index for index, entry in enumerate(entries) if entry), None)
    if first is None:
        return None
    heading = [_plain(line) for line in lines[:first]]
    rows = [[cell.strip('" ') for cell in line.rstrip().split("\t")] for line in heading]
    header = next((row for row in reversed(rows) if len(row) > 1), None)
    if header and not COUNT_COLUMN.fullmatch(header[-1]):
        if {cell.lower() for cell in header} & {field.lower() for field in fields}:
            return None
        raise InputError(
            f"{name}: its columns are {shortened(', '.join(header), 60)}; for a list of counts,"
            " name the second one count; for documents, choose their column with --field"
        )
    # Other programs quote words, and write a header. wordtally's own tsv does neither.
    words = [entry[1] for entry in entries if entry]
    is_quoted = bool(header) or (len(words) > 1 and all(map(QUOTED.fullmatch, words)))
    return ListParser(name, frozenset(heading), is_quoted, has_blanks, settings)
