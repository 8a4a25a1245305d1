"""Output of many batches, which other threads write and sync."""

import errno
import os
import random
from pathlib import Path

import pytest
from helpers import write

import wordtally as wt
from wordtally.outputs import spool
from wordtally.outputs.target import open_target


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(spool, "BATCH", 8192)


def save(chunks):
    with open_target("out") as target:
        for chunk in chunks:
            target.write(chunk)
        target.commit()


@pytest.mark.parametrize("most", [4096, None])
@pytest.mark.parametrize("size", [0, 8191, 8192, 8193, 200_000])
def test_every_byte_arrives(most, size, monkeypatch):
    real = os.write
    monkeypatch.setattr(os, "write", lambda fd, data: real(fd, data[:most]))
    rng = random.Random(size)
    data, cuts = rng.randbytes(size), sorted(rng.choices(range(size + 1), k=9))
    save(data[start:end] for start, end in zip([0, *cuts], [*cuts, size], strict=True))
    assert Path("out").read_bytes() == data


@pytest.mark.parametrize("call", ["write", "fsync"])
def test_a_failure_on_another_thread_keeps_the_old_file(call, monkeypatch):
    real, failures = getattr(os, call), [OSError(errno.EIO, "Input/output error")] * 2

    def flaky(*arguments):
        if failures:
            raise failures.pop()
        return real(*arguments)

    write("out", "old")
    monkeypatch.setattr(os, call, flaky)
    with pytest.raises(wt.OutputError, match="out: cannot write it: Input/output error"):
        save([bytes(100_000)])
    assert (os.listdir(), Path("out").read_text()) == (["out"], "old")
