"""The rules of --pattern."""

import random
import re
from collections import Counter

import pytest
import reference
from helpers import assert_refused, run, write

import wordtally as wt
from wordtally._native.tokenize.segment import Matches, Runs
from wordtally.options import make_options
from wordtally.tokens.choice import scheme_for

TEXT = "".join(random.Random(0).choices("ab Z é ß λ к 中 1 ٣ _ - ' . , { } \\ p :\n  ", k=6000))


def count(text, pattern, **options):
    return wt.count(write("in.txt", text), pattern=pattern, **options).to_dict()


def test_the_token_is_the_first_group_that_took_part():
    assert count("404 500 500", "(404)|(500)") == {"500": 2, "404": 1}
    assert count("b ab", "(a*)(b)") == {"a": 1}


@pytest.mark.parametrize("pattern", [r"(\d+\.){3}\d+", r"(?:x(\d))+", r"(\p{L})*?", r"(?=(a)+)a"])
def test_a_group_that_repeats_is_refused(pattern):
    assert_refused(run("count", write("a", "10.1.2.3"), "--pattern", pattern), 2, "(?:")


def test_a_group_that_is_never_the_token_may_repeat():
    assert count("at 10.1.2.3", r"((\d+\.){3}\d+)") == {"10.1.2.3": 1}
    assert count("abab aba", r"\w+", keep="(ab)+") == {"abab": 1}


@pytest.mark.parametrize(
    ("pattern", "segmenter"),
    [
        (r"\w+", Runs),
        (r"\b\w\w+\b", Runs),
        (r"\p{L}+", Runs),
        (r"\pL{2,}", Runs),
        (r"[[:digit:]]+", Runs),
        (r"[\p{L}\p{N}'-]+", Runs),
        (r"[^\P{Greek}]+", Runs),
        (r"[\p{L}-']+", Runs),
        (r"[[:digit:]-b]+", Runs),
        (r"[[:alpha:]_][[:alnum:]]*", Matches),
        (r"(?i)\p{Lu}+", Runs),
        (r"(?a)\p{L}\w+", Matches),
        (r"\b\p{L}+(?:-\p{L}+)?\b", Matches),
        (r"(\p{Lu})|(\d+)", Matches),
        (r"[]\p{L}]+", Runs),
        (r"\P{L}+", None),
        (r"[[:space:][:punct:]]+", None),
        (r"\p{L} \p{N}", None),
        (r"\{\p{L}", None),
        (re.compile(r"z \w", re.IGNORECASE), None),
        (re.compile(r"\w+  # a run", re.ASCII | re.VERBOSE), Runs),
        (re.compile(r"\\p"), Matches),
    ],
    ids=str,
)
def test_patterns_and_their_fast_paths(pattern, segmenter):
    expected = Counter(reference.tokens(TEXT, pattern=pattern))
    assert expected
    assert count(TEXT, pattern, split_size=101) == expected
    scheme = scheme_for(make_options({"pattern": pattern}))
    assert scheme.function if segmenter is None else isinstance(scheme.segmenter, segmenter)


@pytest.mark.parametrize(
    ("pattern", "said"),
    [
        (r"\p{Nonsense}", "unknown property"),
        (r"\p{L", "bad escape"),
        ("[:digit:]+", "[[:digit:]]"),
        ("(" * 2000, "nested"),
        ("a{99999999999999999999}", "too large"),
    ],
    ids=range(5),
)
def test_bad_patterns(pattern, said):
    assert_refused(run("count", write("a", "a"), "--pattern", pattern), 2, "--pattern", said)
