import bz2
import gzip
import lzma
import os
import random
import re
import stat
import zlib
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pytest
from helpers import (
    WINDOWS,
    assert_refused,
    linux_only,
    output,
    plain_text,
    posix_only,
    random_text,
    run,
    write,
)

import wordtally as wt
from wordtally._native.core.columns import Numbers
from wordtally.compression import zstd_module
from wordtally.outputs.lines import separated

# These are the readers that docs/output.md gives.
NAMES = ["word", "count"]
READERS = {
    "tsv": [
        lambda f: pl.read_csv(
            f,
            separator="\t",
            quote_char=None,
            has_header=False,
            schema={"word": pl.String, "count": pl.Int64},
        ),
        lambda f: pd.read_csv(
            f, sep="\t", quoting=3, names=NAMES, dtype={"word": str}, keep_default_na=False
        ),
        lambda f: duckdb.sql(
            f"FROM read_csv('{f}', delim='\\t', quote='', escape='', header=false,"
            " columns={word: 'TEXT', count: 'BIGINT'})"
        ),
    ],
    "csv": [
        lambda f: pl.read_csv(f, schema_overrides={"word": pl.String}),
        lambda f: pd.read_csv(f, dtype={"word": str}, keep_default_na=False),
        lambda f: duckdb.sql(
            f"FROM read_csv('{f}', delim=',', quote='\"', escape='\"', header=true,"
            " types={word: 'TEXT'})"
        ),
    ],
    "jsonl": [
        pl.read_ndjson,
        lambda f: pd.read_json(f, lines=True, dtype={"word": str}, precise_float=True),
        lambda f: duckdb.sql(f"FROM read_json('{f}', columns={{word: 'TEXT', count: 'BIGINT'}})"),
    ],
    "parquet": [pl.read_parquet, pd.read_parquet, lambda f: duckdb.sql(f"FROM '{f}'")],
}


def from_csv(cell):
    return re.sub(r"^'('* *[-=+@\t\r\n])", r"\1", cell)


def rows_of(frame):
    if isinstance(frame, pd.DataFrame):
        return list(frame.itertuples(index=False, name=None))
    return frame.rows() if isinstance(frame, pl.DataFrame) else frame.fetchall()


@pytest.mark.parametrize("name", ["a.tsv", "a.csv", "a.jsonl", "a.parquet", "a.tsv.gz", "a.csv.gz"])
def test_output_reads_back_equal(name):
    text = (
        random_text(random.Random(0), 3000) + " NA null NaN 007 #x " + plain_text(0, 400_000, 10**9)
    )
    tally, format = wt.count_texts([text]), name.split(".")[1]
    tally.save(name)
    restore = from_csv if format == "csv" else str
    for reader in READERS[format]:
        assert [(restore(word), n) for word, n in rows_of(reader(name))] == list(tally.items())


def test_csv_keeps_words_apart_and_runs_none():
    found = output("count", "--format", "csv", "--sort", "word", stdin=b"@bob '@bob 'tis ' =1")
    assert found.split() == ["word,count", "',1", "''@bob,1", "'tis,1", "'=1,1", "'@bob,1"]


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_a_long_word_is_written_in_parts(format):
    tally = wt.count_texts(["a " + '\x01é"' * 300_000 + " b b"])
    tally.save(f"a.{format}")
    assert READERS[format][0](f"a.{format}").rows() == list(tally.items())


def test_sixteen_columns():
    batch = tuple(Numbers.of([n]) for n in range(16))
    line = separated(b" ", ["raw"] * 16).formatter()(batch)
    assert bytes(line).decode() == " ".join(map(str, range(16))) + "\n"


def test_a_workbook_holds_words_as_text():
    words = ["=1+1", "007", "1e5", "TRUE", "<a&b>", "]]>", " a\\b\t"]
    words += ["\x01", "_x0041_", "_x0041\x02"]
    words += ["😀" * 16383, "é" * 32767, *random_text(random.Random(0), 500).split()]
    tally = wt.count_texts(
        ["|".join(words)], tokenizer=lambda line: line.replace("\\b", "\rb").split("|")
    )
    assert {"=1+1", " a\rb\t"} < set(tally)
    tally.save("a.xlsx")
    sheet = pd.read_excel("a.xlsx", engine="calamine", dtype=object, keep_default_na=False)
    assert (list(sheet.columns), rows_of(sheet)) == (NAMES, list(tally.items()))


def test_pandas_reads_a_workbook():
    write("in/a", "007 =A1 007 x\uffff")
    write("in/b", "007")
    table = wt.count("in", tfidf=True)
    table.save("a.xlsx")
    expected = [(name, word.replace("\uffff", "_xFFFF_"), *rest) for name, word, *rest in table]
    assert rows_of(pd.read_excel("a.xlsx", engine="openpyxl", dtype={"word": str})) == expected


def test_a_workbook_has_the_same_bytes_each_time():
    write("in", plain_text(0, 200_000, 10**9))
    output("count", "in", "-o", "a.xlsx", "-j", 1)
    output("count", "in", "-o", "b.xlsx", "-j", 3, "--memory", "2M")
    assert Path("a.xlsx").read_bytes() == Path("b.xlsx").read_bytes()


def test_what_a_workbook_cannot_hold_is_refused():
    write("a.xlsx", "old")
    many = " ".join(map(str, range(1 << 20))).encode()
    assert_refused(run("count", "-o", "a.xlsx", stdin=many), 1, "1,048,575 rows", "--top")
    assert_refused(run("count", "-o", "a.xlsx", stdin="😀".encode() * 16384), 1, "32,767")
    assert_refused(run("count", "-o", "a.xlsx.gz"), 2, "compressed")
    assert Path("a.xlsx").read_bytes() == b"old"
    output("count", "-o", "a.xlsx", "--top", (1 << 20) - 1, stdin=many)


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet"])
def test_floats_and_blanks_read_back_equal(format):
    write("in/a, b.txt" if WINDOWS else 'in/a\t"\n.txt', "x,\ty\x01\nz\nz")
    write("in/b", "z")
    table = wt.count("in", tokenizer="line", tfidf=True, per_million=True)
    table.save(f"out.{format}")
    assert READERS[format][0](f"out.{format}").rows() == list(table) == pl.DataFrame(table).rows()


@pytest.mark.parametrize(
    ("extension", "module"),
    [("gz", gzip), ("bz2", bz2), ("xz", lzma), ("zst", zstd_module()), ("deflate", zlib)],
)
@pytest.mark.parametrize("words", [0, 300_000])
def test_compressed_text(extension, module, words):
    tally = wt.count_texts([plain_text(0, words, 10**12)])
    tally.save("plain")
    tally.save(f"out.{extension}")
    assert module.decompress(Path(f"out.{extension}").read_bytes()) == Path("plain").read_bytes()


@pytest.mark.parametrize(
    ("format", "expected"), [("tsv", ""), ("csv", "word,count\n"), ("jsonl", "")]
)
def test_an_empty_result(format, expected):
    assert output("count", "--format", format) == expected


def test_an_empty_parquet_file_has_its_columns():
    output("count", "-o", "a.parquet")
    assert pl.read_parquet("a.parquet").schema == {"word": pl.String, "count": pl.Int64}


@posix_only("modes")
def test_replacing_keeps_links_and_permissions():
    os.chmod(write("real", "old"), 0o640)
    os.symlink("real", "link")
    output("count", "-o", "link", stdin=b"a")
    assert (Path("real").read_text(), stat.S_IMODE(os.stat("real").st_mode)) == ("a\t1\n", 0o640)
    assert sorted(os.listdir()) == ["link", "real"]


@linux_only
def test_devices_are_written_directly():
    assert output("count", "-o", "/dev/stdout", stdin=b"a") == "a\t1\n"
    assert output("count", "-o", "/dev/null", stdin=b"a") == ""
    assert_refused(run("count", "-o", "/dev/full", stdin=b"a"), 1, "/dev/full", "No space")


@pytest.mark.parametrize("name", ["no/such/folder", "."])
def test_an_output_that_cannot_be_written(name):
    assert_refused(run("count", "-o", name, "--stats", "stats", stdin=b"a"), 1, name)
    assert not os.listdir()
