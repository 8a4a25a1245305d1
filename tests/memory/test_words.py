"""Dictionaries, stems, lemmas and normalization keep to the budget."""

import random

import pytest
from helpers import assert_within, write

pytestmark = pytest.mark.memory


def within(name, options, refused=None):
    assert_within(128, "count", name, "-o", "out.tsv", *options.split(), refused=refused)


@pytest.mark.parametrize("measure", ["", "--doc-freq"])
@pytest.mark.parametrize("step", ["--stem --stop-words builtin", r"--keep \D+"])
def test_a_million_distinct_words(step, measure):
    within(
        write("a", random.Random(0).randbytes(6 * 10**6).hex(" ", 6)),
        f"--language en {step} {measure}",
    )


@pytest.mark.parametrize("options", ["--language en", "--language de --ngram 2"])
def test_lemmas(options):
    within(write("a", random.Random(0).randbytes(10**5).hex(" ", 5)), f"--lemma {options}")


def test_a_dictionary_that_cannot_fit():
    within(write("a", "maji"), "--language sw --lemma", refused="use --memory")


@pytest.mark.parametrize("length", [20, 1_000_000])
def test_chinese(length):
    characters = "".join(random.Random(0).choices([*map(chr, range(0x4E00, 0x5A00))], k=4 * 10**6))
    lines = (characters[at : at + length] for at in range(0, len(characters), length))
    within(write("a", "\n".join(lines)), "--tokenizer words")


@pytest.mark.parametrize(
    ("unit", "size", "options", "refused"),
    [
        ("e\u0301", 4_000_000, "", None),
        ("e\u0301", 16_000_000, "", "limit of"),
        ("\u0301\u0316", 4_000_000, "", None),
        ("\ufdfa", 4_000_000, "--normalize nfkc --lower", "limit of"),
    ],
    ids=range(4),
)
def test_long_tokens_that_must_be_normalized(unit, size, options, refused):
    token = unit.encode() * (size // len(unit.encode()))
    within(write("a", b" ".join(b"%d" % n + token for n in range(3))), options, refused)
