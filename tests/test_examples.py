"""Small inputs that other counters get wrong."""

import bz2
import gzip
import lzma
import zlib
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import assert_refused, output, plain_text, run, write

import wordtally as wt
from wordtally.compression import zstd_module

zstd = zstd_module()
CODECS = {
    "gz": gzip.compress,
    "zst": lambda data: zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1}),
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "deflate": zlib.compress,
}
WORDS = {"tokenizer": "words"}


@pytest.mark.parametrize(
    ("name", "text", "options", "expected"),
    [
        ("a", "caf\u00e9 cafe\u0301", {}, {"café": 2}),
        ("a", "10\u00a0kg 10 kg", {}, {"10": 2, "kg": 2}),
        ("a", "\ufeffto be\r\n\ufeffto go", {}, {"to": 2, "be": 1, "go": 1}),
        ("a", "", {}, {}),
        ("a", b"ok \xff ok\0", {"errors": "replace"}, {"ok": 2, "\ufffd": 1}),
        ("a", "é é".encode("utf-16"), {"encoding": "utf-16"}, {"é": 2}),
        ("a", "किताब पानी किताब", WORDS, {"किताब": 2, "पानी": 1}),
        ("a", "I saw a C program.", WORDS, dict.fromkeys(["I", "saw", "a", "C", "program"], 1)),
        ("a", "don't don\u2019t", WORDS, {"don't": 2}),
        ("a.jsonl", '{"text":"a b"}\n{"text":"c d"}', {"ngram": 2}, {"a b": 1, "c d": 1}),
        ("a.jsonl", r'{"text": "x \ud83d y"}', {}, {"x": 1, "y": 1, "\ufffd": 1}),
        ("a.jsonl", '{"text": "x", "score": NaN}', {}, {"x": 1}),
        ("a.jsonl", r'{"text": "a a\u0000"}', {}, {"a": 1, "a\0": 1}),
    ],
)
def test_counts(name, text, options, expected):
    assert wt.count(write(name, text), **options).to_dict() == expected


def test_invalid_bytes_name_the_file_the_offset_and_the_option():
    assert_refused(
        run("count", write("a.txt", b"ok \xff ok")), 1, "a.txt", "offset 3", "--errors replace"
    )


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_utf16_names_the_option(encoding):
    assert_refused(run("count", write("a.txt", "to be".encode(encoding))), 1, "a.txt", "--encoding")


def test_a_stop_file_from_windows():
    stops = write("stop", "\ufeffthe\r\n")
    assert output("count", "--lower", "--stop-words", stops, stdin=b"The end") == "end\t1\n"


def test_counts_past_32_bits_merge():
    wt.map_reduce(lambda _: [("word", 2**32)], write("a", "x")).save("a.tally")
    write("b.tally", Path("a.tally").read_bytes())
    assert output("merge", "a.tally", "b.tally") == f"word\t{2**33}\n"


@pytest.mark.parametrize("jobs", [1, 3])
def test_top_breaks_ties_by_bytes(jobs):
    name = write("a", "é d c b Z " * 5)
    assert output("count", name, "--top", 2, "-j", jobs, "--split-size", 4) == "Z\t5\nb\t5\n"


@pytest.mark.parametrize("extension", CODECS)
def test_joined_compressed_files(extension):
    data = CODECS[extension](b"a b") + CODECS[extension](b"b a\n")
    assert wt.count(write(f"a.{extension.upper()}", data)) == {"a": 2, "bb": 1}


@pytest.mark.parametrize("extension", CODECS)
def test_damaged_compressed_files(extension):
    data = CODECS[extension](plain_text(0, 5000, 1000).encode())
    flipped = data[:200] + bytes([data[200] ^ 16]) + data[201:]
    for bad in [
        b"",
        data[:3],
        data[:500],
        data[:-1],
        flipped,
        data + data[:9],
        data + b"?" + data[1:],
    ]:
        with pytest.raises(wt.InputError, match=f"a.{extension}"):
            wt.count(write(f"a.{extension}", bad), output="out")
    assert not Path("out").exists()


def test_a_long_zstd_window():
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    name = write("a.zst", compressor.compress(b"a b a") + compressor.flush())
    assert wt.count(name, memory="3G") == {"a": 2, "b": 1}
    assert_refused(run("count", name, "--memory", "256M"), 1, "--memory 2112M")


def test_a_line_with_odd_blanks_is_one_key():
    output("count", write("a", " a\u2028b\tc\\\n"), "--tokenizer", "line", "-o", "a.tally")
    assert wt.load("a.tally") == {" a\u2028b\tc\\": 1}
    assert output("show", "a.tally") == " a\u2028b\\tc\\\\\t1\n"


def test_an_input_is_not_the_output():
    assert_refused(
        run("count", write("a.txt", "a"), write("b.txt", "b"), "-o", "./a.txt"), 2, "a.txt"
    )
    assert Path("a.txt").read_text() == "a"


def test_parquet_beside_a_readme():
    write("in/README.md", "about")
    pq.write_table(pa.table({"text": ["a"]}), "in/0.parquet")
    assert_refused(run("count", "in"), 1, "--include", "--input-format")
    assert output("count", "in", "--include", "*.parquet") == "a\t1\n"


def test_a_formula_stays_text():
    output("count", "-o", "out.csv", stdin=b'=1+1 @a a;=b "q')
    assert Path("out.csv").read_text() == 'word,count\n"""q",1\n\'=1+1,1\n\'@a,1\n"a;=b",1\n'
