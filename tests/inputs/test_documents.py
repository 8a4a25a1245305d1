"""HTML, EPUB, docx, PDF and subtitles give the text that a reader sees."""

import random
from collections import Counter
from html import escape

import pytest
from documents import cues, docx, drawn, epub, paragraph, pdf, run_of, zipped
from helpers import assert_refused, output, rounds, run, write

import wordtally as wt


def words(name, content, **options):
    return dict(wt.count(write(name, content), **options).items())


def seen(text):
    return dict(Counter(text.split()))


def refusal(name, content, **options):
    with pytest.raises(wt.InputError, match=name) as caught:
        wt.count(write(name, content), **options)
    return str(caught.value)


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<p>low<p>tide</p>now<br>here<div>a</div><div>b</div>", "low tide now here a b"),
        ("<b>h</b>ar<wbr><my-tag>bo</my-tag><!-- x -->ur", "harbour"),
        ("caf&eacute; a&amp;b &#x41;&nbsp;&lt;p&gt;", "café a&b A <p>"),
        ("<title>t</title><style>p{}</style>a<script>if (a<b) x</script>b", "ab"),
        ("<template>x</template><noscript>x</noscript><iframe>x</iframe>a", "a"),
        ("<p hidden>x<b hidden>x</b><p style='color:red; DISPLAY: none'>x<p style>a", "a"),
        ("<dialog>x</dialog><dialog open>a</dialog><p hidden=until-found>b", "a b"),
        ("<body style='display:none'>a", "a"),
        ("<table><tr><td>a<td>b<tr><th>c</table><ul><li>d<li>e</ul>", "a b c d e"),
        ("<select><option>a<option>b</select><button>c</button><button>d</button>", "a b c d"),
        ("<svg><title>x</title><text>a</text><text>b</text></svg><img alt=x>", "a b"),
        ("<ruby>漢<rp>(<rt>かん<rp>)</rp>字<rt>じ</ruby>", "漢字"),
        ("<?xml version='1.0'?><title/><script src='a'/>a<br/>b<i hidden=''/>c", "a bc"),
        ("<?xml version='1.0'?><p><![CDATA[a<b &amp;]]></p>", "a<b &amp;"),
        ("<frameset><frame src=a></frameset>", ""),
        ("", ""),
    ],
)
def test_a_page(page, text):
    assert words("a.html", page) == seen(text)


def test_a_block_is_a_line():
    page = "<p>\n low \n <b> tide</b> <p>calm<br>sea<pre>a  b\nc</pre>"
    assert set(words("a.html", page, tokenizer="line")) == {"low tide", "calm", "sea", "a  b", "c"}


def random_markup(rng, depth):
    """Return markup, and the text that it shows."""
    if not depth or rng.random() < 0.3:
        text = rng.choice(["a", "é", "b c", " ", "\n", "<&>", "😀"])
        return escape(text), text
    parts = [random_markup(rng, depth - 1) for _ in range(rng.randrange(4))]
    markup, text = ("".join(part[side] for part in parts) for side in (0, 1))
    shown = {"span": text, "x-y": text, "div": f" {text} ", "div hidden": "", "template": ""}
    tag = rng.choice(list(shown))
    return f"<{tag}>{markup}</{tag.split()[0]}>", shown[tag]


def test_random_pages():
    for seed in rounds(5):
        rng = random.Random(seed)
        markup, text = map("".join, zip(*(random_markup(rng, 5) for _ in range(100)), strict=True))
        assert words("a.html", markup) == seen(text)


@pytest.mark.parametrize(
    ("head", "codec", "text"),
    [
        ("<meta charset=windows-1251>", "cp1251", "прилив"),
        ('<meta content="text/html; charset=ISO-8859-1" http-equiv=content-type>', "cp1252", "œ’é"),
        ("<?xml version='1.0' encoding='Shift_JIS'?>", "cp932", "潮①"),
        ("<!-- <meta charset=koi8-r> --><meta charset='utf-8'>", "utf-8", "é"),
        ("<meta charset=utf-16>", "utf-8", "é"),
        ("<meta charset=hex>", "utf-8", "é"),
        ("<meta charset=latin1>", "utf-8-sig", "é"),
        ("<meta charset=utf-8>", "utf-16", "é"),
    ],
)
def test_a_declared_encoding(head, codec, text):
    assert words("a.html", (head + text).encode(codec)) == seen(text)


def test_an_undeclared_encoding():
    assert "--encoding" in refusal("a.html", b"<p>caf\xe9")
    assert words("a.html", b"<p>caf\xe9", encoding="latin-1") == seen("café")
    done = run("count", "a.html", "--errors", "replace")
    assert done.stdout == "caf\ufffd\t1\n"
    assert "replaced" in done.stderr


def test_pages_past_the_limits():
    assert "50,000" in refusal("a.html", "<div>" * 60_000)
    reopened = "".join(f"<p><font color={number}>a" for number in range(9000))
    with pytest.raises(wt.ResourceError, match="--memory"):
        wt.count(write("a.html", reopened), memory="1G")


def test_a_book_is_its_spine():
    pages = {"a%20b.xhtml": "<title/>two", "c.xhtml": "<title>x</title>one", "unused.xhtml": "x"}
    assert words("a.epub", epub(pages, [1, 0, 1]), ngram=2) == {"one two": 1}


def test_books_that_cannot_be_read():
    def locked(name):
        listed = f'<encryption><CipherReference URI="{name}"/></encryption>'
        return epub({"a.xhtml": "tide"}, others={"META-INF/encryption.xml": listed})

    assert words("a.epub", locked("b/font.otf")) == seen("tide")
    assert "encrypted" in refusal("a.epub", locked("b/a.xhtml"))
    assert "'p1'" in refusal("a.epub", epub({"a.xhtml": "tide"}, [0, 1]))
    assert "container.xml" in refusal("a.epub", zipped({"a.txt": "tide"}))


def field(code, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{mark}"/></w:r>' for mark in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>PAGE</w:instrText></w:r>{code}{separate}{result}{end}"


def alternatives(choice, fallback):
    both = f"<mc:Choice>{choice}</mc:Choice><mc:Fallback>{fallback}</mc:Fallback>"
    return f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>"


BOX = f"<w:txbxContent>{paragraph('box')}</w:txbxContent>"


@pytest.mark.parametrize(
    ("middle", "text"),
    [
        ("<w:proofErr/><w:bookmarkStart/>\n ", "harbour"),
        (
            f"<w:del><w:r><w:delText>x</w:delText><w:br/></w:r></w:del><w:ins>{run_of('-')}</w:ins>",
            "har-bour",
        ),
        (f"<w:moveFrom>{run_of('x')}</w:moveFrom><w:moveTo>{run_of('-')}</w:moveTo>", "har-bour"),
        (field(field("", run_of("x")), run_of("7")), "har7bour"),
        (alternatives(BOX, BOX), "harbour box"),
        (alternatives(BOX + alternatives("", ""), BOX), "harbour box"),
        (alternatives("<w:symEx/>", "<w:t>😀</w:t>"), "har😀bour"),
        ("<w:r><w:rPr><w:vanish/></w:rPr><w:t>x</w:t></w:r>", "harbour"),
        ('<w:r><w:rPr><w:vanish w:val="0"/></w:rPr><w:t>-</w:t></w:r>', "har-bour"),
        ("<w:r><w:tab/><w:t>a</w:t><w:br/></w:r>", "har a bour"),
        ("<w:r><w:softHyphen/><w:noBreakHyphen/></w:r>", "har-bour"),
        ("<w:pPr><w:rPr><w:del/></w:rPr><w:tabs><w:tab/></w:tabs></w:pPr></w:p><w:p>", "harbour"),
    ],
)
def test_what_comes_between_two_runs(middle, text):
    assert words("a.docx", docx(f"<w:p>{run_of('har')}{middle}{run_of('bour')}</w:p>")) == seen(
        text
    )


def test_notes_are_counted_and_margins_are_not():
    parts = {kind: paragraph(kind) for kind in ("footnotes", "endnotes", "header", "comments")}
    assert words("a.docx", docx(paragraph("body"), **parts)) == seen("body footnotes endnotes")


def test_a_document_from_python_docx():
    document = pytest.importorskip("docx").Document()
    document.add_heading("Tides")
    document.add_paragraph("lo").add_run("w\twater").bold = True
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "merged"
    table.cell(1, 0).text, table.cell(1, 1).text = "left", "right"
    document.save("a.docx")
    assert dict(wt.count("a.docx").items()) == seen("Tides low water merged left right")


def test_word_documents_that_cannot_be_read():
    assert "encrypted" in refusal("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))
    assert "word/main.xml" in refusal("a.docx", docx("<w:p>"))
    assert "entities" in refusal("a.docx", docx("", '<!DOCTYPE a [<!ENTITY b "c">]>'))
    assert "too deep" in refusal("a.docx", docx("<w:p>" * 50_000))
    begun = '<w:p><w:r><w:fldChar w:fldCharType="begin"/></w:r></w:p>'
    assert "never ends" in refusal("a.docx", docx(begun + paragraph("tide")))
    assert "another file" in refusal("a.docx", docx("<w:altChunk/>"))
    wt.count_texts(["tide"]).save("workbook.docx", format="xlsx")
    with pytest.raises(wt.InputError, match="another kind"):
        wt.count("workbook.docx")


def test_a_pdf_joins_hyphenated_words_and_parts_pages():
    content = pdf(drawn("the har-", "bour is well-known", "low"), b"", drawn("tide"))
    assert words("a.pdf", content) == seen("the harbour is well-known low tide")


def test_a_long_pdf():
    pages = [f"page{number}" for number in range(600)]
    assert words("a.pdf", pdf(*map(drawn, pages))) == seen(" ".join(pages))


def test_a_pdf_with_no_text_is_left_out():
    write("in/scan.pdf", pdf(b"0 0 9 9 re f"))
    write("in/a.pdf", pdf(drawn("tide")))
    with pytest.warns(wt.LeftOutWarning, match="scan.pdf"):
        tally = wt.count("in")
    assert (dict(tally.items()), tally.stats["documents"]) == ({"tide": 1}, 1)


def test_an_encrypted_pdf_that_needs_no_password():
    assert words("a.pdf", pdf(drawn("low"), drawn("tide"), password=b"")) == seen("low tide")


def test_pdfs_that_cannot_be_read():
    assert "encrypted" in refusal("a.pdf", pdf(drawn("tide"), password=b"x"))
    content = bytearray(pdf(drawn("low tide")))
    content[content.index(b"endstream") - 12] ^= 4
    assert "damaged" in refusal("a.pdf", content)
    content = pdf(drawn("low"), drawn("tide")).replace(b">>\nstream", bytes(9), 1)
    assert "lost its beginning" in refusal("a.pdf", content)
    assert "another type" in refusal("a.pdf", "<html>Not found</html>")


TIMES = "00:00:01,000 --> 00:00:02,000"


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (
            cues(["<i>low</i> {\\an8}ti<font color='red'>de</font>", "42", "a\n7"]),
            "low tide 42 a 7",
        ),
        (cues(["1 < 2 > 0 <Bob> R&D &amp; a --> b"]), "1 < 2 > 0 <Bob> R&D & a --> b"),
        (cues(["one\n\ntwo", "", "NOTE this\\Nwell"]), "one two NOTE this well"),
        (f"1\n{TIMES} X1:0\nlow\n2\n{TIMES}\n1984", "low 1984"),
        (f"\n\n{TIMES}\nlow", "low"),
        ("", ""),
        (
            "WEBVTT title\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nREGION\nid:a\n\n"
            "NOTE two\nlines\n\nan id\n00:01.000 --> 00:02.000 align:start\n \n"
            "<v Bob>lo<00:01.500><c.x>w</c> &lt;b&gt;\nNOTE well\n\nNOTE\nx\n\n"
            "00:03.000 --> 00:04.000\n<ruby>潮<rt>しお</rt></ruby>\n7",
            "low <b> NOTE well 潮 7",
        ),
    ],
)
@pytest.mark.parametrize(
    ("end", "codec"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "utf-16")]
)
def test_subtitles(content, text, end, codec):
    options = {"encoding": codec} if codec == "utf-16" else {}
    assert words("a.srt", content.replace("\n", end).encode(codec), **options) == seen(text)


def test_subtitles_that_cannot_be_read():
    assert "line 6" in refusal("a.srt", cues(["low"]) + "2\n00:00:03,000 --> 00:")
    assert "first cue" in refusal("a.srt", "just some text")
    assert "--encoding" in refusal("a.srt", cues(["café"]).encode("latin-1"))


def test_markup_can_still_be_counted_as_text():
    write("a.html", "<p>tide")
    assert output("count", "a.html", "--input-format", "text") == "<p>tide\t1\n"
    assert output("count", "--input-format", "html", stdin=b"<p>tide") == "tide\t1\n"
    assert_refused(run("count", write("b.html", pdf(drawn("tide")))), 1, "b.html", "PDF")
