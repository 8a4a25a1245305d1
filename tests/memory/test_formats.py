"""Documents, crawls, workbooks and Arrow data keep to the budget, or are refused within it."""

import gzip
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from documents import BUILDERS, docx, drawn, entry, epub, pdf, response, run_of, text_row, xlsx
from helpers import assert_within, plain_text, write

pytestmark = pytest.mark.memory

LONG = ("tide" * 24 + "    ") * 1150


def count(megabytes, *arguments, **options):
    assert_within(megabytes, "count", *arguments, "-o", "out", **options)


@pytest.mark.parametrize("extension", BUILDERS)
def test_ordinary_files(extension):
    content = BUILDERS[extension](plain_text(0, 30_000, 10**9).splitlines())
    for number in range(4):
        write(f"in/{number}.{extension}", content)
    count(128, "in", "--ngram", 2)


@pytest.mark.parametrize("extension", ["docx", "srt", "wet", "xlsx"])
def test_what_streams_may_be_larger_than_the_budget(extension):
    count(128, write(f"a.{extension}", BUILDERS[extension]([LONG[:9000]] * 15_000)))


@pytest.mark.parametrize("piece", ["<p>a", "<p a b c d e f>", "😀 low tide ", "&amp;"])
@pytest.mark.parametrize("size", [250_000, 3_500_000, 30_000_000])
def test_pages(piece, size):
    fits = size <= (3_500_000 if "<" not in piece else 250_000)
    name = write("a.html", piece * (size // len(piece.encode())))
    count(128, name, "--pattern", "[a-z]+", refused=None if fits else "--memory")


EXPANDING = {
    "page.epub": lambda: epub({"a.xhtml": "a " * (100 << 20)}),
    "paragraph.docx": lambda: docx(f"<w:p>{run_of('a ' * (100 << 20))}</w:p>"),
    "strings.xlsx": lambda: xlsx("", f"<si><t>{LONG}</t></si>" * 1500),
    "blanks.pdf": lambda: pdf(b" " * (200 << 20)),
    "encrypted.pdf": lambda: pdf(b" " * (200 << 20), password=b""),
    "letters.pdf": lambda: pdf(drawn(*"a" * 150_000)),
    "body.warc": lambda: response(gzip.compress(b"a " * (100 << 20), 1), "Content-Encoding: gzip"),
    "entry.wet.gz": lambda: gzip.compress(
        entry("conversion", b"a " * (100 << 20), "text/plain"), 1
    ),
    "page.html.gz": lambda: gzip.compress(b"a " * (100 << 20), 1),
}


@pytest.mark.parametrize("name", EXPANDING)
def test_a_small_file_that_expands(name):
    count(128, write(name, EXPANDING[name]()), refused="--memory")


def test_a_tag_without_end():
    count(128, write("a.docx", docx("<!--" + " " * (200 << 20))), refused="too long")


def test_one_string_in_many_cells():
    rows = text_row("text") + '<row><c t="s"><v>0</v></c></row>' * 3000
    count(128, write("a.xlsx", xlsx(rows, f"<si><t>{LONG}</t></si>")))


def test_a_package_of_many_parts():
    with zipfile.ZipFile("a.docx", "w") as archive:
        for number in range(2000):
            archive.writestr(f"{number}" + "x" * 50_000, "")
    count(128, "a.docx", refused="--memory")


def repeated(values, indices):
    return pa.DictionaryArray.from_arrays(pa.array(indices, pa.int32()), values)


SAME = repeated([LONG], [0] * 8000)
REPEATING = {
    "the same": (SAME, "text"),
    "after short values": (repeated(["a", LONG], [0] * 50_000 + [1] * 4000), "text"),
    "in lists": (pa.ListArray.from_arrays(range(0, 4001, 4), SAME), "text[]"),
    "row by row": (SAME[:4000], "text[]"),
}


@pytest.mark.parametrize("name", ["a.parquet", "typed.parquet", "a.arrow"])
@pytest.mark.parametrize("case", REPEATING)
def test_one_value_many_times(case, name):
    column, field = REPEATING[case]
    table = pa.table({"text": column})
    if name == "a.arrow":
        with pa.ipc.new_stream(name, table.schema) as writer:
            writer.write_table(table)
    else:
        pq.write_table(table, name, store_schema=name == "typed.parquet")
    count(256, name, "--field", field)


def test_values_that_share_prefixes():
    table = pa.table({"text": [LONG] * 3000})
    pq.write_table(table, "a.parquet", use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY")
    count(256, "a.parquet")


def test_long_values_together_after_short_ones():
    table = pa.table({"text": ["a"] * 500_000 + [LONG] * 2000})
    pq.write_table(table, "a.parquet", use_dictionary=False, write_batch_size=16)
    count(256, "a.parquet")


def test_a_page_a_record_or_a_batch_that_cannot_fit():
    table = pa.table({"text": [LONG] * 3000})
    pq.write_table(table, "a.parquet", use_dictionary=False, data_page_size=1 << 30)
    pq.write_table(
        pa.table({"text": pa.ListArray.from_arrays([0, 8000], SAME)}),
        "b.parquet",
        store_schema=False,
    )
    options = pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_file("c.arrow", table.schema, options=options) as writer:
        writer.write_table(table)
    for name in ("a.parquet", "b.parquet", "c.arrow"):
        count(256, name, "--field", "text[]", refused="--memory")


def test_writing_a_workbook():
    count_to = ["count", write("a", " ".join(f"word{n}" for n in range(10**6))), "-o", "a.xlsx"]
    assert_within(128, *count_to)
