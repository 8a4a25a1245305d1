"""Every comparison, with its goal. A goal is the peer's time over ours."""

import os
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from bench.peers import GENERAL_PATTERN

PYTHON = shlex.quote(sys.executable)
WORDTALLY = f"{PYTHON} -m wordtally"
EVERY_PEER = ("clickhouse", "duckdb", "polars", "coreutils", "counter", "naive")
WORD_COUNT_GOALS = {"kjv": 5.5, "prose": 5.5, "world": 5.5, "code": 2.5, "ids": 3}
MODULES = {"clickhouse": "chdb", "duckdb": "duckdb", "polars": "polars", "sklearn": "sklearn"}


class Row(NamedTuple):
    """Commands are shell text, in which $IN and $OUT stand for the input and the output."""

    name: str
    source: Path
    ours: str
    peers: dict[str, str]  # the fastest of these is the one to beat
    goal: float | None
    comparable: bool = True  # the peers' counts should equal ours
    others: tuple[str, ...] = ()  # peers that are only shown


def function(name, source="$IN"):
    script = shlex.quote(str(Path(__file__).with_name("peers.py")))
    return f'{PYTHON} {script} {name} "{source}" "$OUT"'


def peers(*names):
    return {name: function(name) for name in names}


def both(job):
    return peers(f"clickhouse-{job}", f"duckdb-{job}")


def count(options="", sort="word"):
    return f'{WORDTALLY} count "$IN" -q --sort {sort} -o "$OUT" {options}'


def word_count(name, source, goal):
    return Row(name, source, count(), peers(EVERY_PEER[0]), goal, others=EVERY_PEER[1:])


def all_rows(folder, hadoop):
    main, others = folder / "main", folder / "others"
    prose, docs, once, small = (
        main / "prose.txt",
        main / "docs.jsonl",
        others / "once.txt",
        main / "small.txt",
    )
    clickhouse, library, cores = peers("clickhouse"), function("wordtally-library"), os.cpu_count()
    for name, goal in WORD_COUNT_GOALS.items():
        yield word_count(name, main / f"{name}.txt", goal)
    for name in WORD_COUNT_GOALS:
        yield Row(
            f"count order, {name}",
            main / f"{name}.txt",
            count(sort="count"),
            {"word order": count()},
            1 / 1.15,
        )
    unguarded = {"unguarded": count().replace("-m wordtally", "-m bench.unguarded")}
    for name in WORD_COUNT_GOALS:
        yield Row(f"safeguards, {name}", main / f"{name}.txt", count(), unguarded, 1 / 1.03)
    yield Row("start-up", small, count(), peers("counter"), 2)
    yield Row("start-up, library", small, library, peers("counter"), None)
    yield Row(
        "--memory 256M, ids", main / "ids.txt", count("--memory 256M"), peers("duckdb-256m"), 2
    )
    yield Row(
        "a folder",
        main / "tree",
        count("--errors replace --input-format text"),
        clickhouse,
        3,
        False,
    )
    yield Row("JSON lines", docs, count(), clickhouse, 2)
    yield Row("JSON lines, gzip", main / "docs.jsonl.gz", count(), clickhouse, 2)
    for name in ("prose", "world"):
        words = count("--tokenizer words --lower")
        yield Row(
            f"words, {name}", main / f"{name}.txt", words, peers("clickhouse-words"), 3, False
        )
    yield Row("bigrams", prose, count("--ngram 2"), peers("clickhouse-bigrams"), 2.5, False)
    yield Row("matrix", docs, function("wordtally-matrix"), peers("sklearn"), 8, False)
    yield Row("count_texts", prose, function("wordtally-texts"), peers("counter-texts"), 10)
    yield Row("wt.count", prose, library, peers("clickhouse", "duckdb"), 2)
    piped = {
        name: f'cat "$IN" | {function(name, "/dev/stdin")}' for name in ("clickhouse", "duckdb")
    }
    yield Row("standard input", prose, f'cat "$IN" | {count().replace("$IN", "-")}', piped, 2)
    yield Row("Parquet input", others / "prose.parquet", count(), peers("clickhouse", "duckdb"), 2)
    yield Row("merge", others / "days", count().replace(" count ", " merge "), both("merge"), 2)
    yield Row("--tokenizer line", prose, count("--tokenizer line"), both("line"), 2, False)
    yield Row("--doc-freq", docs, count("--doc-freq"), both("doc-freq"), 2, False)
    yield Row("--tfidf", docs, count("--tfidf --id-field id"), both("tfidf"), 2, False)
    for codec in ("bz2", "xz"):
        yield Row(
            f"reading {codec}", others / f"once.txt.{codec}", count(), peers("codec"), 0.8, False
        )
    convert = count("--format parquet").replace(" count ", " show ")
    yield Row(
        "writing Parquet", others / "code.tally", convert, peers("pyarrow-writer"), 0.8, False
    )
    by_function = count("--tokenizer bench.peers:cut_line")
    yield Row("a user's function", once, by_function, peers("counter-function"), 0.9 * cores)
    by_pattern = count(f"--pattern '{GENERAL_PATTERN}'")
    yield Row("a general pattern", once, by_pattern, peers("counter-pattern"), 0.9 * cores, False)
    for name in ("once", "languages", "urls", "logs"):
        yield Row(f"untuned, {name}", others / f"{name}.txt", count(), clickhouse, None)
    for job in (
        ("wordcount", "wordcount-mapred", "wordcount-boundary", "docwordcount") if hadoop else ()
    ):
        ours, theirs = (
            f'{program} {job} "$IN" "$OUT"' for program in (f"{WORDTALLY} hadoop", hadoop)
        )
        yield Row(
            f"hadoop {job}",
            main / "kjv.txt",
            ours,
            {"hadoop": theirs},
            100 if job == "wordcount" else 50,
        )
