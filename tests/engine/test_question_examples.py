"""Questions as users ask them: worked examples, the manual's recipes, and bad input."""

import json
import struct
from pathlib import Path

import pytest
from helpers import ROOT, assert_refused, output, plain_text, run, run_page, tsv, write

import wordtally as wt

LEAK = "the quick brown fox jumps over the lazy dog and runs far away"


def records(path, rows):
    return write(path, "".join(json.dumps(row) + "\n" for row in rows))


def test_rates_are_per_million_words_of_each_document():
    write("in/1", "a b")
    write("in/2", "a b c d e f g h")
    rows = wt.count("in", per_document=True, per_million=True)
    assert [row[-1] for row in rows if row[1] == "a"] == [500_000, 125_000]


def test_rates_count_the_words_that_were_dropped():
    write("a", "salt of the earth")
    wt.count("a", stop_words=["of", "the"], ngram=2).save("a.tally")
    assert list(wt.merge(["a.tally"] * 2, per_million=True)) == [("salt earth", 2, 250_000)]


def test_old_tallies_give_rates_only_if_they_know_their_running_words():
    released = ROOT / "tests/data/released"
    rows = list(wt.merge(released / "plain.tally", per_million=True))
    assert sum(row[-1] for row in rows) == pytest.approx(1e6)
    assert_refused(run("show", released / "bigrams.tally", "--per-million"), 1, "count the corpus")


def test_stop_words_break_ngrams_only_if_asked():
    write("a", "salt of the earth")
    command = "count", "a", "--ngram", 2, "--stop-words", write("stop", "of\nthe\n")
    assert output(*command) == "salt earth\t1\n"
    assert output(*command, "--break-at", "stop-words", "--break-at", "lines") == ""


def test_punctuation_between_words_breaks_pairs():
    options = {"tokenizer": "words", "break_at": "punctuation", "sort": "word"}
    rows = wt.collocations(texts=["low tide, calm sea - deep (dark) water", "again"], **options)
    assert [row[:2] for row in rows] == [("calm", "sea"), ("low", "tide")]


def test_a_tally_with_groups_has_a_version_of_its_own():
    name = records("a.jsonl", [{"g": "x", "text": "a"}])
    for options, version in [({}, 1), ({"by": "g"}, 2)]:
        wt.count(name, output="a.tally", **options)
        assert struct.unpack_from("<I", Path("a.tally").read_bytes(), 8) == (version,)


def test_bytes_of_a_tally_with_groups_do_not_depend_on_resources(cramped):
    rows = ({"g": f"g{i % 150}", "text": plain_text(i, 100, 10**6)} for i in range(600))
    name, saved = records("a.jsonl", rows), set()
    for limits in [{}, {"memory": "1M", "jobs": 3, "split_size": "20K"}]:
        result = wt.count(name, by="g", doc_freq=True, output="a.tally", **limits)
        saved.add(Path("a.tally").read_bytes())
    assert len(saved) == 1
    assert result.stats["spills"] > 3
    assert result.stats["distinct"] == len(result)


def test_names_of_groups_stay_text():
    name = records("a.jsonl", [{"g": "=1+1", "text": "a"}, {"g": "x\ty\n", "text": "b"}])
    assert output("count", name, "--by", "g") == "=1+1\ta\t1\nx\\ty\\n\tb\t1\n"
    assert "\n'=1+1,a,1" in output("count", name, "--by", "g", "--format", "csv")


@pytest.mark.parametrize(
    "saved",
    [b"Low tide\nsea\n", b"\xef\xbb\xbfLow tide\r\n\r\n sea \r\nsea", b"Low\ttide\rsea\r"],
)
@pytest.mark.filterwarnings("error")
def test_a_list_as_people_save_it(saved):
    found = wt.count(write("a", "low\ntide at sea sea"), only=write("list", saved), lower=True)
    assert found == {"low tide": 1, "sea": 2}


@pytest.mark.parametrize(
    "options", [{"tokenizer": "gpt2"}, {"language": "en", "stem": True}, {"tokenizer": "line"}]
)
def test_a_tally_is_a_list_of_its_own_words(options):
    text = "They agreed\nto universities\nby the sea"
    listed = wt.count(write("list", text), ngram=2, output="list.tally", **options)
    write("a", f"1\n{text}\n2")
    assert wt.count("a", only="list.tally", **options) == listed
    assert wt.count("a", only=listed, **options) == listed


def test_phrases_of_pre_tokens_and_of_whole_documents():
    texts = ["low tide", "a low tide", "low tide"]
    assert wt.count_texts(texts, only=[" tide"], tokenizer="gpt2") == {" tide": 3}
    assert wt.count_texts(texts, only=["low tide"], tokenizer="document") == {"low tide": 2}


def test_a_long_phrase_is_found_across_splits():
    text = plain_text(0, 9000, 10**6)
    phrase = " ".join(text.split()[500:5500])
    found = wt.count(write("a", text * 2), only=[phrase, "w"], split_size="9K", jobs=2)
    assert found == {phrase: 2}


@pytest.mark.parametrize("options", [{}, {"per_document": True}, {"doc_freq": True}])
def test_scratch_follows_the_list(options):
    name = records("a.jsonl", ({"text": f"w{i} x y z"} for i in range(20_000)))
    result = wt.count(name, only=["w7 x y"], **options)
    assert len(result) == 1
    assert result.stats["shuffled_bytes"] < 500


def test_a_phrase_with_no_tokens_is_reported():
    write("list", "tide\n\n?!\n--\n")
    done = run("count", write("a", "tide"), "--only", "list", "--tokenizer", "words", "-q")
    assert (done.returncode, done.stdout) == (0, "tide\t1\n")
    assert "2 phrases of list with no tokens; the first is line 3, '?!'" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("count a --only missing", 1, "cannot read the phrases"),
        ("count a --only wide", 1, "save the file as UTF-8"),
        ("count a --only empty", 1, "holds no phrase"),
        ("count a --only list --ngram 3", 1, "fewer than 3 tokens"),
        ("count a --only long", 1, "10,001 tokens"),
        ("count a --only list -o list", 2, "list"),
        ("count a --break-at lines", 2, "needs --ngram"),
        ("count a --ngram 2 --break-at stop-words", 2, "needs --stop-words"),
        ("count a --ngram 2 --break-at commas", 2, "stop-words, lines, punctuation"),
        ("count a --ngram 2 --break-at lines --tokenizer gpt2", 2, "--documents lines"),
        ("count a --totals --top 3", 2, "not --top"),
        ("count a --totals -o x.tally", 2, "another format"),
        ("count a --min-count 3 --max-count 2", 2, "no word would be kept"),
        ("count a --by @file --per-document", 2, "groups or documents"),
        ("count a --by @file --tfidf", 1, "only one"),
        ("count huge.jsonl --by g", 1, "at most 65,536"),
        ("collocations a --tokenizer document", 2, "one token"),
        ("collocations a --window 0", 2, "1 or more"),
        ("collocations a --window 101", 2, "at most 100"),
        ("collocations a --word low-tide --tokenizer words", 2, "2 tokens"),
        ("collocations a --ngram 2", 2, "--ngram"),
        ("collocations a -o x.tally", 2, "another format"),
    ],
)
def test_what_has_no_meaning_is_refused(arguments, status, words):
    files = {"a": "low tide", "list": "low tide", "empty": "\n", "long": "a " * 10_001}
    for name, content in {**files, "wide": "tide".encode("utf-16")}.items():
        write(name, content)
    records("huge.jsonl", [{"g": "x" * 70_000, "text": "a"}])
    assert_refused(run(*arguments.split()), status, words)
    assert Path("list").read_bytes() == b"low tide"


@pytest.mark.parametrize(
    ("options", "words"),
    [({"by": "@file"}, "--by"), ({"only": ["a"]}, "--only"), ({"max_count": 1}, "--max-count")],
)
def test_tallies_of_different_questions_do_not_merge(options, words):
    tallies = [wt.count(write("a", "a b b")), wt.count("a", **options)]
    with pytest.raises(wt.InputError, match=words):
        wt.merge(tallies)


def test_an_empty_corpus_has_totals_and_no_pairs():
    assert output("count", write("a", ""), "--totals") == "0\t0\n"
    assert output("count", "a", "--totals", "--by", "@file") == "a\t0\t0\n"
    assert output("collocations", "a") == ""


def test_the_recipes():
    posts = [
        ("p1", "web", "1994-01-02", f"Look: {LEAK.title()}!"),
        ("p2", "web", "1999-05-06", "Low tide"),
        ("p3", "books", "2003-07-08", "Low tide"),
    ]
    records(
        "posts.jsonl", (dict(zip(["id", "source", "date", "text"], p, strict=True)) for p in posts)
    )
    write("benchmark.txt", f"Why does {LEAK}?\n")
    line = '10.0.0.1 - - [10/Oct/2020:{}:55:36 +0000] "GET / HTTP/1.1" {} 512\n'
    write("access.log", "".join(map(line.format, ["09", "13", "13", "13"], [200, 404, 200, 404])))
    run_page("docs/questions.md")
    expected = {
        "leaked.tsv": tsv([(LEAK, 1, 1)]),
        "holders.tsv": tsv([("p1", LEAK, 1)]),
        "sources.csv": "group,tokens,distinct\nbooks,2,2\nweb,16,15\n",
        "decades.tsv": tsv([(199, "tide", 1, 62500.0), (200, "tide", 1, 500000.0)]),
        "hours.tsv": tsv([("09", 200, 1), (13, 404, 2), (13, 200, 1)]),
    }
    assert {name: Path(name).read_text("utf-8-sig") for name in expected} == expected
    assert json.loads(Path("duplicates.jsonl").read_bytes()) == {"word": "Low tide", "count": 2}


def test_comparing_corpora_keeps_an_ngram_that_each_has_once():
    sides = write("a", "a b c d"), write("b", "a b c d e")
    assert [row[:3] for row in wt.compare(*sides, ngram=4, min_count=2)] == [("a b c d", 1, 1)]
