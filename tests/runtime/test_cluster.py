"""A real `dask scheduler` and `dask worker` processes, on this machine."""

import gzip
import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pytest
from distributed import Client, LocalCluster
from helpers import assert_refused, kill, linux_only, output, plain_text, run, wait_for, write

import wordtally as wt
from wordtally.storage import held

pytestmark = pytest.mark.xdist_group("cluster")
LOCAL = ["--host", "127.0.0.1", "--no-dashboard"]


@contextmanager
def dask(*arguments, **options):
    command = [
        sys.executable,
        "-m",
        "dask",
        *arguments,
        *LOCAL,
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    with psutil.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield
        finally:
            for member in [process, *process.children(recursive=True)]:
                kill(member.pid)


@pytest.fixture(scope="module")
def client(tmp_path_factory, s3):
    folder = tmp_path_factory.mktemp("dask")
    with ExitStack() as stack:
        stack.enter_context(
            dask("scheduler", "--port", "0", "--scheduler-file", folder / "address")
        )
        wait_for(lambda: (folder / "address").exists() and (folder / "address").stat().st_size, 90)
        address = json.loads((folder / "address").read_text())["address"]
        for _ in range(2):
            stack.enter_context(
                dask("worker", address, "--nthreads", "1", "--memory-limit", "2GB", cwd=folder)
            )
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=90)
        yield client


@pytest.fixture
def corpus():
    write("in/a", plain_text(0, 150_000, 10**9))
    write("in/b.gz", gzip.compress(plain_text(1, 9000, 999).encode()))
    return "in"


@pytest.mark.usefixtures("cramped")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tokenizer": "words", "ngram": 2, "doc_freq": True, "memory": "4M"},
        {"tokenizer": lambda line: line.split("w"), "tfidf": True},
        {"per_document": True, "documents": "lines", "top": 1},
    ],
)
def test_results_equal_the_local_ones(client, corpus, options):
    wt.count(corpus, scheduler=client, scratch="scratch", split_size="99K", **options).save("far")
    wt.count(corpus, **options).save("near")
    assert Path("far").read_bytes() == Path("near").read_bytes()
    assert not os.listdir("scratch")


def test_strings_matrices_and_hadoop_jobs(client, corpus):
    far = {"scheduler": client, "scratch": "scratch"}
    assert wt.count_texts(["a b", "a"], **far) == {"a": 2, "b": 1}
    assert (
        wt.document_term_matrix(corpus, **far)[0] != wt.document_term_matrix(corpus)[0]
    ).nnz == 0
    for name, options in [("far", far), ("near", {})]:
        wt.hadoop_job("docwordcount", corpus, name, {"mapreduce.job.reduces": 2}, **options)
    assert Path("far/part-r-00001").read_bytes() == Path("near/part-r-00001").read_bytes()


def test_input_and_scratch_on_s3(client, corpus, s3):
    s3.put(corpus, "bucket/corpus", recursive=True)
    far = [
        "--scheduler",
        client.scheduler.address,
        "--scratch",
        "s3://bucket/scratch",
        "--split-size",
        "300K",
    ]
    assert output("count", "s3://bucket/corpus", *far) == output("count", corpus)
    s3.pipe("bucket/bad", b"\xff")
    assert_refused(run("count", "s3://bucket/corpus", "s3://bucket/bad", *far), 1, "bucket/bad")
    # A task that was still running when the job failed removes its own files.
    wait_for(lambda: s3.invalidate_cache() or not s3.find("bucket/scratch"))


@pytest.mark.parametrize("victim", ["maptask.MapTask.commit", "reducetask.ReduceTask.reduce"])
def test_a_killed_worker(client, corpus, victim):
    def arm(name, marker):
        import importlib

        module, kind, method = name.split(".")
        kind = getattr(importlib.import_module(f"wordtally.engine.{module}"), kind)
        real = getattr(kind, method)

        def dying(*arguments):
            result = real(*arguments)
            try:
                os.mkdir(marker)
                os.kill(os.getpid(), 9)
            except FileExistsError:
                pass
            return result

        dying.__name__ = method
        setattr(kind, method, dying)

    client.run(arm, victim, os.path.abspath("died"))
    assert wt.count(corpus, scheduler=client, scratch="scratch") == wt.count(corpus)
    assert os.path.exists("died")
    assert not os.listdir("scratch")
    client.wait_for_workers(2, timeout=90)


@pytest.mark.parametrize(
    ("fault", "cure", "message"),
    [
        (
            "sys.old = sys.modules['wordtally']; sys.modules['wordtally'] = None",
            "sys.modules['wordtally'] = sys.old",
            "no wordtally",
        ),
        (
            "sys.old = wt.__version__; wt.__version__ = '0.0'",
            "wt.__version__ = sys.old",
            "wordtally 0.0",
        ),
    ],
)
def test_a_worker_without_this_wordtally(client, fault, cure, message):
    def execute(code):
        exec(code, {"sys": __import__("sys"), "wt": __import__("sys").modules.get("wordtally")})

    client.run(execute, f"import wordtally as wt; {fault}")
    try:
        with pytest.raises(wt.ResourceError, match=message):
            wt.count_texts(["a"], scheduler=client)
    finally:
        client.run(execute, cure)


@linux_only
def test_scratch_that_workers_cannot_see(client):
    # Each process has its own working folder behind this one path.
    with pytest.raises(wt.ResourceError, match=r"cannot see.*--scratch"):
        wt.count_texts(["a"], scheduler=client, scratch="/proc/self/cwd/scratch")
    assert not os.listdir("scratch")


def test_a_tally_that_only_the_driver_holds(client, corpus, monkeypatch):
    monkeypatch.setattr(held, "SMALL_RESULT", 1000)
    tallies = [wt.count(corpus, tokenizer="gpt2")] * 2
    assert tallies[0].table._held.file
    far = wt.train_bpe(tallies, 300, scheduler=client, scratch="scratch")
    assert far.merges == wt.train_bpe(tallies, 300).merges


def test_a_function_that_exits(client):
    with pytest.raises(wt.FunctionError, match=r"(?i)exit"):
        wt.count_texts(["a"], tokenizer=lambda _: sys.exit(), scheduler=client, scratch="scratch")


def test_a_cluster_that_scales_from_nothing(corpus):
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=0, processes=False, protocol="tcp", **settings) as cluster:
        cluster.adapt(minimum=0, maximum=2, interval="50ms")
        with Client(cluster, set_as_default=False) as client:
            tally = wt.count(corpus, scheduler=client, scratch="scratch")
    assert (tally, tally.stats["workers"]) == (wt.count(corpus), 2)


def test_an_unreachable_scheduler():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert_refused(run("count", write("a", "a"), "--scheduler", address), 1, address)
