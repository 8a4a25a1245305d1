"""The cells of an xlsx workbook as text, a row at a time.

The usual readers hold a sheet as a full rectangle, with a copy of a shared string in each cell
that uses it, so that a few kilobytes can take gigabytes. Here only the shared strings are held.
"""

import re
from array import array
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import cache

from wordtally.inputs.formats.limits import Damaged
from wordtally.inputs.formats.packages import Attributes, Handler, Package, attribute

Cells = dict[int, str]  # those of a row that are not empty, by column
MOST_COLUMNS = 16384
LONGEST_CELL = 4 << 20  # characters; Excel allows 32,767

CODE = re.compile(r"_x([0-9A-Fa-f]{4})_")
DATE_FORMATS = {*range(14, 23), *range(27, 37), 45, 47, *range(50, 59), *range(71, 82)}
DURATION_FORMAT = 46
LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general', re.I)
DAY = 86400


def _unescaped(text: str) -> str:
    """Decode the characters that XML cannot hold, such as _x000D_."""
    if "_x" not in text:
        return text
    text = CODE.sub(lambda code: chr(int(code[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _number(value: str) -> str:
    """Spell a number to the 15 digits that a spreadsheet shows."""
    return value if value.isdigit() else f"{float(value):.15g}"


def _duration(value: str) -> str:
    minutes, seconds = divmod(round(abs(float(value)) * DAY), 60)
    return f"{'-' * (float(value) < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"


def _date(value: str, from_1904: bool) -> str:
    """Spell a count of days in ISO's way. The usual calendar takes 1900 for a leap year."""
    days = float(value)
    if not 1 <= days < 2_950_000:
        return _duration(value) if 0 <= days < 1 else _number(value)
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 + (days < 60))
    return str(start + timedelta(seconds=round(days * DAY))).removesuffix(" 00:00:00")


@cache
def _column(letters: str) -> int:
    column = 0
    for letter in letters.upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    if not 0 < column <= MOST_COLUMNS:
        raise Damaged(f"a cell is in the column {letters[:20]!r}, which no sheet has")
    return column - 1


class _Strings(Handler):
    """Gathers the text of a string's runs, without the phonetic readings of Japanese."""

    def __init__(self) -> None:
        self.value, self.in_text, self.in_reading = "", False, False

    def start(self, tag: str, attributes: Attributes) -> None:
        self.in_reading |= tag == "rPh"
        self.in_text = tag == "t" and not self.in_reading

    def end(self, tag: str) -> None:
        self.in_text = False
        self.in_reading &= tag != "rPh"

    def text(self, text: str) -> None:
        if self.in_text:
            self.value += text
            if len(self.value) > LONGEST_CELL:
                raise Damaged(f"a cell has more than {LONGEST_CELL:,} characters")


class _SharedStrings(_Strings):
    """String i is data[ends[i] : ends[i + 1]], in UTF-8."""

    def __init__(self) -> None:
        super().__init__()
        self.data, self.ends = bytearray(), array("q", [0])

    def end(self, tag: str) -> None:
        if tag == "si":
            self.data += _unescaped(self.value).encode()
            self.ends.append(len(self.data))
            self.value = ""
        else:
            super().end(tag)

    def __getitem__(self, index: int) -> str:
        if not 0 <= index < len(self.ends) - 1:
            raise Damaged("a cell refers to a string that it does not have")
        return self.data[self.ends[index] : self.ends[index + 1]].decode()


class _Sheet(_Strings):
    """Gathers rows of cells as they are stored: the type, the style and the value."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[dict[int, tuple[Attributes, str]]] = []
        self.row: dict[int, tuple[Attributes, str]] = {}
        self.cell: Attributes = {}
        self.column, self.row_size = -1, 0

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "c":
            self.cell, self.value, place = attributes, "", attributes.get("r")
            self.column = _column(place.rstrip("0123456789")) if place else self.column + 1
        elif tag == "v":
            self.in_text = True
        else:
            super().start(tag, attributes)

    def end(self, tag: str) -> None:
        self.in_text = False
        if tag == "c":
            if self.value:
                self.row[self.column] = self.cell, self.value
                self.row_size += len(self.value) + 100
        elif tag == "row":
            self.rows.append(self.row)
            self.row, self.column, self.row_size = {}, -1, 0
        elif tag == "rPh":
            self.in_reading = False


class Workbook:
    def __init__(self, package: Package) -> None:
        self.package, main = package, package.main_part("sheet", "excel")
        found, parts = package.find(main, "sheet", "workbookPr"), package.related(main)
        sheets = [(a["name"], *parts[attribute(a, "id")]) for tag, a in found if tag == "sheet"]
        self.sheets = {name: part for name, kind, part in sheets if kind == "worksheet"}
        self.from_1904 = any(a.get("date1904") in ("1", "true") for _, a in found)
        by_kind = dict(parts.values())
        self.spellings = self._spellings(by_kind["styles"]) if "styles" in by_kind else {}
        self.strings, self.held = _SharedStrings(), 0
        if "sharedStrings" in by_kind:
            for _ in package.parse(by_kind["sharedStrings"], self.strings):
                self.held = 3 * (len(self.strings.data) + 8 * len(self.strings.ends)) // 2
                package.limits.hold(self.held)

    def _spellings(self, styles: str) -> dict[str, Callable[[str], str]]:
        """Return how to spell a number in each style that makes it a date or a time."""
        found = self.package.find(styles, "numFmt", "cellXfs", "xf", "dxfs")
        tags = [tag for tag, _ in found]
        first = tags.index("cellXfs") if "cellXfs" in tags else len(tags)
        codes = {a["numFmtId"]: a["formatCode"] for tag, a in found[:first] if tag == "numFmt"}
        spellings: dict[str, Callable[[str], str]] = {}
        for style, attributes in enumerate(a for tag, a in found[first:] if tag == "xf"):
            number = attributes.get("numFmtId", "0")
            code = LITERAL.sub("", codes.get(number, "")).lower()
            if "[" in code if number in codes else int(number) == DURATION_FORMAT:
                spellings[str(style)] = _duration
            elif set(code) & set("dmyhs") if number in codes else int(number) in DATE_FORMATS:
                spellings[str(style)] = lambda value: _date(value, self.from_1904)
        return spellings

    def _text(self, cell: Attributes, value: str) -> str:
        kind = cell.get("t", "n")
        if kind == "s":
            return self.strings[int(value)]
        if kind == "n":
            return self.spellings.get(cell.get("s", "0"), _number)(value)
        if kind == "b":
            return "FALSE" if value in ("0", "false") else "TRUE"
        if kind == "d":
            return value.replace("T", " ").removesuffix("Z").removesuffix(" 00:00:00")
        return "" if kind == "e" else _unescaped(value)

    def rows(self, name: str) -> Iterator[Cells]:
        """Yield the rows of a sheet that are not empty. A formula gives its saved value."""
        sheet, limits = _Sheet(), self.package.limits
        for _ in self.package.parse(self.sheets[name], sheet):
            limits.hold(self.held + 8 * sheet.row_size)
            for row in sheet.rows:
                cells, size = {}, self.held
                for column, stored in row.items():
                    if text := self._text(*stored):
                        cells[column], size = text, size + 8 * len(text)
                        if size > limits.room:
                            limits.hold(size)
                if cells:
                    yield cells
            sheet.rows.clear()
