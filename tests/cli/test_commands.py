import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import COMMAND, assert_refused, output, plain_text, posix_only, run, write


@posix_only("names with control characters")
def test_names_in_messages_are_escaped():
    assert_refused(run("count", "a\x1b[2J\nb"), 1, "a\\x1b[2J\\nb")


@pytest.mark.parametrize(
    "options",
    [
        "--bogus",
        "--top -1",
        "--top x",
        "-j 0",
        "--memory 12X",
        "--memory 1K",
        "--ngram 3-2",
        "--ngram 0",
        "--pattern (",
        "--encoding hex",
        "--encoding none",
        "--sort size",
        "--tokenizer nothing",
        "--tokenizer no_module:f",
        "--shard 2/2",
        "--plot a.gif",
        "--delimiter ,",
        "--id-field id",
        "--weighting log10",
        "--pattern a --tokenizer words",
        "--doc-freq --tfidf",
        "--tfidf --shard 0/2",
        "--per-document -o a.tally",
        "--scratch s3://bucket",
        "--resume -",
    ],
)
def test_bad_usage(options):
    assert_refused(
        run("count", write("a", "a"), *options.split()), 2, options.split()[0].lstrip("-")[:1]
    )
    assert os.listdir() == ["a"]


def test_a_kernel_that_is_not_there():
    assert_refused(run("count", env={**os.environ, "WORDTALLY_KERNEL": "mmx"}), 2, "scalar")


@pytest.mark.parametrize("command", ["", "count", "merge", "show", "compare", "hadoop", "explain"])
def test_help(command):
    assert output(*command.split(), "--help").startswith("usage: wordtally")


@pytest.mark.parametrize("command", ["merge", "show", "compare", "explain"])
def test_help_ends_with_examples(command):
    examples = output(command, "--help").partition("\nexamples:\n")[2].splitlines()
    assert examples and all(line.startswith(f"  wordtally {command} ") for line in examples)


def test_explain_offers_to_read_a_file():
    names = [write("w.txt", "low tide"), write("two words.txt", "ebb")]
    assert_refused(run("explain", names[0]), 2, "--file w.txt")
    assert_refused(run("explain", *names), 2, "--file w.txt 'two words.txt'")
    assert "<tide,1>" in output("explain", "--file", "w.txt")
    assert "<w.txt,1>" in output("explain", "see", "w.txt")


def test_the_summary_says_what_was_not_taken_as_it_was():
    write("c/a.txt", b"caf\xe9 na\xefve")
    write("c/_SUCCESS", "")
    said = run("count", "c", "--errors", "skip").stderr
    assert "skipped 1 name" in said and "replaced in 1 file" in said
    assert ";" not in run("count", write("b.txt", "b")).stderr


def test_stats_and_quiet():
    done = run("count", "--stats", "stats", "-q", stdin=b"a b a")
    stats = json.loads(Path("stats").read_bytes())
    assert done.stderr == ""
    assert [stats[name] for name in ("files", "bytes", "tokens", "distinct", "spills")] == [
        1,
        5,
        3,
        2,
        0,
    ]
    assert {"kernel", "seconds"} <= stats.keys()


def test_one_document_has_no_tfidf():
    assert_refused(run("count", "--tfidf", stdin=b"a\nb"), 1, "--documents lines")


@posix_only("a shell")
def test_head_ends_quietly():
    write("a", plain_text(0, 300_000, 10**9))
    done = subprocess.run(
        ["sh", "-c", '"$@" | head -1', "sh", *COMMAND, "count", "a"], capture_output=True
    )
    assert (done.stdout[:3], done.stderr) == (b"w1\t", b"")


def test_a_function_by_name():
    write("mine.py", "def cut(line):\n    print('noise')\n    return [str(1 // len(line))]\n")
    assert output("count", "--tokenizer", "mine:cut", stdin=b"a\n") == "1\t1\n"
    done = run("count", write("a.txt", "a\n\n"), "--tokenizer", "mine:cut", "--split-size", 1)
    assert done.returncode == 1
    assert all(text in done.stderr for text in ("a.txt", "ZeroDivisionError", 'mine.py", line 3'))


@pytest.mark.parametrize(
    ("module", "options", "extra"),
    [
        ("pyarrow", "a -o a.parquet", "arrow"),
        ("matplotlib", "a --plot a.png", "plot"),
        ("fsspec", "s3://bucket/a", "remote"),
        ("distributed", "a --scheduler tcp://127.0.0.1:1", "dask"),
    ],
)
def test_a_missing_extra(module, options, extra):
    write("a", "a")
    script = f"import sys; sys.modules[{module!r}] = None; import wordtally.__main__"
    done = subprocess.run(
        [sys.executable, "-c", script, "count", *options.split()], capture_output=True, text=True
    )
    assert_refused(done, 2, f"pip install '.[{extra}]'")


def test_a_plain_count_imports_nothing_heavy():
    script = "import sys; from wordtally.cli import main; main(['count', 'a']); print(*sys.modules)"
    write("a", "")
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "tqdm", "msgspec", "cloudpickle", "subprocess"} & set(loaded)
