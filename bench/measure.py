"""Timing a command, watching its memory, and comparing what commands wrote."""

import filecmp
import os
import shutil
import subprocess
import time
import unicodedata
from contextlib import suppress
from pathlib import Path


def _start(command, source, target):
    shutil.rmtree(target) if target.is_dir() else target.unlink(missing_ok=True)
    os.sync()  # what the last command left unwritten must not slow this one
    variables = {**os.environ, "IN": str(source), "OUT": str(target)}
    began = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, shell=True, env=variables, **pipes), began


def _finish(process, began):
    printed = process.communicate()[0]
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return float(printed or time.perf_counter() - began)


def seconds(command, source, target):
    return _finish(*_start(command, source, target))


def summed_pss(pid):
    total = 0
    with suppress(OSError, IndexError):
        total += (
            int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) << 10
        )
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(map(summed_pss, listing.read_text().split()))
    return total


def watched(command, source, target, interval=0.01):
    """(seconds, the peak of the summed PSS). Watching slows the command a little."""
    process, began = _start(command, source, target)
    peak = 0
    while process.poll() is None:
        peak = max(peak, summed_pss(process.pid))
        time.sleep(interval)
    return _finish(process, began), peak


def _signature(path):
    """A sum over the rows that is the same for equal counts, in any order and however divided.

    Peers neither normalize nor cut at Unicode spaces, so that is done to every key here.
    """
    total = 0
    with open(path, encoding="utf-8", errors="replace", newline="\n") as lines:
        for line in lines:
            key, _, count = line.rpartition("\t")
            if not key.isascii():
                key = unicodedata.normalize("NFC", key.replace("\ufeff", ""))
            total += sum(map(hash, key.split())) * int(count)
    return total


class Agreement:
    """Whether peers' outputs hold the same counts as ours."""

    def __init__(self, ours):
        self.ours, self.signature = ours, None

    def holds(self, theirs):
        if self.ours.is_dir():
            names = os.listdir(self.ours)
            return filecmp.cmpfiles(self.ours, theirs, names, shallow=False)[0] == names
        if filecmp.cmp(self.ours, theirs, shallow=False):
            return True
        self.signature = self.signature or _signature(self.ours)
        return self.signature == _signature(theirs)
