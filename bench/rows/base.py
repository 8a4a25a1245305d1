"""What a comparison is made of. A goal is the peer's time over ours."""

import json
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from wordtally.options import flag

PYTHON = shlex.quote(sys.executable)
WORDTALLY = f"{PYTHON} -m wordtally"
COMMAND, LIBRARY = "wordtally", "library"
EVERY_PEER = ("clickhouse", "duckdb", "polars", "coreutils", "counter", "naive")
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


def peers(*names, source="$IN", topic="counting"):
    """The commands that run these functions of bench/peers/TOPIC.py."""
    script = shlex.quote(str(Path(__file__).parent.parent / f"peers/{topic}.py"))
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
