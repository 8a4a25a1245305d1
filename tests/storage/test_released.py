"""Tallies that version 0.1.0 wrote open whole, and merge with those of today."""

import gzip
import json
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, output

import wordtally as wt
from wordtally.storage.blobs import Blob
from wordtally.storage.runs import RunWriter, open_run, read_run

RELEASED = ROOT / "tests/data/released"
NAMES = [line.split("|")[0] for line in (RELEASED / "options.txt").read_text().splitlines()]


def rows_of(name):
    return gzip.decompress((RELEASED / f"{name}.tsv.gz").read_bytes()).decode()


@pytest.mark.parametrize("name", NAMES)
def test_each_opens_whole(name):
    shown = output("show", RELEASED / f"{name}.tally")
    assert sorted(shown.split("\n")) == sorted(rows_of(name).split("\n"))


def test_they_merge_with_each_other_and_with_new_ones():
    plain = wt.load(RELEASED / "plain.tally")
    assert wt.merge([RELEASED / "shard-0.tally", RELEASED / "shard-1.tally"]) == plain
    twice = {word: 2 * count for word, count in plain.items()}
    assert wt.merge([plain, wt.count(RELEASED / "input.txt")]) == twice
    shutil.copy(RELEASED / "words.tally", "copy.tally")
    words = wt.load("copy.tally")
    assert wt.merge([RELEASED / "words.tally", "copy.tally"]).total() == 2 * words.total()


def test_a_setting_that_a_tally_lacks_has_its_default():
    data = (RELEASED / "plain.tally").read_bytes()
    run, header = open_run(Blob("", len(data), data), "plain")
    fields = json.loads(header) | {"settings": {}}
    with Path("bare.tally").open("wb") as file:
        writer = RunWriter(file.write, json.dumps(fields).encode())
        for batch in read_run(run):
            writer.add(batch)
        writer.finish(lambda: Blob("", 0))
    assert wt.merge(["bare.tally", RELEASED / "plain.tally"]).total() == 2 * run.total


def test_a_fitted_vectorizer_opens():
    """Version 0.1.0 pickled these attributes."""
    from wordtally.sklearn import TallyVectorizer

    names = "tokenizer pattern stop_words max_features vocabulary jobs memory scratch"
    state = dict.fromkeys(names.split()) | {"lower": True, "ngram": 1, "min_df": 1, "max_df": 1.0}
    state |= {"tfidf": False, "weighting": "sklearn", "words_": ["a", "b"], "n_documents_": 1}
    vectorizer = TallyVectorizer.__new__(TallyVectorizer)
    vectorizer.__setstate__(state)
    assert vectorizer.transform(["B b c"]).toarray().tolist() == [[0, 2]]
