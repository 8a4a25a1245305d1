"""The rules of `--tokenizer words`, and the steps on single words."""

import json
import random
import subprocess
import sys
import unicodedata
from collections import Counter
from pathlib import Path

import pytest
import reference
from helpers import assert_refused, output, run, write
from icu4py.breakers import WordBreaker

import wordtally as wt
from wordtally._native.tokenize.repair import is_utf8
from wordtally.languages.catalogue import LANGUAGES
from wordtally.languages.function_words import FUNCTION_WORDS

W = {"tokenizer": "words", "lower": True}
# Pieces that meet each rule, joined at random.
SPACED = "a B I i İ ı l L d qu dell s ç 1 ß Σ é e\u0301 the Houses running 한글 을 ＡＩ ﬁ Ĳ ½ ² ™"
UNSPACED = "我们 喜欢 北京 𠀀 です ー カタ ｶ ﾞ ภาษา ไทย ភាសា မြန်မာ ລາວ"
SIGNS = "' ' ’ ‘ _ _ ＿ . , ， 。 : - \" ( ) « [ m = @ ~ ?"
UNSEEN = "\xad \u200e \u2060 \ufe0f \u200b \ufeff \x1b \x1b[1;31m \x1b[K \x1b(B \x1b[2A \x1b[?25l"
MARKS = "\u0301 \u0338 \u200c \u200d"
BLANKS = ["\u3000", "\xa0", "\n", *" " * 12]
PIECES = [*" ".join([SPACED, UNSPACED, SIGNS, UNSEEN, MARKS]).split(), *BLANKS]


def count(text, **options):
    return wt.count(write("in.txt", text), **options).to_dict()


def count_in_order(text, **options):
    """The same by the mapper for documents, which leaves no work for after the merge."""
    rows = wt.count(write("in.txt", text), doc_freq=True, **options)
    return {word: number for word, number, _ in rows}


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("har\xadbour harbour", W, {"harbour": 2}),
        ("tide\u200e tide\u200f tide\u061c tide", W, {"tide": 4}),
        ("ti\u2060de tide\ufe0f e\xad\u0301", W, {"tide": 2, "é": 1}),
        ("می\u200cشود क्\u200dष", W, {"می\u200cشود": 1, "क्\u200dष": 1}),
        ("\ufb01sh fish ＡＩ AI", W, {"fish": 2, "ai": 2}),
        ("ｶﾞｽ ガス œuf x²", W, {"ガス": 2, "œuf": 1, "x": 1, "²": 1}),
        ("_very_ very snake_case ___", W, {"very": 2, "snake_case": 1}),
        ("\x1b[31mERROR\x1b[0m ERROR", W, {"error": 2}),
        ("\x1b[01;31m\x1b[KER\x1b[m\x1b[KROR\x1b(B up\x1b[2Aup", W, {"error": 1, "up": 2}),
        ("我们喜欢北京", W, {"我们": 1, "喜欢": 1, "北京": 1}),
        ("Debian을 Debian은", W, {"debian": 2, "을": 1, "은": 1}),
        ("l'eau eau aujourd'hui", {"language": "fr"}, {"eau": 2, "l'": 1, "aujourd'hui": 1}),
        ("L’«eau» l'1 'l'", {"language": "fr"}, {"L'": 1, "eau": 1, "l'": 1, "1": 1, "l": 1}),
        ("dell'acqua po'", {"language": "it"}, {"dell'": 1, "acqua": 1, "po": 1}),
        ("d'on porta'l", {"language": "ca"}, {"d'": 1, "on": 1, "porta": 1, "'l": 1}),
        ("l'eau", {"language": "en"}, {"l'eau": 1}),
        ("İzmir izmir IŞIK ışık", {"language": "tr", "lower": True}, {"izmir": 2, "ışık": 2}),
        ("İki IŞIQ", {"language": "az", "casefold": True}, {"iki": 1, "ışıq": 1}),
        ("Straße STRASSE", {"casefold": True}, {"strasse": 2}),
        ("e\u0301 é \ufeffé", {"normalize": "none"}, {"e\u0301": 1, "é": 1, "\ufeffé": 1}),
        ("ﬁ fi ²", {"normalize": "nfkc"}, {"fi": 2, "2": 1}),
        ("to 1984 tides", {"keep": r"\D{3,}"}, {"tides": 1}),
        ("Running runs", {"language": "en", "stem": True}, {"run": 2}),
        ("mice Mouse was", {"language": "en-GB", "lemma": True}, {"mouse": 2, "be": 1}),
        ("was mice", {"language": "en", "lemma": True, "keep": "...+"}, {"mouse": 1}),
        ("wills will", {"language": "en", "stem": True, "stop_words": ["will"]}, {"will": 1}),
        ("runs-running", {"language": "en", "stem": True, "pattern": r"\w+"}, {"run": 2}),
    ],
)
def test_examples(text, options, expected):
    assert count(text, **options) == expected


@pytest.mark.parametrize(
    "options",
    [
        {"tokenizer": "words"},
        {"tokenizer": "words", "normalize": "none", "lower": True},
        {"tokenizer": "words", "normalize": "nfkc", "casefold": True},
        {"language": "fr", "stop_words": ["l", "the,a", "我们喜欢"], "ngram": (1, 2)},
        {"language": "it", "stem": True, "keep": r"\p{L}+"},
        {"language": "ca", "lower": True},
        {"language": "tr", "lower": True},
        {"language": "en", "lemma": True, "casefold": True},
        {"normalize": "none"},
        {"normalize": "nfkc", "lower": True},
        {"normalize": "nfkc", "pattern": r"\w+"},
        {"casefold": True, "keep": r"\D+"},
    ],
    ids=str,
)
def test_random_text_whatever_the_splits(options):
    text = "".join(random.Random(str(options)).choices(PIECES, k=8000))
    expected = Counter(reference.tokens(text, **options))
    assert count(text, **options) == expected
    assert count(text, **options, split_size=97, jobs=2) == expected
    assert count_in_order(text, **options) == expected


@pytest.mark.parametrize("options", [{}, {"stem": True}, {"lemma": True, "keep": "..+"}], ids=str)
def test_work_after_the_merge_keeps_the_totals(options):
    text = "".join(random.Random(1).choices(PIECES, k=4000))
    options = {"language": "en", "stop_words": ["the", "北京"], "per_million": True, **options}
    wt.count(write("in.txt", text), **options, split_size=500, jobs=2, output="out.jsonl")
    rows = map(json.loads, Path("out.jsonl").read_bytes().splitlines())
    expected = reference.rows([("in.txt", text)], **options)
    assert [tuple(row.values()) for row in rows] == [pytest.approx(row) for row in expected]


def test_the_length_mark_is_cut_alike_wherever_it_comes():
    alone = count("ーです", tokenizer="words")
    assert count("〱〱 ーです", tokenizer="words") == {"〱〱": 1, **alone}
    assert alone == Counter(reference.tokens("ああ ーです", "words")[1:])


def test_the_native_rules_are_icus():
    """So a word is cut alike whether or not a character beside it calls for the dictionaries."""
    pieces = [*" ".join([SPACED, SIGNS, UNSEEN]).split(), *BLANKS, "א", "ب", "क"]
    text = "".join(random.Random(0).choices(pieces, k=20_000))
    by_icu = reference.tokens(text, "words", segment=lambda token: list(WordBreaker(token, "")))
    assert count(text, tokenizer="words") == Counter(by_icu)


def test_only_text_that_needs_icu_loads_it():
    program = (
        "import sys, wordtally as wt\n"
        "for text in 'é ＡＩ， 한글 слово', '\\u6211':\n"
        "    wt.count_texts([text], language='en', stop_words='builtin', jobs=1)\n"
        "    print(any(name.startswith('icu4py.') for name in sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, write("p.py", program)], text=True)
    assert printed.split() == ["False", "True"]


def test_a_megabyte_of_chinese_with_no_blank():
    found = count("我们喜欢北京" * 60_000, tokenizer="words", split_size=4096, jobs=2)
    assert found == dict.fromkeys(["我们", "喜欢", "北京"], 60_000)


@pytest.mark.parametrize("form", ["NFC", "NFKC"])
def test_long_runs_of_marks(form):
    assert count("a" + "\u0301\u0316" * 80_000, normalize=form.lower(), lower=True) == {
        "á" + "\u0316" * 80_000 + "\u0301" * 79_999: 1
    }
    rng = random.Random(0)
    marks = "\u0301\u0316\u0344\u0f73\u0f71\u05b0\uff9e\u0327"
    text = "".join(rng.choice("aｶ가é") + "".join(rng.choices(marks, k=n)) for n in range(0, 400, 3))
    assert count(text, normalize=form.lower()) == {unicodedata.normalize(form, text): 1}


def test_a_long_token_is_repaired_as_a_whole():
    pieces = [b"\xff", b"\xe2\x82", b"e", "\u0301".encode(), "\u1100\u1161".encode(), b"\xf0\x9f"]
    data = b"".join(random.Random(0).choices([*pieces, "\ufeff".encode()], k=200_000))
    expected = Counter(reference.tokens(data.decode(errors="replace")))
    assert count(data, errors="replace") == expected


@pytest.mark.parametrize("options", [{}, W, {"pattern": r"\S+"}, {"normalize": "none"}], ids=str)
def test_a_replaced_nul_is_a_blank(options):
    data = bytes(20 << 20) + b"error disk\nerror\0\0net\n"
    assert count(data, errors="replace", **options) == {"error": 2, "disk": 1, "net": 1}


def test_forgetting_stems_changes_nothing():
    text = " ".join(f"w{n % 150_000}ings" for n in range(300_000))
    found = count_in_order(text, language="en", stem=True, memory="128M", jobs=1)
    assert found == {f"w{n}ing": 2 for n in range(150_000)}


@pytest.mark.parametrize("language", FUNCTION_WORDS)
def test_each_built_in_stop_word_is_one_word(language):
    words = FUNCTION_WORDS[language].split()
    text = " ".join(f"porta{word}" if word[0] == "'" else word for word in words)
    assert count(text, language=language, lower=True).keys() - {"porta"} == set(words)
    assert count(text, language=language, stop_words="builtin").keys() <= {"porta"}


def test_the_catalogue_is_what_the_libraries_have():
    import Stemmer
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    assert {one.stemmer for one in LANGUAGES.values()} - {None} <= set(Stemmer.algorithms())
    codes = {one.dictionary or code for code, one in LANGUAGES.items() if one.forms}
    assert codes <= SUPPORTED_LANGUAGES
    assert FUNCTION_WORDS.keys() <= LANGUAGES.keys()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--language xx", ["--language", "en, ", "zh"]),
        ("--stem", ["--stem needs --language", "en, "]),
        ("--language zh --stem", ["no stemmer for Chinese", "en, "]),
        ("--language ja --lemma", ["no dictionary for Japanese", "en, "]),
        ("--language la --stop-words builtin", ["no built-in list for Latin", "en, "]),
        ("--stop-words builtin", ["needs --language"]),
        ("--language en --stem --lemma", ["--stem and --lemma"]),
        ("--normalize nfd", ["nfc, nfkc, none"]),
        ("--keep (", ["--keep"]),
    ],
)
def test_refusals(arguments, said):
    assert_refused(run("count", write("a", "a"), *arguments.split()), 2, *said)


def test_the_command_line():
    arguments = ["--language", "fr", "--stem", "--stop-words", "builtin", "--keep", "\\D+"]
    assert (
        output("count", *arguments, stdin="L'été, 2 chevaux et un cheval".encode()) == "cheval\t2\n"
    )


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"tokenizer": "words"}, ["the low", "don't go", "go 我们"]),
        ({"pattern": r"[\w']+"}, ["the low", "don't go", "go 我们"]),
        ({"pattern": r"\w[\w']*"}, ["the low", "don't go", "go 我们"]),
        ({"pattern": r"(?<!x )(\w[\w']*)"}, ["the low", "don't go", "go 我们"]),
        ({}, ["the low,", "don't go", "go 我们，北京"]),
    ],
    ids=str,
)
def test_where_punctuation_breaks(options, expected):
    text = "the low, tide + don't go 我们，北京 “far”"
    found = count(text, ngram=2, break_at="punctuation", **options)
    assert found == dict.fromkeys(expected, 1)


def test_the_check_of_utf8():
    rng = random.Random(0)
    good = "".join(rng.choices(["a" * 40, "é", "我", "𠀀", "\0"], k=900)).encode()
    for _ in range(300):
        data, (start, end) = bytearray(good), sorted(rng.sample(range(len(good)), 2))
        if rng.random() < 0.5:
            data[rng.randrange(len(data))] = rng.choice(b"\x80\xc0\xed\xff")
        part = data[start:end]
        assert is_utf8(data, start, end) == (part.decode(errors="ignore").encode() == part)
