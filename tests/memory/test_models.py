"""Pre-tokens, models' tokens, whole documents and training keep to the budget."""

import json
import random

import pytest
from helpers import assert_within, output, plain_text, write

pytestmark = pytest.mark.memory


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """It holds 40 MB of words that hardly repeat, 2 MB of ordinary ones, and a tokenizer."""
    path = tmp_path_factory.mktemp("models")
    letters = bytes(32 if byte < 20 else 97 + byte % 26 for byte in range(256))
    write(path / "rare.txt", random.Random(0).randbytes(40 << 20).translate(letters))
    write(path / "plain.txt", plain_text(0, 300_000, 10**9))
    output("bpe", path / "plain.txt", "--vocab-size", 20_000, "-o", path / "model.json")
    return path


@pytest.mark.parametrize("name", ["gpt2", "o200k"])
def test_pre_tokens(folder, name):
    assert_within(128, "count", folder / "rare.txt", "--tokenizer", name, "-o", "out.tally")


def test_a_model_on_words_and_on_one_long_word(folder):
    pytest.importorskip("tokenizers")
    given = ["--tokenizer", folder / "model.json", "-o", "out.tsv"]
    assert_within(256, "count", folder / "plain.txt", *given)
    assert_within(128, "count", folder / "plain.txt", *given, "--ngram", 2)
    assert_within(256, "count", write("long.txt", "w1" * 75_000), *given)
    assert_within(256, "count", write("long.txt", "w" * (8 << 20)), *given, refused="limit")


def test_whole_documents():
    rng = random.Random(0)
    records = (json.dumps({"text": rng.randbytes(500_000).hex()}) + "\n" for _ in range(120))
    given = ["--tokenizer", "document", "-o", "out.tally"]
    assert_within(128, "count", write("a.jsonl", "".join(records)), *given)
    assert_within(128, "count", write("a.txt", "low " * (30 << 20)), *given, refused="limit")


def test_training(folder):
    given = ["--vocab-size", 32_000, "-o", "out.json"]
    assert_within(128, "bpe", folder / "plain.txt", *given)
    assert_within(128, "bpe", write("a.txt", "a" * (1_000_000 - 1)), *given)
    assert_within(128, "bpe", folder / "rare.txt", *given, refused="--min-count")
    nearly = write("b.txt", (folder / "rare.txt").read_bytes()[: 4 << 20])
    assert_within(128, "bpe", nearly, *given, refused="--memory")
