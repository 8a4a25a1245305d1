"""Every comparison, with its goal. A goal is the peer's time over ours."""

import json
import os
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from bench.peers import GENERAL_PATTERN
from wordtally.options import flag

PYTHON = shlex.quote(sys.executable)
WORDTALLY = f"{PYTHON} -m wordtally"
COMMAND, LIBRARY = "wordtally", "library"
EVERY_PEER = ("clickhouse", "duckdb", "polars", "coreutils", "counter", "naive")
WORD_COUNT_GOALS = {"kjv": 5.5, "prose": 5.5, "world": 5.5, "code": 2.5, "ids": 3}
HADOOP_GOALS = {
    "wordcount": 100,
    "wordcount-mapred": 50,
    "wordcount-boundary": 50,
    "docwordcount": 50,
}
MODULES = {"clickhouse": "chdb", "duckdb": "duckdb", "polars": "polars", "sklearn": "sklearn"}


class Row(NamedTuple):
    """Commands are shell text, in which $IN and $OUT stand for the input and the output."""

    name: str
    source: Path
    ours: dict[str, str]  # the goal is for the first of these
    peers: dict[str, str]  # the fastest of these is the one to beat
    goal: float | None
    comparable: bool = True  # the peers' counts should equal ours
    others: tuple[str, ...] = ()  # peers that are only shown


def peers(*names, source="$IN"):
    script = shlex.quote(str(Path(__file__).with_name("peers.py")))
    return {name: f'{PYTHON} {script} {name} "{source}" "$OUT"' for name in names}


def databases(job):
    return peers(f"clickhouse-{job}", f"duckdb-{job}")


def library(function, source="$IN", **options):
    given = shlex.quote(json.dumps(options))
    return {LIBRARY: f'{PYTHON} -m bench.library {function} "{source}" "$OUT" {given}'}


def command(name="count", source="$IN", **options):
    given = [flag(key) + ("" if value is True else f"={value}") for key, value in options.items()]
    return {COMMAND: f'{WORDTALLY} {name} "{source}" -q -o "$OUT" {shlex.join(given)}'}


def ours(name="count", source="$IN", **options):
    """One job, through the command line and through the library."""
    options = {"sort": "word", **options}
    return command(name, source, **options) | library(name, source, **options)


def piped(commands):
    return {name: f'cat "$IN" | {text}' for name, text in commands.items()}


def word_count(name, source, goal):
    return Row(name, source, ours(), peers(EVERY_PEER[0]), goal, others=EVERY_PEER[1:])


def _word_counts(main):
    by_word = command(sort="word")
    unguarded = by_word[COMMAND].replace("-m wordtally", "-m bench.unguarded")
    for name, goal in WORD_COUNT_GOALS.items():
        source = main / f"{name}.txt"
        yield word_count(name, source, goal)
        yield Row(
            f"count order, {name}", source, command(), {"by word": by_word[COMMAND]}, 1 / 1.15
        )
        yield Row(f"safeguards, {name}", source, by_word, {"unguarded": unguarded}, 1 / 1.03)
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
    for name in ("once", "languages", "urls", "logs"):
        yield Row(f"untuned, {name}", others / f"{name}.txt", ours(), clickhouse, None)
    yield Row("untuned, short JSON", others / "posts.jsonl", ours(), clickhouse, None)
    yield Row("untuned, CSV", others / "posts.csv", ours(field="text"), clickhouse, None)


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
        Row("matrix", docs, library("matrix"), peers("sklearn"), 8),
        Row("a pattern", once, ours(pattern=GENERAL_PATTERN), peers("counter-pattern"), per_core),
    ]:
        yield row._replace(comparable=False)
    function = ours(tokenizer="bench.peers:cut_line")
    yield Row("a function", once, function, peers("counter-function"), per_core)


def all_rows(folder, hadoop):
    main, others = folder / "main", folder / "others"
    yield from _word_counts(main)
    yield from _inputs(main, others)
    yield from _tokens_and_measures(main, others)
    yield Row("merge", others / "days", ours("merge"), databases("merge"), 2)
    convert, writer = ours("show", format="parquet"), peers("pyarrow-writer")
    yield Row("writing Parquet", others / "code.tally", convert, writer, 0.8, comparable=False)
    for job, goal in HADOOP_GOALS.items() if hadoop else ():
        jobs = {COMMAND: f'{WORDTALLY} hadoop {job} "$IN" "$OUT"'} | library("hadoop", job=job)
        real = {"hadoop": f'{hadoop} {job} "$IN" "$OUT"'}
        yield Row(f"hadoop {job}", main / "kjv.txt", jobs, real, goal)
