"""show and compare keep to the budget, with many words and with many groups."""

import pytest
from helpers import assert_within, output, write

pytestmark = pytest.mark.memory


def test_a_million_groups():
    lines = (f'{{"g": "group-{i}", "text": "the w{i % 1000} only{i}"}}\n' for i in range(1_000_000))
    output("count", write("a.jsonl", "".join(lines)), "--by", "g", "-o", "a.tally")
    assert_within(128, "compare", "a.tally", "--top", 1, "-o", "out")
    assert_within(128, "show", "a.tally", "the", "w7", "--per-million", "-o", "out")
    assert_within(128, "show", "a.tally", "--prefix", "only", "-o", "out")


def test_long_lists():
    words = [f"word-{i * 7919 % 2_000_003:012}" for i in range(1_200_000)]
    write("a.tsv", "".join(f"{word}\t{1 + i % 9}\n" for i, word in enumerate(words)))
    output("count", write("b.txt", "\n".join(words[::2])), "-o", "b.tally")
    assert_within(128, "compare", "a.tsv", "b.txt", "-o", "out")
    assert_within(512, "show", "b.tally", "--only", "b.txt", "-o", "out")
    assert_within(64, "show", "b.tally", "--only", "b.txt", "-o", "out", refused="--memory")
