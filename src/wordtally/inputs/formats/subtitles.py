"""SubRip and WebVTT subtitles: the lines of each cue, without its number, its times or its tags."""

import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from html import unescape
from typing import BinaryIO, TextIO

from wordtally.inputs.formats.charsets import marked_codec
from wordtally.inputs.formats.library import DocumentFormat
from wordtally.inputs.formats.limits import Damaged, Limits

LONGEST_LINE = 1 << 20
TIME = r"-?\d+(?::\d+){1,2}(?:[.,:]\d+)?"
TIMES = re.compile(rf"\s*{TIME}\s*-+>\s*{TIME}")
BAD_TIMES = re.compile(r"\s*\d+:\d[\d:.,]*\s*-->")
CUT_CUE = re.compile(r"\d+\n(?:\d\d:[\d:., -]*)?|\d\d:[\d:., -]*\n")
LINE_BREAK = re.compile(r"<br\s*/?>|\\N", re.I)
# SubRip has no escapes, so only the tags that players know are taken for tags there.
SUBRIP_TAG = re.compile(
    r"</?(?:[bisu]|font|span|em|strong)(?:\s[^<>]*)?>|\{(?:\\[^{}]*|/?[biu])\}", re.I
)
WEBVTT_TAG = re.compile(r"<rt\b[^<>]*>[^<]*|<[/\w][^<>]*>|\{\\[^{}]*\}")
ENTITY = re.compile(r"&#?\w{1,32};")
NOT_A_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")


def _plain(line: str, tag: re.Pattern[str]) -> str:
    line = tag.sub("", LINE_BREAK.sub("\n", line))
    return ENTITY.sub(lambda entity: unescape(entity[0]), line) + "\n"


def _blocks(lines: Iterable[str]) -> Iterator[tuple[int, str, bool, str]]:
    """Yield each line that has text: its number, itself, whether it starts a block, and the next.

    In WebVTT a line of spaces does not end a block, and videos' captions are full of them.
    """
    last: tuple[int, str, bool] | None = None
    is_first = True
    for number, line in enumerate(lines, 1):
        line = line.strip("\ufeff\x1a\n")
        if not line.strip():
            is_first = is_first or not line or not (last and TIMES.match(last[1]))
            continue
        if last:
            yield *last, line
        last, is_first = (number, line, is_first), False
    if last:
        yield *last, ""


def cue_lines(lines: Iterable[str]) -> Iterator[str]:
    """Yield what is said. A cue is a label, which may be missing, its times, and its lines."""
    is_webvtt = has_begun = is_aside = False
    for number, line, is_first, following in _blocks(lines):
        is_webvtt = is_webvtt or (not has_begun and line.lstrip().startswith("WEBVTT"))
        if is_first:
            is_aside = is_webvtt and bool(NOT_A_CUE.match(line.lstrip()))
        is_label = is_first if is_webvtt else line.strip().isdigit()
        if TIMES.match(line):
            has_begun, is_aside = True, False
        elif is_aside or (is_label and TIMES.match(following)):
            continue
        elif BAD_TIMES.match(line) or (is_first and CUT_CUE.fullmatch(f"{line}\n{following}")):
            raise Damaged(f"the times of a cue are damaged or cut short, near line {number}")
        elif not has_begun:
            raise Damaged(f"line {number} has text before the times of the first cue")
        else:
            yield _plain(line, WEBVTT_TAG if is_webvtt else SUBRIP_TAG)


def _lines(text: TextIO, limits: Limits) -> Iterator[str]:
    try:
        for line in iter(partial(text.readline, LONGEST_LINE), ""):
            if len(line) == LONGEST_LINE:
                raise Damaged(f"a line is longer than the limit of {LONGEST_LINE:,} characters")
            if "\ufffd" in line and text.errors != "strict":
                limits.note_replaced()
            yield line
    except UnicodeDecodeError:
        raise limits.invalid(text.encoding) from None


class Subtitles(DocumentFormat):
    title = "subtitles"

    def text(self, file: BinaryIO, limits: Limits) -> Iterator[str]:
        codec = marked_codec(file.read(4)) or self.options.encoding
        file.seek(0)
        errors = "strict" if self.options.errors == "strict" else "replace"
        return cue_lines(_lines(io.TextIOWrapper(file, codec, errors), limits))


FORMAT = Subtitles
