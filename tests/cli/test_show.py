"""wordtally show: looking words up, and filtering a tally."""

import json
import random
from collections import Counter

import pytest
from helpers import ROOT, assert_refused, output, plain_text, rounds, run, tsv, write

import wordtally as wt
from wordtally.cli import main

W = {"tokenizer": "words", "lower": True}


def saved(text, **options):
    wt.count_texts([text], **options).save("a.tally")
    return "a.tally"


def grouped(texts, **options):
    lines = (json.dumps({"g": name, "text": text}) + "\n" for name, text in texts.items())
    wt.count(write("a.jsonl", "".join(lines)), by="g", **options).save("g.tally")
    return "g.tally"


def test_words_come_in_the_order_asked():
    name = saved("b a B c café b", lower=True)
    assert (
        output("show", name, "zebra", "B", "cafe\u0301", "b") == "zebra\t0\nb\t3\ncafé\t1\nb\t3\n"
    )
    assert output("show", name, "z", "c", "b", "--top", 2) == "c\t1\nb\t3\n"
    assert output("show", name, "z", "c", "b", "--sort", "count") == "b\t3\nc\t1\nz\t0\n"
    assert output("show", name, "b", "--per-million") == "b\t3\t500000.0\n"
    assert output("show", name, "--top", 2, "--sort", "word") == "a\t1\nb\t3\n"
    assert_refused(run("show", write("x", "text")), 1, "not a tally")


def test_a_phrase_is_tokenized_as_the_corpus_was():
    name = saved("As an AI, I cannot.", ngram=4, **W)
    assert output("show", name, "As an AI, I", "As an AI, we") == "as an ai i\t1\nas an ai we\t0\n"
    assert_refused(run("show", name, "as an ai"), 2, "3 tokens", "runs of 4", "--prefix")
    assert_refused(run("show", name, "a b c d e"), 2, "5 tokens")
    assert_refused(run("show", name, "?!"), 2, "no token")
    assert output("show", name, "--prefix", "An AI, I") == "an ai i cannot\t1\n"


@pytest.mark.parametrize(
    ("text", "options", "asked", "rows"),
    [
        ("don’t", W, ["Don’t!"], "don't\t1\n"),
        ("Straße", {"casefold": True}, ["STRASSE"], "strasse\t1\n"),
        ("runs running", {"language": "en", "stem": True}, ["Running", "run"], "run\t2\nrun\t2\n"),
        ("agreed", {"language": "en", "stem": True}, ["agre"], "agre\t1\n"),
        ("a of b", {"stop_words": ["of"], "ngram": 2}, ["a of b"], "a b\t1\n"),
        ("s=404", {"pattern": r"s=(\d+)"}, ["404", "500", "s=404"], "404\t1\n500\t0\n404\t1\n"),
        ("a b", {"tokenizer": "line"}, ["a b", "a"], "a b\t1\na\t0\n"),
        ("the the", {"tokenizer": "gpt2"}, [" the", "the"], " the\t1\nthe\t1\n"),
        ("a b", {"tokenizer": lambda line: [line]}, ["a b"], "a b\t1\n"),
    ],
)
def test_each_tokenizer(text, options, asked, rows):
    assert output("show", saved(text, **options), *asked) == rows


@pytest.mark.parametrize(
    ("options", "asked"),
    [
        ({}, "a b"),
        (W, "co-op"),
        ({"stop_words": ["of"]}, "of"),
        ({"keep": "[a-z]+"}, "12"),
        ({"stop_words": ["of"], "ngram": 2, "break_at": "stop-words"}, "a of b"),
        ({**W, "ngram": 2, "break_at": "punctuation"}, "a, b"),
    ],
)
def test_what_a_tally_could_not_hold_is_refused(options, asked):
    assert_refused(run("show", saved("a b", **options), asked), 2, asked)


def test_a_tally_of_the_first_release_is_asked_by_its_rules():
    path = ROOT / "tests/data/released/words.tally"
    rows = list(wt.load(path))[:300]
    rows = rows if isinstance(rows[0], tuple) else [(word, wt.load(path)[word]) for word in rows]
    assert output("show", path, "--", *(row[0] for row in rows)) == tsv(rows)


def test_a_word_that_was_cut_is_not_said_to_be_absent():
    done = run("show", saved("a a b", min_count=2), "a", "b")
    assert done.stdout == "a\t2\nb\t0\n" and done.stderr.count("\n") == 1
    assert "b is not in this tally, but may be in its corpus" in done.stderr


def test_a_tally_of_listed_phrases():
    name = saved("At low tide, we sail.", only=["low tide", "sail"], **W)
    done = run("show", name, "Low tide!", "we")
    assert done.stdout == "low tide\t1\nwe\t0\n" and "we is not in this tally" in done.stderr
    assert output("show", name, "--only", write("only.txt", "LOW tide")) == "low tide\t1\n"
    assert output("show", name, "--prefix", "Low, t") == "low tide\t1\n"


def test_prefix_and_only():
    name = saved("Harbour harbours harp harp tide", lower=True)
    assert output("show", name, "--prefix", "HAR", "--top", 2) == "harp\t2\nharbour\t1\n"
    assert output("show", name, "--prefix", "harp", "--per-million") == "harp\t2\t400000.0\n"
    assert output("show", name, "--prefix", "z") == ""
    only = write("only.txt", "\ufeffTide\r\n\r\nHARP\r\nharp\r\nnone\r\n")
    assert output("show", name, "--only", only) == "harp\t2\ntide\t1\n"
    assert output("show", name, "--only", only, "--prefix", "t") == "tide\t1\n"
    output("show", name, "--prefix", "h", "-o", "h.tally")
    assert output("show", name, "--only", "h.tally", "--top", 1) == "harp\t2\n"
    assert_refused(run("merge", name, "h.tally"), 1, "cut by --prefix")
    assert_refused(run("show", name, "a", "--prefix", "a"), 2, "either")
    assert_refused(run("show", name, "--only", only, "-o", only), 2, "input")
    assert_refused(run("show", name, "--only", write("long.txt", "low tide")), 2, "2 tokens")


def test_only_takes_the_ngrams_of_each_line():
    name = saved("a b c d", ngram=2)
    assert output("show", name, "--only", write("only.txt", "b c d e")) == "b c\t1\nc d\t1\n"


def test_a_word_in_each_group():
    name = grouped({"1900": "War war peace, x", "1910": "calm", "": "Peace"}, **W)
    rows = [("", 0, 1), ("1900", 2, 1), ("1910", 0, 0)]
    expected = [row for g, war, peace in rows for row in [(g, "war", war), (g, "peace", peace)]]
    assert output("show", name, "WAR", "peace!") == tsv(expected)
    assert "1900\twar\t2\t500000.0\n" in output("show", name, "war", "--per-million")
    assert output("show", name, "--prefix", "pe", "--per-million") == tsv(
        [("", "peace", 1, 1e6), ("1900", "peace", 1, 250000.0)]
    )


@pytest.mark.usefixtures("cramped")
@pytest.mark.parametrize("seed", rounds(2))
def test_filters_equal_plain_python(seed):
    rng = random.Random(seed)
    texts = {f"g{i}\x01": plain_text(i, rng.choice([0, 9, 9000]), 10**6) for i in range(20)}
    counts = {name: Counter(texts[name].split()) for name in sorted(texts)}
    name, words = grouped(texts), [f"w{rng.randrange(300):x}" for _ in range(30)]

    def rows(*arguments):
        assert main(["show", name, *arguments, "-qo", "out.jsonl", "--memory", "1M", "-j2"]) == 0
        with open("out.jsonl", encoding="utf-8") as file:
            return [tuple(json.loads(line).values()) for line in file]

    every = [(g, word, count[word]) for g, count in counts.items() for word in sorted(count)]
    assert rows("--prefix", "w1", "--sort", "word") == [r for r in every if r[1].startswith("w1")]
    only = write("only.txt", "\n".join(words))
    assert rows("--only", only, "--sort", "word") == [row for row in every if row[1] in words]
    asked = [(g, word, count[word]) for g, count in counts.items() if count for word in words]
    assert [row for row in rows(*words) if counts[row[0]]] == asked
