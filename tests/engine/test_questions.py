"""Groups, phrases, breaks, totals and pairs: random corpora and options against the oracle."""

import json
import random
from itertools import groupby

import answers
import pytest
from helpers import assert_rows, plain_text, rounds, write

import wordtally as wt

pytestmark = [
    pytest.mark.usefixtures("cramped"),
    pytest.mark.filterwarnings("ignore::wordtally.LeftOutWarning"),
]
WORDS = [*"abc", "ab", "the", "The", "of", "é", "x\1", "\2", "a,", "(b", "q" * 23, "long" * 20]
GROUPS = ["", "a", "a\0", "a\1b", "a\2", "a\3", "a\4", "a b", "ab", "é", "\t\n", "=1", "g" * 300]
STOP_WORDS = ["the", "of"]


def random_text(rng, size):
    words = [
        rng.choice(WORDS) if rng.random() < 0.7 else f"w{rng.randrange(size)}" for _ in range(size)
    ]
    return "".join(word + rng.choice([*"      \n\r", "\r\n", "  "]) for word in words)


def random_corpus(rng, is_large):
    """Write a corpus: return the name of its groups, and its (group, name, text)."""
    size = rng.choice([0, 1, 8, 60]) if not is_large else 2500
    if rng.random() < 0.4:
        documents = [
            (f"{i % 3}", f"in/{i % 3}/{i}.txt", random_text(rng, rng.choice([0, 5, size, size])))
            for i in range(5)
        ]
        for _, name, text in documents:
            write(name, text)
        return "@folder", sorted(documents)
    groups = GROUPS + [f"g{i}" for i in range(300 * is_large)]
    documents = [
        (rng.choice(groups), f"in/a.jsonl:{i + 1}", random_text(rng, rng.choice([0, 3, 30])))
        for i in range(size // 4 + 12)
    ]
    write("in/a.jsonl", "".join(json.dumps({"g": g, "text": t}) + "\n" for g, _, t in documents))
    return "g", documents


def token_options(rng, has_neighbours):
    options = rng.choice(
        [{}, {}, {}, {"pattern": r"\w+"}, {"tokenizer": str.split}, {"lower": True}]
    )
    breaks = ["lines"] + ["punctuation"] * ("pattern" not in options)
    if rng.random() < 0.5:
        options["stop_words"] = STOP_WORDS
        breaks.append("stop-words")
    if has_neighbours and rng.random() < 0.5:
        options["break_at"] = rng.sample(breaks, rng.randint(1, len(breaks)))
    return options


def resources(rng, documents):
    size = sum(len(text) for _, _, text in documents)
    return {
        "jobs": rng.choice([1, 2, 3]),
        "memory": rng.choice(["1M", "1M", None]),
        "split_size": rng.choice([None, size // 3 + 1, size // 40 + 1]),
    }


def some(rng, **options):
    return {name: value for name, value in options.items() if rng.random() < 0.3}


def random_phrases(rng, documents):
    words = " ".join(text for _, _, text in documents).split() or ["a"]
    sizes = rng.choice([[1], [3], [1, 2, 3, 4, 5, 9, 14]])
    starts = [rng.randrange(len(words)) for _ in range(40)]
    return ["a b c ab a b", "c", *(" ".join(words[i : i + rng.choice(sizes)]) for i in starts)]


def random_question(rng, by, documents):
    options = some(rng, ngram=rng.choice([(2, 2), (1, 3), (4, 4)]))
    options |= some(rng, only=random_phrases(rng, documents))
    options |= token_options(rng, bool(options))
    options |= rng.choice([{}, {"by": by}, {"by": by}, {"per_document": True}])
    options |= some(rng, min_count=2, max_count=rng.choice([2, 9]), sort="word")
    if rng.random() < 0.2:
        return options | {"totals": True}
    measure = "tfidf" if "per_document" in options or rng.random() < 0.5 else "doc_freq"
    return options | some(rng, top=rng.choice([1, 4]), per_million=True, **{measure: True})


@pytest.mark.parametrize("seed", rounds(100))
def test_every_question(seed):
    rng = random.Random(seed)
    by, documents = random_corpus(rng, seed % 6 == 0)
    options = random_question(rng, by, documents)
    result = wt.count("in", **options, **resources(rng, documents))
    assert_rows(result, answers.rows(documents, **options))


@pytest.mark.parametrize("seed", rounds(20))
def test_saved_shards_answer_as_the_corpus_does(seed):
    rng = random.Random(seed)
    by, documents = random_corpus(rng, seed % 6 == 0)
    options = some(rng, ngram=(1, 2), only=random_phrases(rng, documents), doc_freq=True)
    options |= token_options(rng, "ngram" in options) | ({"by": by} if seed % 4 else {})
    for index in range(3):
        wt.count("in", shard=(index, 3), **options).save(f"{index}.tally")
    asked = some(rng, min_count=2, max_count=9, sort="word")
    asked |= some(rng, totals=True) or some(rng, top=2) | {"per_million": True}
    assert_rows(wt.merge("*.tally", **asked), answers.rows(documents, **options, **asked))


@pytest.mark.parametrize("seed", rounds(25))
def test_only_the_ngrams_that_repeat_are_counted(seed):
    rng = random.Random(seed)
    _, documents = random_corpus(rng, seed % 4 == 0)
    copies = documents[::3]
    if ":" in documents[0][1]:
        write("in/b.jsonl", "".join(json.dumps({"text": text}) + "\n" for _, _, text in copies))
    else:
        for n, (_, _, text) in enumerate(copies):
            write(f"in/copy-{n}.txt", text)
    documents += copies
    options = token_options(rng, True) | {"ngram": rng.choice([(4, 4), (4, 7), (13, 13)])}
    every = answers.rows(documents, **options)
    options |= {"min_count": rng.choice([2, 3])} | some(rng, top=5, per_million=True)
    result = wt.count("in", **options, **resources(rng, documents))
    assert_rows(result, answers.rows(documents, **options))
    assert result.stats["distinct"] == len(every)
    assert result.stats["tokens"] == sum(count for _, count in every)


def assert_scores(found, expected):
    assert [row[:-4] for row in found] == [row[:-4] for row in expected]
    figures = [[value for row in rows for value in row[-4:]] for rows in (found, expected)]
    assert figures[0] == pytest.approx(figures[1], abs=1e-9)


@pytest.mark.parametrize("seed", rounds(40))
def test_collocations(seed):
    rng = random.Random(seed)
    by, documents = random_corpus(rng, seed % 6 == 0)
    options = token_options(rng, True) | {"window": rng.choice([1, 2, 5])}
    options |= some(rng, by=by, word="a", min_count=2, max_count=9)
    limits = resources(rng, documents)
    in_order = list(wt.collocations("in", sort="word", **options, **limits))
    assert_scores(in_order, answers.pair_rows(documents, **options))

    top, expected = rng.choice([None, 3]), []
    for _, rows in groupby(in_order, lambda row: row[:-7]):
        expected += sorted(rows, key=lambda row: -row[-1])[:top]
    assert list(wt.collocations("in", top=top, **options, **limits)) == expected


@pytest.mark.parametrize("window", [1, 4])
def test_scores_are_those_of_nltk(window):
    collocations = pytest.importorskip("nltk.collocations")
    text, measures = plain_text(0, 1500, 400), collocations.BigramAssocMeasures
    finder = collocations.BigramCollocationFinder.from_words(text.split(), window_size=window + 1)
    finder.apply_word_filter({"w1"}.__contains__)
    rows = list(wt.collocations(write("a", text), window=window, stop_words=["w1"]))
    assert {row[:2]: row[2] for row in rows} == finder.ngram_fd
    for column, score in [
        (3, measures.pmi),
        (5, measures.student_t),
        (6, measures.likelihood_ratio),
    ]:
        expected = dict(finder.score_ngrams(score))
        assert {row[:2]: row[column] for row in rows} == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("split_size", [1, 3])
@pytest.mark.parametrize(
    "options",
    [
        {"ngram": (2, 3), "break_at": ["lines", "punctuation"], "stop_words": STOP_WORDS},
        {"ngram": (2, 2), "break_at": ["stop-words"], "stop_words": STOP_WORDS, "by": "@file"},
        {"only": ["a b", "b the c a", "c"], "stop_words": STOP_WORDS, "per_document": True},
    ],
)
def test_a_cut_at_every_byte(split_size, options):
    text = "the of a b the of the c a\r\nb, c\n\nof\na b c\rthe a (b c of"
    found = wt.count(write("a", text), per_million=True, split_size=split_size, jobs=2, **options)
    assert_rows(found, answers.rows([("a", "a", text)], per_million=True, **options))
