"""Groups, phrases and pairs keep to the budget."""

import json
import random
from pathlib import Path

import pytest
from helpers import assert_within, write

pytestmark = pytest.mark.memory


@pytest.fixture(scope="module")
def million(tmp_path_factory):
    """A million records, each in a group of its own; and a million phrases of 13 words."""
    folder, rng = tmp_path_factory.mktemp("million"), random.Random(1)
    phrases = [rng.randbytes(39).hex(" ", 3) for _ in range(1_000_000)]
    lines = (f'{{"g":"user-{n}","text":"a {text[:13]}"}}\n' for n, text in enumerate(phrases))
    write(folder / "groups.jsonl", "".join(lines))
    write(folder / "phrases", "\n".join(phrases))
    write(folder / "text", "\n".join(phrases[::10]))
    return folder


def rows_in(path):
    return Path(path).read_bytes().count(b"\n")


@pytest.mark.parametrize(
    ("megabytes", "measure"),
    [(512, "--top 1 --per-million --doc-freq"), (128, "--totals"), (128, "--tfidf --top 1")],
)
def test_a_million_groups(million, megabytes, measure):
    source = million / "groups.jsonl"
    assert_within(megabytes, "count", source, "--by", "g", *measure.split(), "-o", "out")
    assert rows_in("out") == 1_000_000


def test_a_million_phrases(million):
    command = "count", million / "text", "--only", million / "phrases", "-o", "out"
    assert_within(512, *command)
    assert rows_in("out") == 100_000
    assert_within(128, *command, refused="use --memory")


def test_repeated_ngrams(million):
    assert_within(128, "count", million / "phrases", "--ngram", 13, "--min-count", 2, "-o", "out")
    assert rows_in("out") == 0


def test_pairs_of_more_words_than_fit(million):
    assert_within(128, "collocations", million / "text", "--window", 2, "-o", "out")
    assert rows_in("out") > 2_500_000


@pytest.mark.parametrize("measure", ["--sort word", "--top 300", "--tfidf"])
def test_long_names_of_groups(measure):
    words = " ".join(map(str, range(400)))
    lines = (json.dumps({"g": f"{n}{'x' * 60_000}", "text": words}) + "\n" for n in range(8))
    source = write("a.jsonl", "".join(lines))
    assert_within(128, "count", source, "--by", "g", *measure.split())


def test_long_tokens_among_their_neighbours():
    source = write("a", " ".join(f"{n}{'x' * 10**6}" for n in range(50)))
    assert_within(128, "count", source, "--ngram", 40, refused="lower --ngram")
    assert_within(128, "collocations", source, "--window", 40, refused="lower --ngram")
    assert_within(128, "count", source, "--ngram", 3)
    assert_within(128, "count", source, "--ngram", 5, "--min-count", 2)
    assert_within(128, "count", source, "--only", write("list", "a " * 100))


def test_one_long_token_in_many_ngrams():
    source = write("a", "a " * 50 + "x" * 500_000 + " b" * 50)
    assert_within(128, "count", source, "--ngram", "1-30", "--top", 3)
