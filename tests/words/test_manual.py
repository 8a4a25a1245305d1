"""What docs/words.md says is so."""

import re
import zipfile

from documents import docx, paragraph, pdf
from helpers import ROOT, run_page, write

from wordtally.languages.catalogue import LANGUAGES
from wordtally.languages.function_words import FUNCTION_WORDS


def words_in(workbook):
    """The text cells below the header."""
    with zipfile.ZipFile(workbook) as parts:
        text = "".join(parts.read(name).decode() for name in parts.namelist())
    return re.findall(r"<t(?: [^>]*)?>([^<]*)</t>", text.split("</row>", 1)[1])


def test_the_linguists_recipe():
    page = b"BT /F 12 Tf 50 700 Td (%s) Tj ET"
    write("interviews/a.docx", docx(paragraph("The mice were in 2 har\xadbours. " * 9)))
    write("interviews/b.pdf", pdf(page % b"A mouse and the town."))
    write("reference/a.docx", docx(paragraph("The towns and the town. " * 9)))
    write("reference/b.pdf", pdf(page % b"Towns of 1984."))
    run_page("docs/words.md")
    assert words_in("lemmas.xlsx") == ["mouse", "harbour", "town"]
    assert [word for word in words_in("keywords.xlsx") if word != "town"] == ["mouse", "harbour"]


def test_the_table_of_languages():
    lines = (ROOT / "docs/words.md").read_text("utf-8").splitlines()
    rows = [line.split("|")[1:-1] for line in lines if re.match(r"\| `\w{2,3}` \|", line)]
    assert [(r[0].strip(" `"), r[1].strip(), *("yes" in cell for cell in r[3:])) for r in rows] == [
        (code, one.name, bool(one.stemmer), bool(one.forms), code in FUNCTION_WORDS)
        for code, one in LANGUAGES.items()
    ]
