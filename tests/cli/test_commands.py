import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import COMMAND, assert_refused, output, plain_text, run, write


def on_a_terminal(*command):
    ours, theirs = pty.openpty()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs):
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 65536):
                shown += chunk
        except OSError:
            pass
    os.close(ours)
    return shown.decode()


def test_the_terminal_view():
    name = write("a", "\x1b[2J " * 3 + "\u202eevil " * 2 + " ".join(f"w{i:02}" for i in range(30)))
    shown = on_a_terminal(*COMMAND, "count", name)
    assert "\\x1b[2J" in shown and "\\u202eevil" in shown and "\x1b" not in shown
    assert "█" in shown and "35 tokens, 32 distinct" in shown and "-o FILE" in shown
    assert "w17" in shown and "w18" not in shown
    assert "w29" in on_a_terminal(*COMMAND, "count", name, "--top", "99")
    for options in (["--format", "csv"], ["-o", "-"], ["--per-document"]):
        assert "\x1b" not in on_a_terminal(*COMMAND, "count", name, *options)


def test_a_progress_bar_on_long_work():
    write("slow.py", "import time\ndef cut(line):\n    time.sleep(0.05)\n    return [line]\n")
    command = [*COMMAND, "count", write("a", "a\n" * 32), "--tokenizer", "slow:cut", "-j", "1"]
    shown = on_a_terminal(
        "sh", "-c", 'stty cols 80 rows 9 <&1; exec "$@"', "sh", *command, "--split-size", "2"
    )
    assert "map:" in shown and "B/s" in shown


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


def test_stats_and_quiet():
    done = run("count", "--stats", "stats", "-q", stdin=b"a b a")
    stats = json.loads(Path("stats").read_text())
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
