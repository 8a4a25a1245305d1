"""Text, JSON and tables keep to the budget, under every measure and on awkward input."""

import csv
import gzip
import json
import random
import sys

import pytest
from helpers import assert_within, peak_memory, write

pytestmark = pytest.mark.memory

MEASURES = ["", "--tokenizer words --lower", "--ngram 3", "--doc-freq", "--per-document", "--tfidf"]
TEXT = ["text", "text --documents lines", "separated.txt --separator <|end|>"]


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    """Two million distinct words, which no table of a small budget holds, in each form."""
    folder, rng = tmp_path_factory.mktemp("corpora"), random.Random(1)
    texts = [rng.randbytes(600).hex(" ", 6) for _ in range(20_000)]
    records = [{"id": n, "text": text} for n, text in enumerate(texts)]
    lines = "".join(json.dumps(record) + "\n" for record in records)
    for part in range(4):
        write(folder / f"text/{part}.txt", "\n".join(texts[part::4]))
    write(folder / "separated.txt", "<|end|>".join(texts))
    write(folder / "a.jsonl", lines)
    write(folder / "a.jsonl.gz", gzip.compress(lines.encode(), 1))
    write(folder / "a.json", json.dumps(records))
    with open(folder / "a.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["id", "text"], *enumerate(texts)])
    return folder


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("form", [*TEXT, "a.jsonl", "a.jsonl.gz", "a.json", "a.csv"])
def test_ordinary_input(corpora, form, measure):
    name, *options = form.split()
    assert_within(128, "count", corpora / name, *options, *measure.split(), "-o", "out")


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.csv"])
@pytest.mark.parametrize("output", ["out.csv.gz", "out.parquet", "out.tally"])
def test_two_workers_and_each_writer(corpora, name, output):
    assert_within(256, "count", corpora / name, "-j", 2, "-o", output)


def within_or_refused(*arguments):
    peak, status, errors = peak_memory("count", *arguments, "-o", "out", "--memory", "128M")
    assert status == 0 or ("--memory" in errors and errors.count("\n") == 1), errors
    assert peak <= 128 << 20, f"{peak >> 20} MiB"


@pytest.mark.parametrize("options", ["", "--lower", "--format jsonl"])
@pytest.mark.parametrize("byte", [b"x", b"\xff", b"\x01"])
@pytest.mark.parametrize("size", [1_200_000, 4_000_000, 16_000_000])
def test_huge_tokens(size, byte, options):
    name = write("a", b" ".join(b"%d" % n + byte * size for n in range(20)))
    within_or_refused(name, "--errors", "replace", *options.split())


def test_ngrams_of_long_tokens():
    within_or_refused(write("a", " ".join(f"{n}{'x' * 10**6}" for n in range(80))), "--ngram", 40)


@pytest.mark.parametrize("measure", ["--per-document", "--tfidf"])
def test_long_ids(measure):
    words = " ".join(map(str, range(400)))
    lines = (json.dumps({"id": f"{n}{'x' * 100_000}", "text": words}) + "\n" for n in range(10))
    within_or_refused(write("a.jsonl", "".join(lines)), "--id-field", "id", measure)


@pytest.mark.parametrize("item", ['{"c":"a"}', "{}", '{"c":"a","d":[[],[],[]]}', '{"c":"😀"}'])
@pytest.mark.parametrize("size", [500_000, 2_000_000, 5_000_000])
def test_a_record_of_many_items(size, item):
    line = '{"m":[' + ",".join([item] * (size // len(item))) + ',{"c":"b"}]}\n'
    within_or_refused(write("a.jsonl", line * 3), "--field", "m[].c")


@pytest.mark.parametrize(
    ("name", "head", "unit"),
    [
        ("a.csv", "id,text\n", "1,\n"),
        ("a.jsonl", '{"text":"a"}\n', "{}\n"),
        ("a.txt", "a", "\n"),
    ],
)
def test_millions_of_empty_cells_and_records(name, head, unit):
    lines = ["--documents", "lines"] * (name == "a.txt")
    within_or_refused(write(name, head + unit * 2_000_000), "--per-document", *lines)


def test_a_row_of_millions_of_cells():
    name = write("a.csv", "id,text\n1,a" + "," * 3_000_000)
    assert_within(128, "count", name, refused="cells")


def test_the_library_holds_its_result_within_the_budget(corpora):
    code = "import sys, wordtally as wt; wt.count(sys.argv[1], output='out', memory='128M')"
    peak, status, errors = peak_memory(corpora / "a.jsonl", command=[sys.executable, "-c", code])
    assert status == 0, errors
    assert peak <= 128 << 20
