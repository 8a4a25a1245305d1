"""Tallies that would add up to a wrong result are refused, with the reason."""

import json
import os
import shutil

import pytest
from helpers import ROOT, assert_refused, output, run, write

import wordtally as wt
from wordtally.engine import shards

RELEASED = ROOT / "tests/data/released"


def test_revisions_of_the_word_rules():
    new = wt.count_texts(["a"], tokenizer="words", lower=True)
    for call in (lambda *both: wt.merge(both, assume_same=True), wt.compare):
        with pytest.raises(wt.InputError, match="revisions 1 and 2"):
            call(RELEASED / "words.tally", new)


@pytest.mark.parametrize("source", ["f = lambda s: s.split(AT)", "def f(s): return s.split(AT)"])
def test_one_function_with_other_globals(source):
    def counted(separator):
        exec(source, scope := {"AT": separator, "__name__": "mine"})
        return wt.count_texts(["a,b;c"], tokenizer=scope["f"], jobs=1)

    assert wt.merge([counted(","), counted(",")]) == {"a": 2, "b;c": 2}
    both = [counted(","), counted(";")]
    with pytest.raises(wt.InputError, match=r"a value that it uses.*--assume-same"):
        wt.merge(both)
    assert wt.merge(both, assume_same=True).total() == 4
    with pytest.raises(wt.InputError, match="--assume-same"):
        wt.compare(*both)
    assert len(wt.compare(*both, assume_same=True)) == 4


def test_assume_same_waives_nothing_else():
    wt.count_texts(["A"], tokenizer=str.split).save("a.tally")
    wt.count_texts(["A"], tokenizer=lambda line: line.split()).save("b.tally")
    wt.count_texts(["A"], tokenizer=str.split, lower=True).save("c.tally")
    wt.count_texts(["A"]).save("d.tally")
    assert_refused(run("merge", "a.tally", "b.tally"), 1, "--assume-same")
    assert output("merge", "a.tally", "b.tally", "--assume-same") == "A\t2\n"
    assert_refused(run("merge", "a.tally", "c.tally", "--assume-same"), 1, "--lower")
    assert_refused(run("merge", "a.tally", "d.tally", "--assume-same"), 1, "--tokenizer")


def test_a_mapping_does_not_join_unlike_tallies():
    with pytest.raises(wt.InputError, match="--lower"):
        wt.merge([{"a": 1}, wt.count_texts(["a"]), wt.count_texts(["a"], lower=True)])


def halves(first, second, **options):
    return [wt.count(first, shard=(0, 2)), wt.count(second, shard=(1, 2), **options)]


def test_shards_of_other_content_with_equal_names_and_sizes():
    text = "same " * 50_000 + "{} " + "same " * 50_000
    days = [write(f"{day}/log", text.format(day)) for day in ("mon", "tue")]
    with pytest.raises(wt.InputError, match="another input"):
        wt.merge(halves(*days), assume_same=True)
    assert wt.merge(halves(*days) + halves(*reversed(days))).total() == 200_002
    shutil.copytree("mon", "copy", copy_function=shutil.copyfile)
    assert wt.merge(halves("mon", "copy")) == {"same": 100_000, "mon": 1}


@pytest.mark.parametrize("format", ["zip", "gztar"])
def test_shards_of_archives(format):
    for day in ("mon", "tue"):
        write("in/a.txt", "same same")
        write("in/b.txt", day)
        name = os.path.basename(shutil.make_archive(f"{day}/logs", format, "in"))
    assert wt.merge(halves(f"mon/{name}", f"mon/{name}")) == {"same": 2, "mon": 1}
    with pytest.raises(wt.InputError, match="another input"):
        wt.merge(halves(f"mon/{name}", f"tue/{name}"))


def test_shards_of_other_fields():
    write("a.jsonl", (json.dumps({"text": "a", "title": "b"}) + "\n") * 9)
    with pytest.raises(wt.InputError, match="another --field"):
        wt.merge(halves("a.jsonl", "a.jsonl", field="title"))


def test_a_large_input_is_known_by_its_times(monkeypatch):
    monkeypatch.setattr(shards, "MOST_BYTES_READ", 0)
    for folder in ("a", "b", "c"):
        os.utime(write(f"{folder}/log", "x y " * 9), (1e9, 1e9 + (folder == "c")))
    assert wt.merge(halves("a", "b")).total() == 18
    with pytest.raises(wt.InputError, match=r"other times.*--assume-same"):
        wt.merge(halves("a", "c"))
    assert wt.merge(halves("a", "c"), assume_same=True).total() == 18


def test_a_shard_of_the_first_release_with_one_of_today():
    today = wt.count(RELEASED / "input.txt", shard=(1, 2))
    with pytest.raises(wt.InputError, match="another version"):
        wt.merge([RELEASED / "shard-0.tally", today])
