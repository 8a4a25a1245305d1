"""Word documents: the paragraphs of the body, its tables and text boxes, and then the notes."""

from collections.abc import Iterator
from typing import BinaryIO

from wordtally.inputs.formats.library import DocumentFormat
from wordtally.inputs.formats.limits import Damaged, Limits
from wordtally.inputs.formats.packages import MOST_DEPTH, Attributes, Handler, Package, attribute

NOTES = ("footnotes", "endnotes")
CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Tracked deletions, earlier formatting, the readings above ruby text, and tab stops.
UNSEEN = {"del", "moveFrom", "rPrChange", "pPrChange", "rt", "tabs"}
STORY_ENDS = ("body", "tc", "txbxContent", "footnote", "endnote")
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
        self.line_is_open = False  # the last paragraph joins the next, if there is one
        self.open = [_Paragraph()]  # the innermost is last; the first stands for the part
        self.held = 0  # the memory that open paragraphs take
        self.skipping = 0  # the depth within an unseen element
        self.fields: list[bool] = []  # for each open field, whether its result has begun
        self.in_text = False
        self.added = 0  # how many pieces of text there have been
        self.alternatives: list[int] = []  # that number, as each open AlternateContent began

    def _is_unseen(self, tag: str) -> bool:
        """Return whether to pass over an element. A Fallback repeats the Choice before it."""
        return tag in UNSEEN or (tag == "Fallback" and self.alternatives[-1] < self.added)

    def start(self, tag: str, attributes: Attributes) -> None:
        paragraph = self.open[-1]
        if self.skipping or self._is_unseen(tag):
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
            self.alternatives.append(self.added)
        elif tag == "altChunk":
            raise Damaged("it holds another file for Word to convert; open it in Word and save it")

    def _mark_field(self, mark: str) -> None:
        """Follow a field, which is: begin, its code, separate, its result, end."""
        if mark == "begin":
            self.fields.append(False)
            if len(self.fields) > MOST_DEPTH:
                raise Damaged("its fields are nested too deeply")
        elif self.fields and mark == "separate":
            self.fields[-1] = True
        elif self.fields:
            self.fields.pop()

    def end(self, tag: str) -> None:
        if self.skipping:
            self.skipping -= 1
        elif tag == "t":
            self.in_text = False
        elif tag == "AlternateContent":
            self.alternatives.pop()
        elif tag == "pPr":
            self.open[-1].in_properties = False
        elif tag == "p":
            paragraph = self.open.pop()
            self.lines += [*paragraph.pieces, paragraph.ending]
            self.line_is_open = not paragraph.ending
            if len(self.open) == 1:
                self.held = 0
        elif tag in STORY_ENDS and self.line_is_open:
            self.lines.append("\n")
            self.line_is_open = False

    def text(self, text: str) -> None:
        if self.in_text:
            self._add(text)

    def _add(self, text: str) -> None:
        if not self.open[-1].run_is_hidden and all(self.fields):
            self.open[-1].pieces.append(text)
            self.held += 4 * len(text) + PIECE_BYTES
            self.added += 1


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
                story.lines.clear()
            if not all(story.fields):
                raise Damaged("the code of a field never ends")


FORMAT = Docx
