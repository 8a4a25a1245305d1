"""Each folder of cases/ holds arguments, input, and what Hadoop 3.5.0 wrote for them."""

import gzip
import os
import random
import shlex
import shutil
from collections import Counter
from pathlib import Path

import pytest
import reference
from helpers import assert_refused, output, plain_text, random_text, rounds, run, tsv, write

import wordtally as wt
from wordtally._native.core.columns import Numbers, Text
from wordtally.hadoop.job import _format
from wordtally.hadoop.settings import Settings
from wordtally.storage.parts import read_part
from wordtally.storage.scratch import Scratch

CASES = sorted(Path(__file__).with_name("cases").iterdir())


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def part():
    return Path("out/part-r-00000").read_text("utf-8")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_bytes_are_hadoops(case):
    shutil.copytree(case / "input", "input")
    output("hadoop", *shlex.split((case / "args").read_text("utf-8")))
    assert contents("output") == contents(case / "expected")
    assert sorted(os.listdir()) == ["input", "output"]


@pytest.mark.usefixtures("cramped")
@pytest.mark.parametrize("seed", rounds(12))
def test_jobs_spill_and_partition(seed):
    rng = random.Random(seed)
    job, reducers = (
        ["wordcount", "wordcount-boundary", "docwordcount"][seed % 3],
        rng.choice([1, 2, 7]),
    )
    expected, lines = Counter(), 0
    for name in "abc":
        text = random_text(rng, 2000) + plain_text(seed, rng.choice([0, 20_000]), 10**7)
        write(f"in/{name}", text)
        for line in reference.lines_of(text.removeprefix("\ufeff")):
            if job == "wordcount":
                pieces = filter(None, reference.re.split("[ \t\f]", line))
            else:
                pieces = reference.boundary_pieces(line)
            expected.update(piece + f"#####{name}" * (job == "docwordcount") for piece in pieces)
            lines += 1
    settings = {
        "mapreduce.job.reduces": reducers,
        "mapreduce.input.fileinputformat.split.maxsize": 5001,
    }
    counters = wt.hadoop_job(job, "in", "out", settings, memory="1M", jobs=2)
    rows = reference.ordered(expected, "word")
    for reducer in range(reducers):
        share = [row for row in rows if reference.hadoop_reducer(row[0], reducers) == reducer]
        assert Path(f"out/part-r-{reducer:05}").read_bytes() == tsv(share).encode()
    assert counters["Map input records"] == lines
    assert counters["Map output records"] == counters["Combine input records"] == expected.total()
    assert counters["Reduce output records"] == len(rows) <= counters["Reduce input records"]
    assert counters["Bytes Read"] == sum(map(len, contents("in").values()))
    assert counters["Bytes Written"] == sum(map(len, contents("out").values()))


def test_a_count_past_31_bits():
    (written,), _ = _format(Settings(), [(Text.of([b"a"]), Numbers.of([2**31 + 5]))], Scratch(None))
    assert b"".join(read_part(written)) == b"a\t2147483653\n"


@pytest.mark.parametrize(
    ("name", "data", "options", "message"),
    [
        ("a", "café cafè".encode("latin-1"), [], "--errors replace"),
        ("a", "text".encode("utf-16"), [], "UTF-16"),
        ("a", "text".encode("utf-16"), ["--errors", "replace"], "UTF-16"),
        ("a.gz", gzip.compress(b"some text", mtime=0)[:-3], [], "cut short"),
        ("sub/a", b"a", [], "recursive"),
    ],
)
def test_a_failed_job_leaves_no_output(name, data, options, message):
    write(f"in/{name}", data)
    assert_refused(run("hadoop", "wordcount", "in", "out", *options), 1, message)
    assert os.listdir() == ["in"]


def test_invalid_bytes_can_be_replaced():
    output("hadoop", "wordcount", write("a", b"caf\xe9\0"), "out", "--errors", "replace")
    assert part() == "caf\ufffd\0\t1\n"


def test_a_file_that_two_inputs_match_counts_once():
    write("in/a", "a")
    assert "\t\tMap input records=1\n" in run("hadoop", "wordcount", "in,in/*", "out").stderr
    assert part() == "a\t1\n"


def test_files_of_one_name_are_told_apart():
    wt.hadoop_job("docwordcount", [write(name, "w") for name in ("x/a", "y/a", "y/b")], "out")
    assert part() == "w#####b\t1\nw#####x/a\t1\nw#####y/a\t1\n"


def test_an_existing_output_is_untouched():
    write("out/old", "old")
    assert_refused(run("hadoop", "wordcount", write("a", "a"), "out"), 1, "out", "exists")
    assert contents("out") == {"old": b"old"}


@pytest.mark.parametrize(
    "setting", ["mapreduce.job.reduces=0", "mapreduce.output.fileoutputformat.compress=true", "x"]
)
def test_refused_settings(setting):
    assert_refused(
        run("hadoop", "wordcount", "-D", setting, write("a", "a"), "out"), 2, setting.split("=")[0]
    )


def test_ignored_settings():
    output(
        "hadoop",
        "wordcount",
        "-Dmapreduce.job.name=x",
        "-D",
        "mapreduce.map.memory.mb=9",
        write("a", "a"),
        "out",
    )
    assert part() == "a\t1\n"


def test_explain():
    shown = output("explain", "I love Hadoop as much as I love AI")
    assert "<I,1> <love,1> <Hadoop,1> <as,1> <much,1> <as,1> <I,1> <love,1> <AI,1>" in shown
    assert shown.split("REDUCE")[1].split()[-6:] == [
        "<AI,1>",
        "<Hadoop,1>",
        "<I,2>",
        "<as,2>",
        "<love,2>",
        "<much,1>",
    ]
    shown = output(
        "explain", "--file", write("a", "x y x"), write("b", "x"), "--no-combiner", "--reducers", 2
    )
    assert "COMBINE" not in shown
    assert f"reducer {reference.hadoop_reducer('x', 2)}: <x,[1,1,1]>" in shown
    assert (
        len(output("explain", "--file", write("c", plain_text(0, 50_000, 9999))).splitlines()) < 60
    )


def test_empty_settings_and_a_file_that_is_only_a_mark():
    settings = {"docwordcount.delimiter": "", "mapreduce.output.textoutputformat.separator": ""}
    counters = wt.hadoop_job(
        "docwordcount", [write("a", "w"), write("b", "\ufeff")], "out", settings
    )
    assert (part(), counters["Map input records"]) == ("w#####a\t1\n", 1)
