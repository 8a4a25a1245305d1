"""Random text, options and resources against the reference."""

import csv
import gzip
import json
import random
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import reference
from helpers import assert_rows, plain_text, random_text, rounds, write

import wordtally as wt
from wordtally._native.core.kernel import kernels

pytestmark = pytest.mark.usefixtures("cramped")
PATTERNS = [
    *[
        r"\w+",
        r"(?u)\b\w\w+\b",
        r"[a-z]{2,}",
        r"[^\W\d]+",
        r"\S+",
        r"(?i)[a-f]+",
        r"(?a)\w+",
        r"\b[a-z]+\b",
        r"\w+(?:'\w+)?",
    ],
    *[
        r"(\w)(\w)",
        r"\w\s\w",
        r"^\S+",
        r"\S+$",
        r".{3}",
        r"x*(1)?",
        r"(?<=q)\w+",
        r"(?<!\S)\w",
        r"\B\w",
        r"\W+",
        r"(\w)\1",
        r"[^,]+",
    ],
]


def token_options(rng):
    options = rng.choice(
        [
            {},
            {},
            {"tokenizer": "words"},
            {"tokenizer": "words"},
            {"tokenizer": "line"},
            {"tokenizer": lambda line: line.split("a")},
            {"pattern": rng.choice(PATTERNS)},
            {"pattern": rng.choice(PATTERNS)},
        ]
    )
    if rng.random() < 0.4:
        options["lower"] = True
    if rng.random() < 0.3:
        options["stop_words"] = ["The", "a", "cafe\u0301", "q" * 24, "long" * 30, "don't"]
    if rng.random() < 0.4:
        options["ngram"] = rng.choice([(2, 2), (1, 3), (3, 3), (13, 13), (2, 5)])
    return options


def result_options(rng):
    options = rng.choice(
        [
            {},
            {},
            {"doc_freq": True},
            {"per_document": True},
            {"tfidf": True},
            {"tfidf": True, "weighting": "log10"},
        ]
    )
    extras = {"sort": "word", "top": rng.choice([1, 3, 5000]), "min_count": 2, "per_million": True}
    return options | {name: value for name, value in extras.items() if rng.random() < 0.25}


def resources(rng, size):
    return {
        "jobs": rng.choice([1, 2, 3]),
        "memory": rng.choice(["1M", "1M", "4M", None]),
        "split_size": rng.choice([None, size // 3 + 1, size // 40 + 1]),
    }


def stored(rng, texts):
    """Write the texts in some container: (the options that read it, its documents)."""
    form = rng.choice(["files", "files", "gzip", "utf-16", "lines", "jsonl", "csv", "parquet"])
    numbered = [(f"in/all.{form}:{i}", text) for i, text in enumerate(texts, 1)]
    Path("in").mkdir()
    if form == "jsonl":
        lines = [json.dumps({"text": text}, ensure_ascii=rng.random() < 0.5) for text in texts]
        write("in/all.jsonl", rng.choice(["\n", "\r\n", "\n\n"]).join(lines))
        return {}, numbered
    if form == "csv":
        with open("in/all.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("n", "text"), *enumerate(texts)])
        return {"field": "text"}, numbered
    if form == "parquet":
        pq.write_table(pa.table({"text": texts}), "in/all.parquet", row_group_size=2)
        return {}, numbered
    if form == "lines":
        name = (
            write("in/all.gz", gzip.compress("".join(texts).encode()))
            if rng.random() < 0.3
            else None
        )
        name = name or write("in/all", "".join(texts))
        lines = reference.lines_of("".join(texts))
        return {"documents": "lines"}, [(f"{name}:{i}", line) for i, line in enumerate(lines, 1)]
    documents = []
    for i, text in enumerate(texts):
        data = text.encode("utf-16" if form == "utf-16" else "utf-8")
        name = (
            write(f"in/{i:03}.gz", gzip.compress(data))
            if form == "gzip"
            else write(f"in/{i:03}", data)
        )
        documents.append((name, text))
    return {"encoding": "utf-16"} if form == "utf-16" else {}, documents


@pytest.mark.parametrize("seed", rounds(150))
def test_every_option_in_every_container(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setenv("WORDTALLY_KERNEL", rng.choice(kernels()))
    sizes = [
        9,
        30,
        *rng.choices([0, 1, 30, 300, 6000 if seed % 3 == 0 else 50], k=rng.randrange(5)),
    ]
    texts = [random_text(rng, size) + "\n" * (size == 9) for size in sizes]
    reading, documents = stored(rng, texts)
    options = token_options(rng) | result_options(rng)
    result = wt.count("in", **reading, **options, **resources(rng, sum(map(len, texts))))
    assert_rows(result, reference.rows(documents, **options))


@pytest.mark.parametrize("seed", rounds(25))
def test_strings_and_columns(seed):
    rng = random.Random(seed)
    texts = [random_text(rng, rng.choice([0, 3, 40])) for _ in range(rng.choice([2, 200]))]
    options = token_options(rng) | result_options(rng)
    column = rng.choice([list, iter, pa.array])(texts)
    result = wt.count_texts(column, **options, **resources(rng, sum(map(len, texts))))
    assert_rows(result, reference.rows([(str(i), t) for i, t in enumerate(texts, 1)], **options))


@pytest.mark.parametrize("pattern", PATTERNS)
def test_each_pattern(pattern):
    text = random_text(random.Random(pattern), 1500)
    assert wt.count(write("a", text), pattern=pattern) == Counter(
        reference.tokens(text, pattern=pattern)
    )


@pytest.mark.parametrize("split_size", [1, 2, 7])
@pytest.mark.parametrize(
    "options", [{}, {"ngram": (2, 4), "doc_freq": True}, {"tokenizer": "line"}]
)
def test_a_cut_at_every_byte(split_size, options):
    text = random_text(random.Random(split_size), 60) + "a\r\n\r\nb\r"
    result = wt.count(write("a", text), split_size=split_size, jobs=2, **options)
    assert_rows(result, reference.rows([("a", text)], **options))


@pytest.mark.parametrize(
    ("extension", "options"),
    [
        ("tsv", {}),
        ("tsv", {"sort": "word"}),
        ("csv", {"ngram": (2, 2)}),
        ("jsonl.gz", {"tfidf": True, "top": 9000}),
        ("parquet", {"per_million": True}),
        ("tally", {"doc_freq": True}),
    ],
)
def test_bytes_do_not_depend_on_resources(options, extension, monkeypatch):
    documents = [(write(f"in/{i}", t := plain_text(i, 40_000, 10**6)), t) for i in range(3)]
    written = set()
    for kernel, limits in [
        (kernels()[0], {}),
        (kernels()[-1], {"memory": "1M", "jobs": 3, "split_size": "20K"}),
    ]:
        monkeypatch.setenv("WORDTALLY_KERNEL", kernel)
        result = wt.count("in", output=f"out.{extension}", **options, **limits)
        written.add(Path(f"out.{extension}").read_bytes())
    assert len(written) == 1
    assert result.stats["spills"] > 3
    assert result.stats["merge_passes"] > 0
    assert_rows(result, reference.rows(documents, **options))


@pytest.mark.parametrize("seed", rounds(12))
def test_merged_shards_equal_the_whole(seed):
    rng = random.Random(seed)
    texts = [random_text(rng, rng.choice([1, 30, 900])) for _ in range(rng.choice([1, 4]))]
    reading, documents = stored(rng, texts)
    options = token_options(rng) | {"doc_freq": rng.random() < 0.5}
    shards = rng.choice([2, 3, 7])
    for index in range(shards):
        wt.count("in", shard=(index, shards), **reading, **options).save(f"{index}.tally")
    assert_rows(wt.merge("*.tally"), reference.rows(documents, **options))


def test_shards_of_lines_keep_their_numbers():
    text = plain_text(0, 300, 50)
    name, options = write("a", text), {"per_document": True, "documents": "lines"}
    parts = [
        row for i in range(3) for row in wt.count(name, shard=(i, 3), split_size=99, **options)
    ]
    assert parts == list(wt.count(name, **options))


def test_map_reduce_sums_any_integers_under_any_keys():
    def mapper(line):
        for word in line.split():
            yield word[1:3], len(word) - 4
        yield "", 1
        yield " \0\n", 2**40
        yield "zero", 0

    text, expected = plain_text(1, 5000, 10**5), Counter()
    for line in text.splitlines():
        for key, value in mapper(line):
            expected[key] += value
    result = wt.map_reduce(mapper, write("a", text), split_size=3000, jobs=2, memory="1M")
    assert list(result.items()) == reference.ordered(expected)
    table = wt.map_reduce(mapper, "a", per_document=True)
    assert list(table) == [("a", *row) for row in reference.ordered(expected)]


def test_counts_past_64_bits_are_an_error():
    with pytest.raises(wt.Error, match="64 bits"):
        wt.map_reduce(lambda line: [("a", 2**62)], write("a", "1\n2\n3\n"))


@pytest.mark.parametrize("options", [{}, {"ngram": (2, 2)}, {"per_document": True, "lower": True}])
def test_long_keys_and_long_common_prefixes(options):
    words = ["x" * size + end for size in (65_534, 65_535, 300_000) for end in ("", "a", "É")]
    words += ["y" * size for size in range(1, 400)] + ["z" * 300 + f"{i}" for i in range(3000)]
    text = " ".join(random.Random(0).sample(words * 2, 2 * len(words)))
    result = wt.count(write("a", text), memory="4M", jobs=2, split_size="100K", **options)
    assert_rows(result, reference.rows([("a", text)], **options))


def test_a_huge_token_in_the_middle_of_a_document():
    text = plain_text(0, 250_000, 99) + "x" * 5_000_000 + " w1 w2"
    result = wt.count(
        write("a", text), doc_freq=True, ngram=(1, 2), memory="1M", jobs=1, split_size="99M"
    )
    assert_rows(result, reference.rows([("a", text)], doc_freq=True, ngram=(1, 2)))
