"""Reading a list of counts: a word, a tab and a whole number on each line.

A list may have a header, which says which columns those are, and titles above that.
"""

import re
from collections.abc import Collection, Iterator
from typing import Any
from unicodedata import normalize

from wordtally._native.core.tuples import NamedTuple
from wordtally.display import shortened
from wordtally.errors import InputError
from wordtally.options.words import as_counted

COUNT = re.compile(r' *"?([0-9]{1,18})(?:\.00?)?"? *')  # but 1.000 may be a thousand
QUOTED = re.compile(r'"((?:[^"]|"")*)"')
COUNT_NAMES = ("count", "frequency", "freq", "counts", "occurrences", "hits", "total", "n")
WORD_NAMES = ("word", "type", "term", "token", "form", "lemma", "ngram", "phrase")
ESCAPES = {"\\\\": "\\", "\\t": "\t", "\\n": "\n", "\\r": "\r"}
SAMPLED_LINES = 20


def _plain(line: str) -> str:
    """Return what is the same in a line before and after the engine has normalized it."""
    return normalize("NFKC", line.replace("\ufeff", ""))


class ListParser(NamedTuple):
    """Turns a line of a list into its word and count. It is a mapper, as for map_reduce."""

    name: str
    settings: dict[str, Any]
    has_blanks: bool  # words may hold blanks, which are escaped as in wordtally's own tsv
    heading: Collection[str] = ()  # the lines above the first word
    is_quoted: bool = False
    columns: tuple[int, int, int] = (0, 1, 2)  # that of words, that of counts, and how many

    def _entry(self, line: str) -> tuple[str, int] | None:
        of_words, of_counts, width = self.columns
        cells = line.rstrip().split("\t")
        if not max(of_words, of_counts) < len(cells) <= width:
            return None
        word = cells[of_words] if self.has_blanks else cells[of_words].strip()
        count = COUNT.fullmatch(cells[of_counts])
        return (word, int(count[1])) if count and (word or self.has_blanks) else None

    def __call__(self, line: str) -> Iterator[tuple[str, int]]:
        if not (entry := self._entry(line)):
            if line.strip() and _plain(line) not in self.heading:
                raise InputError(
                    f"{self.name}: the line '{shortened(line, 60)}' is not a word, a tab and a"
                    " whole number"
                )
            return
        word, count = entry
        if self.is_quoted and (quoted := QUOTED.fullmatch(word)):
            word = quoted[1].replace('""', '"')
        elif self.has_blanks and "\\" in word:
            word = re.sub(r"\\[\\tnr]", lambda escape: ESCAPES[escape[0]], word)
        yield word if word.isascii() else as_counted(word, self.settings), count


def _columns(names: list[str]) -> tuple[int, int, int] | None:
    """Return the columns of a list that has this header, if it is one."""
    counts = [names.index(name) for name in COUNT_NAMES if name in names]
    words = [names.index(name) for name in WORD_NAMES if name in names]
    if counts and len(names) == 2:
        return 1 - counts[0], counts[0], 2
    return (words[0], counts[0], len(names)) if counts and words else None


def parser_for(plain: ListParser, start: str, fields: Collection[str]) -> ListParser | None:
    """Fit the parser to a .tsv file that starts so, or return None if it is a table of documents.

    It is one if its header names one of the `fields`, or if nothing in it looks like a list.
    """
    lines = [_plain(line) for line in re.split("[\r\n]", start) if line.strip()][:SAMPLED_LINES]
    entries = [entry for line in lines if (entry := plain._entry(line))]
    for index, line in enumerate(lines):
        if plain._entry(line):
            if any("\t" in above for above in lines[:index]):  # a word may have lost its count
                return plain
            is_quoted = len(entries) > 1 and all(QUOTED.fullmatch(word) for word, _ in entries)
            return plain._replace(heading=frozenset(lines[:index]), is_quoted=is_quoted)
        names = [cell.strip('" ').lower() for cell in line.rstrip().split("\t")]
        if {*names} & {field.lower() for field in fields}:
            return None
        if columns := _columns(names):
            # Programs that write a header also quote words. wordtally's own tsv does neither.
            heading = frozenset(lines[: index + 1])
            return plain._replace(heading=heading, is_quoted=True, columns=columns)
        if len(names) > 1 and entries:
            raise InputError(
                f"{plain.name}: the line '{shortened(line, 60)}' is neither a word and a whole"
                " number, nor a header such as word and count; for documents, choose their column"
                " with --field"
            )
    return None
