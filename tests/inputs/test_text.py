"""Plain text: where its documents end, and the files that are not text."""

import gzip
import random
from collections import Counter

import pytest
from helpers import assert_refused, rounds, run, write

import wordtally as wt

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


@pytest.mark.parametrize("seed", rounds(12))
def test_a_separator_ends_documents(seed):
    rng = random.Random(seed)
    separator = rng.choice(["<|endoftext|>", "--", "\n\n"])
    text = "".join(rng.choices(["a ", "b", "-", "\n", separator], k=rng.choice([40, 20_000])))
    *ended, rest = text.split(separator)
    data = text.replace("\n", rng.choice(["\n", "\r\n"])).encode()
    name = write("a.gz", gzip.compress(data)) if seed % 2 else write("a", data)
    table = wt.count(name, separator=separator, per_document=True, sort="word", split_size=999)
    assert table.stats["documents"] == len(ended) + bool(rest.strip())
    assert list(table) == [
        (f"{name}:{n}", *pair)
        for n, document in enumerate([*ended, rest], 1)
        for pair in sorted(Counter(document.split()).items())
    ]


def test_a_separator_across_the_chunks_of_a_file():
    name = write("a", "word<|endoftext|>" * 200_000)
    assert list(wt.count(name, separator="<|endoftext|>", doc_freq=True)) == [
        ("word", 200_000, 200_000)
    ]


def test_lines_are_counted_wherever_the_text_is_cut():
    name = write("a", "a b c\n" * 99 + "d e")
    assert wt.count(name, documents="lines", split_size=3).stats["documents"] == 100


@pytest.mark.parametrize("errors", ["strict", "replace"])
@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (PNG, "PNG"),
        (b"%PDF-1.4\nwords", "PDF"),
        (b"{\\rtf1 words}", "RTF"),
        (b"\xff\xd8\xff\xe0abcd", "JPEG"),
    ],
)
def test_another_type_is_refused_by_name(data, kind, errors):
    done = run("count", write("in/a", data), "--errors", errors)
    assert_refused(done, 1, "in/a", kind, "--errors skip")
    assert "replace" not in done.stderr
    write("in/b", "b")
    with pytest.warns(wt.LeftOutWarning, match=f"in/a .*{kind}"):
        assert wt.count("in", errors="skip") == {"b": 1}
    assert wt.count("in/a", input_format="text", errors="replace")


def test_text_may_start_like_another_type():
    assert wt.count(write("a", "GIF89a ID3"), errors="replace") == {"GIF89a": 1, "ID3": 1}


@pytest.mark.parametrize("errors", ["replace", "skip"])
def test_replaced_bytes_are_reported(errors):
    for name in "ab":
        write(f"in/{name}", b"caf\xe9 na\xefve " * 99)
    write("in/c", "café")
    assert wt.count("in", errors=errors, split_size=100).stats["replaced"] == 2
    assert "2 files" in run("count", "in", "--errors", errors, "--tokenizer", "words").stderr


def test_documents_and_records_do_not_mix():
    write("in/README.md", "a"), write("in/a.jsonl.gz", gzip.compress(b'{"text":"b"}'))
    assert_refused(run("count", "in"), 1, "README.md", "--include '*.jsonl.gz'")
    write("in/b.csv", "text\nc\n")
    assert wt.count("in", exclude="*.md") == {"b": 1, "c": 1}


def test_an_option_with_one_value_cannot_be_given_twice():
    assert_refused(run("count", write("a", "a"), "--top", 1, "--top", 2), 2, "--top", "twice")
