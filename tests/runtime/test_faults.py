"""The exact result or a clear error, whatever is killed, filled or changed."""

import errno
import gc
import gzip
import json
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest
import reference
from helpers import (
    COMMAND,
    WINDOWS,
    assert_refused,
    children,
    is_alive,
    kill,
    limited,
    output,
    plain_text,
    posix_only,
    rounds,
    run,
    tsv,
    wait_for,
    write,
)

import wordtally as wt
from wordtally.storage import blobs, scratch

REPEATS = 8
JOB = [
    "count",
    "-o",
    "out",
    "--scratch",
    "scratch",
    "-j",
    "2",
    "--memory",
    "180M",
    "--stats",
    "stats",
]
SLOW = "import time\ndef cut(line):\n    time.sleep(0.02)\n    return line.split()\n"
SLOW_JOB = [*JOB, "slow.txt", "--tokenizer", "slow:cut", "--split-size", "20"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """A folder of text that makes both mappers spill, and its counts."""
    folder, text = tmp_path_factory.mktemp("corpus"), plain_text(0, 400_000, 10**13)
    parts = [text.replace("w", chr(97 + i)) for i in range(REPEATS)]
    write(folder / "a.txt", "".join(parts))
    write(folder / "b.gz", gzip.compress(text.encode() * 2, 1))
    words = sorted(Counter(text.split()).items())
    rows = [(chr(97 + i) + word[1:], n) for i in range(REPEATS) for word, n in words]
    rows += [(word, 2 * n) for word, n in words]
    rows.sort(key=lambda row: -row[1])
    return str(folder), "".join([f"{word}\t{n}\n" for word, n in rows]).encode()


@pytest.fixture
def slow():
    write("slow.py", SLOW)
    text = plain_text(0, 1200, 50)
    write("slow.txt", text)
    return tsv(reference.ordered(Counter(text.split())))


def start(*arguments, **options):
    return subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True, **options)


@cache
def duration(folder):
    output(*JOB, folder)
    os.remove("out")
    return json.loads(Path("stats").read_text())["seconds"]


@pytest.mark.parametrize("seed", rounds(5))
def test_a_killed_worker(corpus, seed):
    rng, seconds = random.Random(seed), duration(corpus[0])
    while True:  # until the kill comes before the job's end
        job = start(*JOB, corpus[0])
        wait_for(lambda job=job: children(job.pid))
        time.sleep(rng.random() * seconds)
        if workers := children(job.pid):
            kill(rng.choice(workers))
        assert job.wait(60) == 0, job.stderr.read()
        assert Path("out").read_bytes() == corpus[1]
        assert not os.listdir("scratch")
        if workers:
            break


@pytest.mark.parametrize("seed", rounds(3))
def test_a_killed_job_resumes(corpus, seed):
    rng, seconds = random.Random(seed), duration(corpus[0])
    for _ in range(2):
        job = start(*JOB, corpus[0], "--resume")
        time.sleep(0.05 + rng.random() * seconds)
        job.kill()
        job.wait()
        assert not Path("out").exists() or Path("out").read_bytes() == corpus[1]
    output(*JOB, corpus[0], "--resume")
    assert Path("out").read_bytes() == corpus[1]
    assert sorted(os.listdir()) == ["out", "scratch", "stats"]
    assert not os.listdir("scratch")


def interrupted_with_saved_work():
    job = start(*SLOW_JOB, "--resume")
    wait_for(lambda: any(path.stat().st_size > 1000 for path in Path("scratch").glob("*/journal")))
    job.kill()
    job.wait()


def test_resume_uses_saved_work_and_other_jobs_leave_it(slow):
    interrupted_with_saved_work()
    output("count", "slow.txt", "--scratch", "scratch")
    output(*SLOW_JOB, "--resume")
    assert Path("out").read_text() == slow
    assert json.loads(Path("stats").read_text())["resumed_splits"] > 0


@pytest.mark.parametrize("change", ["input", "setting", "function", "run"])
def test_stale_work_is_never_used(slow, change):
    interrupted_with_saved_work()
    status, options = os.stat("slow.txt"), []
    if change == "input":
        write("slow.txt", Path("slow.txt").read_text().replace("w", "v"))
        os.utime("slow.txt", ns=(status.st_atime_ns, status.st_mtime_ns))
    elif change == "setting":
        options = ["--stop-words", write("stop", "none")]
    elif change == "function":
        write("slow.py", SLOW.replace("line.split", "line.replace('w', 'v').split"))
    else:
        for path in Path("scratch").glob("*/" + "?" * 20):
            path.unlink()
    output(*SLOW_JOB, "--resume", *options)
    assert Path("out").read_text() == (
        slow.replace("w", "v") if change in ("input", "function") else slow
    )
    assert json.loads(Path("stats").read_text())["resumed_splits"] == 0


def test_a_worker_that_always_dies():
    with pytest.raises(wt.ResourceError, match=r"4 times.*(SIGKILL|status 9)"):
        wt.count(
            write("a", "a\nb\n"), tokenizer=lambda _: os.kill(os.getpid(), 9), split_size=2, jobs=2
        )


@pytest.mark.parametrize("container", [list, iter, "gzip"])
def test_frames_from_the_driver_are_read_again_if_they_can_be(container):
    def die_once(line):
        if line == "150" and not os.path.exists("died"):
            Path("died").touch()
            os._exit(1)
        return [line]

    lines, options = (
        [str(n) for n in range(300)],
        {"tokenizer": die_once, "split_size": 64, "jobs": 2},
    )
    if container is iter:
        with pytest.raises(wt.ResourceError, match="cannot be read again"):
            wt.count_texts(iter(lines), **options)
    elif container is list:
        assert wt.count_texts(lines, **options) == Counter(lines)
    else:
        assert wt.count(
            write("a.gz", gzip.compress("\n".join(lines).encode())), **options
        ) == Counter(lines)


@posix_only("SIGTERM, and SIGINT for one process")
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -15)])
@pytest.mark.parametrize("library", [False, True])
def test_signals_stop_everything_and_clean_up(slow, number, status, library):
    write("slow.py", SLOW.replace("0.02", "60"))
    write("out", "old")
    script = "import wordtally as wt;"
    script += "wt.count('slow.txt', tokenizer='slow:cut', split_size=9, scratch='scratch')"
    command = [sys.executable, "-c", script] if library else [*COMMAND, *SLOW_JOB]
    job = subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    workers = wait_for(lambda: children(job.pid))
    job.send_signal(number)
    assert job.wait(20) == (-number if library else status)
    assert library or job.stderr.read() == b""
    assert not any(map(is_alive, workers))
    assert (os.listdir("scratch"), Path("out").read_text()) == ([], "old")


def test_a_dead_jobs_workers_end_and_its_scratch_is_swept(slow):
    write("stuck.py", SLOW.replace("0.02", "60"))
    dead = start(*JOB, "slow.txt", "--tokenizer", "stuck:cut", "--split-size", "20")
    workers = wait_for(lambda: children(dead.pid))
    (folder,) = Path("scratch").iterdir()
    assert WINDOWS or folder.stat().st_mode & 0o777 == 0o700
    output(*SLOW_JOB)  # a second job shares the folder, and leaves the live one alone
    assert (Path("out").read_text(), list(Path("scratch").iterdir())) == (slow, [folder])
    dead.kill()
    dead.wait()
    wait_for(lambda: not any(map(is_alive, [dead.pid, *workers])))
    output("count", "slow.txt", "--scratch", "scratch")
    assert not os.listdir("scratch")


@pytest.mark.parametrize("change", ["shrink", "replace", "rewrite", "grow"])
@pytest.mark.parametrize("split_size", ["1M", "64M"])
def test_an_input_that_changes(change, split_size):
    if WINDOWS and (change == "replace" or (change, split_size) == ("shrink", "1M")):
        pytest.skip("Windows lacks a way to replace an open file, or to shrink a mapped one")
    text = ("a" * 99 + "\n") * 50_000

    def meddle(line):
        with suppress(FileExistsError):
            os.mkdir("done")
            if change == "shrink":
                os.truncate("log", 10)
            elif change == "replace":
                os.replace(write("new", text.replace("a", "b")), "log")
            else:
                with open("log", "r+" if change == "rewrite" else "a") as file:
                    file.write(text.replace("a", "b") + "more\n")
        return [line]

    options = {"tokenizer": meddle, "split_size": split_size, "jobs": 2}
    if change == "grow" or (change, split_size) == (
        "replace",
        "64M",
    ):  # the open file is still whole
        assert wt.count(write("log", text), **options) == {"a" * 99: 50_000}
    else:
        with pytest.raises(wt.InputError, match="log: it shrank, changed or was replaced"):
            wt.count(write("log", text), **options)


@pytest.fixture
def spilling(monkeypatch):
    """A job in this process that spills to the disk, and its right output."""
    monkeypatch.setattr(scratch, "IN_MEMORY", 0)
    text = plain_text(0, 9000, 10**9)
    write("a", text)
    return tsv(reference.ordered(Counter(text.split())))


@pytest.mark.parametrize("options", [{}, {"ngram": 2}, {"tfidf": True, "documents": "lines"}])
def test_spills_leave_nothing_for_the_collector(spilling, options):
    """A cycle would hold each spill's buffers, outside the budget, until a collection."""
    gc.collect()
    gc.disable()
    try:
        assert wt.count("a", memory="1M", **options).stats["spills"]
        gc.set_debug(gc.DEBUG_SAVEALL)
        gc.collect()
        assert [item for item in gc.garbage if "wordtally" in str(type(item).__module__)] == []
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
        gc.enable()


def attempt(expected):
    from wordtally.cli import main

    write("out", "old")
    os.makedirs("scratch", exist_ok=True)
    status = main(["count", "a", "-o", "out", "--memory", "1M", "--scratch", "scratch", "-q"])
    assert (status, Path("out").read_text()) in [(0, expected), (1, "old")]
    assert (sorted(os.listdir()), os.listdir("scratch")) == (["a", "out", "scratch"], [])
    return status


@pytest.mark.parametrize("call", ["write", "fsync", "open", "replace"])
def test_failing_each_call_in_turn(spilling, call, monkeypatch, capfd):
    real = getattr(os, call)
    for failing in range(1000):
        calls = iter(range(10**6))

        def flaky(*arguments, calls=calls, failing=failing, **options):
            if next(calls) == failing:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments, **options)

        with monkeypatch.context() as patch:
            patch.setattr(os, call, flaky)
            status = attempt(spilling)
        assert capfd.readouterr().err.count("No space left") == status
        if next(calls) <= failing:
            break
    assert failing > (5 if call == "write" else 0)


def attempt_in_python(expected):
    try:
        tally = wt.count("a", memory="1M")
    except wt.ResourceError as error:
        print(error, file=sys.stderr)
        return 1
    # Lookups need no further job, whose files would be spoiled too.
    assert all(tally[word] == int(n) for word, n in map(str.split, expected.splitlines()))
    return 0


@pytest.mark.parametrize("attempt", [attempt, attempt_in_python])
def test_flipping_a_byte_in_each_scratch_file(spilling, attempt, monkeypatch, capfd):
    finish, rng, failures = blobs.BlobWriter.finish, random.Random(0), 0
    for victim in [*range(12)] * 3:
        calls = iter(range(10**6))

        def spoil(writer, calls=calls, victim=victim):
            blob = finish(writer)
            if next(calls) == victim:
                data = bytearray(Path(blob.location).read_bytes())
                data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
                write(blob.location, data)
            return blob

        monkeypatch.setattr(blobs.BlobWriter, "finish", spoil)
        failures += attempt(spilling)
    assert capfd.readouterr().err.count("damaged") == failures > 9


@posix_only("limits on the size of a file")
def test_full_disks(corpus):
    write("out", "old")
    assert_refused(run(*JOB, corpus[0], **limited("FSIZE", 1 << 20)), 1, "scratch", "--scratch")
    small = write("a", plain_text(0, 5000, 10**9))
    assert_refused(run(*JOB, small, **limited("FSIZE", 4096)), 1, "out: cannot write")
    assert (Path("out").read_text(), os.listdir("scratch")) == ("old", [])


@posix_only("limits on open files")
def test_few_open_files(corpus):
    output(*JOB[:5], corpus[0], "--memory", "8M", "-j", 40, **limited("NOFILE", 64))
    assert Path("out").read_bytes() == corpus[1]
    output(*JOB[:5], corpus[0], "--memory", "9G", "-j", 40, **limited("NOFILE", 64))
    assert Path("out").read_bytes() == corpus[1]


@pytest.mark.parametrize("name", ["a.gz", "a.jsonl.gz"])
def test_an_endless_line_is_refused(name):
    write(name, gzip.compress(b"x" * 2**24) * 500)
    assert_refused(run("count", name, "--memory", "256M"), 1, name, "limit")
