"""Workers that die, exit, fork or fail: the exact result or one clear line, and never a wait."""

import gzip
import os
import random
import subprocess
import sys
import tarfile
import threading
import time
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from helpers import assert_refused, kill, limited, plain_text, posix_only, rounds, run, write

import wordtally as wt
from wordtally.runtime import crew
from wordtally.runtime.local import LocalRuntime
from wordtally.storage.blobs import Store
from wordtally.system.processes import CAN_FORK

TEXT = plain_text(0, 30_000, 10**6)
LINES = TEXT.splitlines(keepends=True)
PARTS = ["".join(LINES[start::6]) for start in range(6)]
PARALLEL = {"jobs": 2, "split_size": "16K"}
TINY_SPLITS = ["--split-size", "2", "-j", "2"]


def count_files():
    return wt.count([write(f"{n}.txt", part) for n, part in enumerate(PARTS)], **PARALLEL)


def count_archives():
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("0.txt", PARTS[0])
        archive.writestr("1.txt", PARTS[1])
    with tarfile.open("b.tar.gz", "w:gz") as archive:
        archive.add(write("2.txt", PARTS[2]))
        archive.add(write("3.txt", PARTS[3]))
    write("c.gz", gzip.compress((PARTS[4] + PARTS[5]).encode()))
    return wt.count(["a.zip", "b.tar.gz", "c.gz"], **PARALLEL)


def count_pipe():
    copy = "import sys; sys.stdout.buffer.write(open(sys.argv[1], 'rb').read())"
    command, saved = [sys.executable, "-c", copy, write("piped", TEXT)], os.dup(0)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as writer:
        os.dup2(writer.stdout.fileno(), 0)
        try:
            return wt.count("-", **PARALLEL)
        finally:
            os.dup2(saved, 0)
            os.close(saved)


def count_list():
    return wt.count_texts(LINES, **PARALLEL)


def count_wrapped_generator():
    from tqdm import tqdm

    return wt.count_texts(tqdm(iter(LINES), total=len(LINES), disable=True), **PARALLEL)


def count_column():
    import pyarrow

    return wt.count_texts(pyarrow.chunked_array([LINES[:999], LINES[999:]]), **PARALLEL)


READ_ONCE = [count_pipe, count_wrapped_generator]


@pytest.mark.usefixtures("cramped")
@pytest.mark.parametrize(
    "count", [count_files, count_archives, count_list, count_column, *READ_ONCE]
)
def test_a_worker_killed_at_a_random_moment(count, monkeypatch):
    """The moment is up to 2 ms after a random request, of the map stage or the reduce stage."""
    ask, requests, fatal = crew.Crew.ask, [], None

    def ask_and_kill(self, worker, request, *arguments, **options):
        ask(self, worker, request, *arguments, **options)
        requests.append(request)
        if len(requests) == fatal:
            time.sleep(rng.random() * 0.002)
            rng.choice(list(self.workers)).kill()

    monkeypatch.setattr(crew.Crew, "ask", ask_and_kill)
    expected, total = Counter(TEXT.split()), 8
    for seed in rounds(2):
        rng = random.Random(f"{count.__name__} {seed}")
        monkeypatch.setattr(crew, "should_fork", lambda seed=seed: CAN_FORK and seed % 4 != 1)
        fatal, requests[:] = rng.randint(1, total), []
        try:
            tally = count()
        except wt.ResourceError as error:
            assert count in READ_ONCE and "cannot be read again" in str(error)
        else:
            total = len(requests) - 4
            assert len(requests) >= fatal or seed
            assert dict(tally.items()) == expected


@posix_only("fork")
@pytest.mark.parametrize("fork", ["os.fork()", "ctypes.PyDLL(None).fork()"])
def test_a_death_is_noticed_while_the_workers_own_child_lives(fork):
    write(
        "forking.py",
        f"""import ctypes, os, time
def cut(line):
    try:
        os.mkdir("once")
    except FileExistsError:
        return line.split()
    if child := {fork}:
        os.rename("once", f"child-{{child}}"), os.mkdir("once")
        os._exit(1)
    os.close(1), os.close(2)
    time.sleep(600)
""",
    )
    try:
        run(
            "count",
            write("a", "a\nb\na\n"),
            "--tokenizer",
            "forking:cut",
            *TINY_SPLITS,
            "-o",
            "out",
        )
    finally:
        for name in Path().glob("child-*"):
            kill(int(name.name.removeprefix("child-")))
    assert Path("out").read_text() == "a\t2\nb\t1\n"


@pytest.mark.parametrize("workers", [[], TINY_SPLITS])
@pytest.mark.parametrize("status", ["", "0", "'bye'"])
def test_a_function_that_exits(workers, status):
    write("leaving.py", f"import sys\ndef cut(line):\n    sys.exit({status})\n")
    done = run("count", write("a", "a\nb\n"), "--tokenizer", "leaving:cut", *workers)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("wordtally: ") and "exit" in done.stderr.lower()


@pytest.mark.parametrize(
    ("task", "words"),
    [(divmod, "TypeError"), (sys.exit, "sys.exit"), (memoryview, "TypeError"), (open, "TypeError")],
)
def test_an_unforeseen_failure_in_a_worker_is_one_line(task, words, capfd):
    runtime = LocalRuntime(Store("."), 2)
    try:
        with pytest.raises(wt.Error, match=words) as caught:
            list(runtime.run([task], small=False))
    finally:
        runtime.close()
    assert "\n" not in str(caught.value)
    assert capfd.readouterr().err == ""


class Unloadable:
    """A function that can be pickled, but not be loaded again."""

    def __call__(self, line):
        return line.split()

    def __reduce__(self):
        return int, ("no",)


@pytest.mark.parametrize("kind", ["unpicklable", "unloadable"])
def test_a_function_that_cannot_travel_still_counts_a_stream(kind):
    lock = threading.Lock()
    cut = Unloadable() if kind == "unloadable" else lambda line: lock and line.split()
    assert wt.count_texts(iter(LINES), tokenizer=cut, **PARALLEL) == Counter(TEXT.split())


@posix_only("limits on open files")
@pytest.mark.parametrize("limit", [5, 6, 8, 12, 23, 24, 40])
def test_a_low_limit_on_open_files(limit):
    write("a", TEXT)
    options = ["--split-size", "16K", "--memory", "1M", "-o", "out.gz", "--stats", "stats"]
    done = run("count", "a", *options, **limited("NOFILE", limit))
    if limit < 24:
        assert_refused(done, 1, "open files")
    else:
        assert done.returncode == 0, done.stderr
