"""Word documents: the paragraphs of the body, its tables and text boxes, and then the notes."""

from collections.abc import Iterator
from typing import BinaryIO

from wordtally.inputs.formats.library import DocumentFormat
from wordtally.inputs.formats.limits import Damaged, Limits
from wordtally.inputs.formats.packages import Attributes, Handler, Package, attribute

NOTES = ("footnotes", "endnotes")
CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Tracked deletions, earlier formatting, the readings above ruby text, and tab stops.
UNSEEN = {"del", "moveFrom", "rPrChange", "pPrChange", "rt", "tabs"}
PIECE_BYTES = 64  # in memory, besides its characters


class _Paragraph:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.in_properties = False
        self.run_is_hidden = False
        self.ending = "\n"  # nothing, if its mark was deleted and so the next one joins it


class _Story(Handler):
    """Gathers the lines of one part. A text box puts paragraphs within a paragraph."""

    def __init__(self) -> None:
        self.lines: list[str] = []  # finished, for the caller to take
        self.open = [_Paragraph()]  # the innermost is last; the first stands for the part
        self.held = 0  # the memory that open paragraphs take
        self.skipping = 0  # the depth within an unseen element
        self.fields: list[bool] = []  # for each open field, whether its result has begun
        self.in_text = False
        self.choice_had_text = False  # content comes as a Choice, and again as a Fallback

    def start(self, tag: str, attributes: Attributes) -> None:
        paragraph = self.open[-1]
        if self.skipping or tag in UNSEEN or (tag == "Fallback" and self.choice_had_text):
            self.skipping += 1
            if self.skipping == 1 and paragraph.in_properties and tag in ("del", "moveFrom"):
                paragraph.ending = ""
        elif tag == "t":
            self.in_text = True
        elif tag == "r":
            paragraph.run_is_hidden = False
        elif tag == "p":
            self.open.append(_Paragraph())
        elif tag == "pPr":
            paragraph.in_properties = True
        elif tag in CHARACTERS:
            self._add(CHARACTERS[tag])
        elif tag == "vanish":
            paragraph.run_is_hidden = attribute(attributes, "val") not in ("0", "false", "off")
        elif tag == "fldChar":
            self._mark_field(attribute(attributes, "fldCharType"))
        elif tag == "AlternateContent":
            self.choice_had_text = False
        elif tag == "altChunk":
            raise Damaged("it holds another file for Word to convert; open it in Word and save it")

    def _mark_field(self, mark: str) -> None:
        """Follow a field, which is: begin, its code, separate, its result, end."""
        if mark == "begin":
            self.fields.append(False)
        elif self.fields and mark == "separate":
            self.fields[-1] = True
        elif self.fields:
            self.fields.pop()

    def end(self, tag: str) -> None:
        if self.skipping:
            self.skipping -= 1
        elif tag == "t":
            self.in_text = False
        elif tag == "pPr":
            self.open[-1].in_properties = False
        elif tag == "p":
            paragraph = self.open.pop()
            self.lines += [*paragraph.pieces, paragraph.ending]
            if len(self.open) == 1:
                self.held = 0
        elif tag in ("tc", "txbxContent", "footnote", "endnote") and self.lines[-1:] == [""]:
            self.lines.append("\n")

    def text(self, text: str) -> None:
        if self.in_text:
            self._add(text)

    def _add(self, text: str) -> None:
        if not self.open[-1].run_is_hidden and all(self.fields):
            self.open[-1].pieces.append(text)
            self.held += 4 * len(text) + PIECE_BYTES
            self.choice_had_text = True


class Docx(DocumentFormat):
    title = "a Word document"

    def text(self, file: BinaryIO, limits: Limits) -> Iterator[str]:
        package = Package(file, limits)
        body = package.main_part("word")
        related = dict(package.related(body).values())
        for name in [body, *(related[kind] for kind in NOTES if kind in related)]:
            story = _Story()
            for _ in package.parse(name, story):
                limits.hold(2 * story.held, "a paragraph")
                yield "".join(story.lines)
                story.lines[:] = [""] * (story.lines[-1:] == [""])


FORMAT = Docx
