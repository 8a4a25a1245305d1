import random
import sys
from collections import Counter

import pytest
import reference
from helpers import ROOT, write

import wordtally as wt
from wordtally._native.tokenize.wordbreak import segments

CASES = ROOT.parent / "shared/unicode/WordBreakTest.txt"
EVERYTHING = [chr(point) for point in range(1, sys.maxunicode + 1) if point >> 11 != 27]


@pytest.mark.skipif(not CASES.exists(), reason="Unicode's WordBreakTest.txt is not here")
def test_the_consortiums_word_boundaries():
    cases = [line.partition("#")[0].strip(" \t÷") for line in CASES.read_text("utf-8").splitlines()]
    assert sum(map(bool, cases)) > 1800
    for case in filter(None, cases):
        points = [part.replace("×", "").split() for part in case.split("÷")]
        expected = ["".join(chr(int(point, 16)) for point in part) for part in points]
        assert segments("".join(expected)) == expected, case


@pytest.mark.parametrize("lower", [False, True])
def test_every_code_point(lower):
    assigned = [
        c for c in EVERYTHING if c < "\U00020000" or (c > "\U0002f7ff" and ord(c) % 64 == 0)
    ]
    text = " ".join(f"{c} E{c}" for c in assigned)
    found = wt.count(write("a", text), lower=lower).to_dict()
    assert found == Counter(reference.tokens(text, lower=lower))


def test_marks_in_any_order():
    marks = [c for c in EVERYTHING[:0x3100] if reference.unicodedata.category(c)[0] == "M"]
    rng = random.Random(0)
    text = " ".join(
        rng.choice("aEκ\u1100कେ") + "".join(rng.choices(marks, k=2)) for _ in range(50_000)
    )
    assert wt.count(write("a", text), lower=True).to_dict() == Counter(
        reference.tokens(text, lower=True)
    )
