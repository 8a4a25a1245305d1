"""What a tally records of the rules that shaped its words."""

import re
from importlib.metadata import version

import pytest
from helpers import ROOT, write

import wordtally as wt
from wordtally.options import Options, make_options, settings_of
from wordtally.options.words import options_of

RELEASED = ROOT / "tests/data/released"


def test_old_tallies_of_words_merge_only_with_each_other():
    old = RELEASED / "words.tally"
    copy = write("copy.tally", old.read_bytes())
    assert wt.merge([old, copy]) == {word: 2 * count for word, count in wt.load(old).items()}
    options = {"tokenizer": "words", "lower": True, "stop_words": RELEASED / "stop.txt"}
    new = wt.count(RELEASED / "input.txt", **options)
    with pytest.raises(wt.InputError, match=r"revisions 1 and 2 .* count the older corpus again"):
        wt.merge([old, new])


@pytest.mark.parametrize(
    ("options", "revision"),
    [({}, 1), ({"pattern": "(a)b"}, 1), ({"pattern": "(a)|(b)"}, 2), ({"language": "en"}, 2)],
)
def test_only_rules_that_changed_have_a_new_revision(options, revision):
    assert settings_of(make_options(options))["words_revision"] == revision


def test_the_versions_of_the_libraries_are_recorded():
    for options, libraries in [
        ({}, []),
        ({"language": "en", "stem": True}, ["PyStemmer", "icu4py"]),
        ({"language": "en", "lemma": True, "pattern": r"\pL+"}, ["regex", "simplemma"]),
    ]:
        wt.count(write("a", "a"), **options).save("a.tally")
        with open("a.tally", "rb") as file:
            listed = re.search(rb'"libraries": \[(.*?)\]', file.read())[1].decode()
        assert listed == ", ".join(f'"{name} {version(name)}"' for name in libraries)


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"language": "fr", "stem": True, "casefold": True, "stop_words": "builtin"},
        {"pattern": re.compile("a+", re.I), "keep": re.compile("a", re.A), "normalize": "none"},
        {"language": "tr", "tokenizer": "whitespace", "lower": True},
    ],
)
def test_settings_give_the_options_back(given):
    options = make_options(given)
    assert options_of(settings_of(options)).as_dict() == options.as_dict()


def test_options_that_cannot_be_known():
    many = [f"word{n}" for n in range(20_000)]
    assert options_of(settings_of(make_options({"stop_words": many}))) is None
    assert options_of(settings_of(make_options({"tokenizer": "shlex:split"}))) is None
    assert options_of(settings_of(Options()) | {"tokenizer": "words"}) is None


def test_shards_and_resumed_jobs_take_the_same_roots():
    name = write("a.txt", "Running runs 我们喜欢北京 the run\n" * 300)
    options = {"language": "en", "stem": True, "stop_words": "builtin", "split_size": 999}
    expected = {"run": 900, "我们": 300, "喜欢": 300, "北京": 300}
    assert wt.count(name, resume=True, scratch=".", **options) == expected
    assert wt.merge([wt.count(name, shard=(i, 2), **options) for i in (0, 1)]) == expected
