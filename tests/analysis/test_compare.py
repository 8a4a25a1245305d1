"""compare: tallies, corpora, lists of counts, and each group against the rest."""

import gzip
import json
import math
import random
from collections import Counter
from pathlib import Path

import pytest
from helpers import assert_refused, output, plain_text, rounds, run, write

import wordtally as wt

STUDY, REFERENCE = "Tide tide, low tide of the sea.", "The town of the road, the tide."
W = ["--tokenizer", "words", "--lower"]


def keyness(a, b, words):
    rows, size_a, size_b = [], a.total(), b.total()
    for word in words:
        x, y = a[word], b[word]
        rate = (x + y) / (size_a + size_b)
        terms = [n * math.log(n / (size * rate)) for n, size in [(x, size_a), (y, size_b)] if n]
        ratio = math.log2((x or 0.5) / size_a / ((y or 0.5) / size_b))
        rows.append((word, x, y, 2 * sum(terms), ratio))
    return rows


def assert_keyness(rows, expected):
    assert rows == sorted(rows, key=lambda row: (-row[3], row[0]))
    rows, expected = sorted(rows), sorted(expected)
    assert [row[:3] for row in rows] == [row[:3] for row in expected]
    pairs = zip(rows, expected, strict=True)
    assert all(abs(ours[i] - theirs[i]) < 1e-9 for ours, theirs in pairs for i in (3, 4))


@pytest.mark.usefixtures("cramped")
def test_every_kind_of_side():
    texts = [plain_text(seed, 20_000 * seed, 10**6) for seed in (1, 2)]
    a, b = (Counter(text.split()) for text in texts)
    table = wt.compare(*(wt.count_texts([text]) for text in texts), memory="1M", jobs=2)
    assert table.columns == ["word", "count_a", "count_b", "log_likelihood", "log_ratio"]
    assert_keyness(list(table), keyness(a, b, a | b))
    wt.Tally(b).save("b.tsv.gz")
    wt.count(write("a/1.txt", texts[0]), output="a.counts", format="tally")
    for sides in [("a", "b.tsv.gz"), (a, [write("b.txt", texts[1])]), ("a.counts", b)]:
        assert list(wt.compare(*sides, memory="1M", jobs=2)) == list(table)


def test_a_corpus_is_counted_with_the_token_options_or_else_as_the_tally_was():
    write("a.txt", STUDY)
    write("b.tsv", f"text\tcount\n{REFERENCE}\t9\n")
    for name in ("a.txt", "b.tsv"):
        output("count", name, *W, "--stop-words", write("s", "of"), "-o", f"{name[0]}.tally")
    expected = output("compare", "a.tally", "b.tally")
    assert expected.startswith("low\t1\t0\t") and "\nof\t" not in expected
    assert output("compare", "a.txt", "b.tsv", *W, "--stop-words", "s") == expected
    assert output("compare", "a.txt", "b.tally") == expected
    assert output("compare", "-", "b.tally", stdin=STUDY.encode()) == expected
    assert_refused(run("compare", "a.txt", "b.tally", "--lower"), 1, "--tokenizer differs")
    assert_refused(run("compare", "a.tally", "b.tally", "--lower"), 2, "--lower")
    assert_refused(run("compare", "a.txt", "b.tally", "-o", "./a.txt"), 2, "a.txt")
    assert "12 tokens, 6 distinct from 2 files" in run("compare", "a.txt", "b.tally").stderr
    assert Path("a.txt").read_bytes() == STUDY.encode()


@pytest.mark.parametrize(
    "listed",
    [
        "the\t5\ntide\t2\ntext\t1\n",
        "Rank\tFreq\tWord\tNote\n1\t5\tthe\n2\t2.0\ttide\tsea\n3\t1\ttext\t\n",
        "text\t1\nThe\t2\nthe\t3\ntide\t2",
        "\ufeffword\tcount\r\nthe\t5\r\n\r\ntide \t 2\t\r\ntext\t1\r\n\t\r\n",
        'Words of a corpus\n\n"Type"\t"Freq"\n"the"\t5\n"tide"\t"2"\n"text"\t1\n',
    ],
)
def test_a_list_as_people_save_it(listed):
    expected = list(wt.compare({"tide": 3}, {"the": 5, "tide": 2, "text": 1}))
    write("a.txt", "Tide tide tide")
    write("b.tsv.gz", gzip.compress(listed.encode()))
    for name in (write("b.tsv", listed), "b.tsv.gz"):
        assert list(wt.compare("a.txt", name, lower=True)) == expected


@pytest.mark.parametrize("options", [{}, {"tokenizer": "line"}, {"ngram": (1, 2)}])
def test_a_list_that_count_wrote_reads_back(options):
    tally = wt.count(write("a.txt", '"a" b\\t\tc\n"a"\n'), output="a.tsv", **options)
    assert {row[:3] for row in wt.compare("a.tsv", tally)} == {(w, n, n) for w, n in tally.items()}


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        ("a\t1\nb\t1,234\n", "'b\\t1,234' is not a word, a tab and a whole number"),
        ("a\t1\nb\t-1\n", "is not a word"),
        ("a\t1\nb\t2\t3\n", "is not a word"),
        ("body\tlabel\nlow tide\t1\n", "--field"),
        ("a\t1\nb\t1.000\n", "is not a word"),
        ("word\tcount\na\t\nb\t1\n", "is not a word"),
        ("a\t\nb\t1\n", "is not a word"),
        ("a\t1\nb\t2\nc\t3\nTotal\t6\n", "Total is the sum"),
        ("a\t0\n", "empty"),
    ],
)
def test_a_bad_list(listed, message):
    assert_refused(run("compare", write("a.txt", "a"), write("b.tsv", listed)), 1, "b.tsv", message)


def write_groups(texts):
    lines = (json.dumps({"g": name, "text": text}) + "\n" for name, text in texts.items())
    return write("a.jsonl", "".join(lines))


@pytest.mark.usefixtures("cramped")
@pytest.mark.parametrize("seed", rounds(2))
def test_each_group_against_the_rest(seed):
    rng = random.Random(seed)
    names = ["", "a", "a\x01", "é", *map(str, range(rng.choice([1, 30])))]
    texts = {name: plain_text(rng.random(), rng.choice([1, 50, 9000]), 10**7) for name in names}
    counts = {name: Counter(text.split()) for name, text in texts.items()}
    whole = Counter(" ".join(texts.values()).split())
    tally = wt.count(write_groups(texts), by="g", doc_freq=bool(seed % 2))
    table = wt.compare(tally, memory="1M", jobs=2)
    assert table.columns == ["group", "word", "count_a", "count_b", "log_likelihood", "log_ratio"]
    rows = list(table)
    assert [row[0] for row in rows] == sorted(row[0] for row in rows)
    top = list(wt.compare("a.jsonl", by="g", top=3, min_count=2))
    for name, count in counts.items():
        own = [row[1:] for row in rows if row[0] == name]
        assert_keyness(own, keyness(count, whole - count, count))
        assert [r[1:] for r in top if r[0] == name] == [r for r in own if r[1] + r[2] >= 2][:3]


def test_listed_phrases_are_set_against_the_running_words():
    name = write_groups({"x": "a b b b", "y": "a a c", "z": "c"})
    x, y, rest = Counter("abbb"), Counter("aac"), Counter("aacc")
    sides = [wt.count(name, where=f"g={group}", only=["a"]) for group in "xy"]
    assert_keyness(list(wt.compare(*sides)), keyness(x, y, ["a"]))
    with pytest.raises(wt.InputError, match="--only differs"):
        wt.compare(sides[0], {"a": 1, "b": 1})
    rows = wt.compare(wt.count(name, by="g", only=["a"]))
    assert_keyness([row[1:] for row in rows if row[0] == "x"], keyness(x, rest, ["a"]))


def test_sides_that_cannot_be_compared():
    output("count", write_groups({"x": "a", "y": ""}), "--by", "g", "-o", "g.tally")
    output("count", "a.jsonl", "-o", "a.tally")
    assert_refused(run("compare", "g.tally"), 1, "one group")
    assert_refused(run("compare", "a.tally"), 2, "two sides")
    assert_refused(run("compare", "a.tally", "a.tally", "a.tally"), 2, "two sides")
    assert_refused(run("compare", "g.tally", "a.tally"), 2, "no second side")
    assert_refused(run("compare", "a.tally", "missing.txt"), 1, "missing.txt")
    with pytest.raises(wt.InputError, match="below zero"):
        wt.compare({"a": -1, "b": 5}, {"a": 1})
