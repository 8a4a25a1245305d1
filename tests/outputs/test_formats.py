import bz2
import gzip
import lzma
import os
import random
import stat
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pytest
from helpers import assert_refused, output, plain_text, random_text, run, write

import wordtally as wt
from wordtally.compression import zstd_module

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
    expected = [("'" * (format == "csv" and w[0] in "=+-@") + w, n) for w, n in tally.items()]
    for reader in READERS[format]:
        assert rows_of(reader(name)) == expected


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet"])
def test_floats_and_blanks_read_back_equal(format):
    write('in/a\t"\n.txt', "x,\ty\x01\nz\nz")
    write("in/b", "z")
    table = wt.count("in", tokenizer="line", tfidf=True, per_million=True)
    table.save(f"out.{format}")
    assert READERS[format][0](f"out.{format}").rows() == list(table) == pl.DataFrame(table).rows()


@pytest.mark.parametrize(
    ("extension", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma), ("zst", zstd_module())]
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


def test_replacing_keeps_links_and_permissions():
    os.chmod(write("real", "old"), 0o640)
    os.symlink("real", "link")
    output("count", "-o", "link", stdin=b"a")
    assert (Path("real").read_text(), stat.S_IMODE(os.stat("real").st_mode)) == ("a\t1\n", 0o640)
    assert sorted(os.listdir()) == ["link", "real"]


def test_devices_are_written_directly():
    assert output("count", "-o", "/dev/stdout", stdin=b"a") == "a\t1\n"
    assert output("count", "-o", "/dev/null", stdin=b"a") == ""
    assert_refused(run("count", "-o", "/dev/full", stdin=b"a"), 1, "/dev/full", "No space")


@pytest.mark.parametrize("name", ["no/such/folder", "."])
def test_an_output_that_cannot_be_written(name):
    assert_refused(run("count", "-o", name, "--stats", "stats", stdin=b"a"), 1, name)
    assert not os.listdir()
