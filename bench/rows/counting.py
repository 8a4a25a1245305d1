"""Plain counts, their inputs and their measures."""

import os

from bench.peers.counting import GENERAL_PATTERN
from bench.rows.base import (
    COMMAND,
    EVERY_PEER,
    WORDTALLY,
    Row,
    command,
    databases,
    library,
    ours,
    peers,
    piped,
    word_count,
)

WORD_COUNT_GOALS = {"once": 5, "kjv": 6, "prose": 6, "world": 6, "code": 3.5, "ids": 3}
UNTUNED_GOALS = {"languages": 5, "urls": 3.5, "logs": 3.5}
HADOOP_GOALS = {
    "wordcount": 100,
    "wordcount-mapred": 50,
    "wordcount-boundary": 50,
    "docwordcount": 50,
}


def _word_counts(main):
    by_word = command(sort="word")
    unguarded = by_word[COMMAND].replace("-m wordtally", "-m bench.unguarded")
    for name, goal in WORD_COUNT_GOALS.items():
        source = main / f"{name}.txt"
        row = word_count(name, source, goal)
        yield row if name == "once" else row._replace(others=())  # the chart is of this one
        yield Row(
            f"count order, {name}", source, command(), {"by word": by_word[COMMAND]}, 1 / 1.15
        )
        yield Row(f"safeguards, {name}", source, by_word, {"unguarded": unguarded}, 1 / 1.03)
    for name in ("once", "code"):
        two, one = command(sort="word", jobs=2), {"one": command(sort="word", jobs=1)[COMMAND]}
        yield Row(f"two workers, {name}", main / f"{name}.txt", two, one, 1.7)
    yield Row("start-up", main / "small.txt", ours(), peers("counter"), 2)
    yield Row("--memory 256M", main / "ids.txt", ours(memory="256M"), peers("duckdb-256m"), 2)
    yield Row(
        "wt.count", main / "prose.txt", library("count", sort="word"), peers(*EVERY_PEER[:2]), 2
    )


def _inputs(main, others):
    prose, clickhouse = main / "prose.txt", peers("clickhouse")
    as_text = ours(errors="replace", input_format="text")
    yield Row("a folder", main / "tree", as_text, clickhouse, 3, comparable=False)
    yield Row("JSON lines", main / "docs.jsonl", ours(), clickhouse, 2)
    yield Row("JSON lines, gzip", main / "docs.jsonl.gz", ours(), clickhouse, 2)
    yield Row("count_texts", prose, library("count_texts"), peers("counter-texts"), 10)
    readers = piped(peers(*EVERY_PEER[:2], source="/dev/stdin"))
    yield Row("standard input", prose, piped(ours(source="-")), readers, 2)
    yield Row("Parquet input", others / "prose.parquet", ours(), peers(*EVERY_PEER[:2]), 2)
    for codec in ("bz2", "xz"):
        source = others / f"once.txt.{codec}"
        yield Row(f"reading {codec}", source, ours(), peers("codec"), 0.8, comparable=False)
    for name, goal in UNTUNED_GOALS.items():
        yield Row(f"untuned, {name}", others / f"{name}.txt", ours(), clickhouse, goal)
    yield Row("untuned, short JSON", others / "posts.jsonl", ours(), clickhouse, 2)
    yield Row("CSV, articles", main / "articles.csv", ours(), clickhouse, 2.5)
    yield Row("CSV, short rows", others / "posts.csv", ours(), clickhouse, 2.5)


def _tokens_and_measures(main, others):
    """The peers' tokens or columns differ a little from ours, so their outputs are not compared."""
    prose, docs, once = main / "prose.txt", main / "docs.jsonl", others / "once.txt"
    words, per_core = ours(tokenizer="words", lower=True), 0.9 * os.cpu_count()
    for row in [
        Row("words, prose", prose, words, peers("clickhouse-words"), 3),
        Row("words, world", main / "world.txt", words, peers("clickhouse-words"), 3),
        Row("bigrams", prose, ours(ngram=2), peers("clickhouse-bigrams"), 2.5),
        Row("--tokenizer line", prose, ours(tokenizer="line"), databases("line"), 2),
        Row("--doc-freq", docs, ours(doc_freq=True), databases("doc-freq"), 2),
        Row("--tfidf", docs, ours(tfidf=True, id_field="id"), databases("tfidf"), 2),
        Row("matrix", docs, library("matrix"), peers("sklearn"), 10),
        Row("a pattern", once, ours(pattern=GENERAL_PATTERN), peers("counter-pattern"), per_core),
    ]:
        yield row._replace(comparable=False)
    function = ours(tokenizer="bench.peers.counting:cut_line")
    yield Row("a function", once, function, peers("counter-function"), per_core)


def rows(main, others):
    yield from _word_counts(main)
    yield from _inputs(main, others)
    yield from _tokens_and_measures(main, others)
    yield Row("merge", others / "days", ours("merge"), databases("merge"), 2)
    convert, writer = ours("show", format="parquet"), peers("pyarrow-writer")
    yield Row("writing Parquet", others / "code.tally", convert, writer, 0.8, comparable=False)


def hadoop_rows(main, hadoop):
    for job, goal in HADOOP_GOALS.items():
        jobs = {COMMAND: f'{WORDTALLY} hadoop {job} "$IN" "$OUT"'} | library("hadoop", job=job)
        real = {"hadoop": f'{hadoop} {job} "$IN" "$OUT"'}
        yield Row(f"hadoop {job}", main / "kjv.txt", jobs, real, goal)
