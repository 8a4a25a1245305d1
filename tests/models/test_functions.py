"""Telling users' functions apart, and what happens when one ends the process."""

import os
import subprocess
import sys

import pytest
from helpers import run, write

import wordtally as wt
from wordtally.functions.identity import digest

SCRIPT = """
import functools, logging, re, threading
import settings

LOG, LOCK, WORD = logging.getLogger("x"), threading.Lock(), re.compile({pattern!r})

class Cutter:
    def __init__(self, least):
        self.least = least
    def cut(self, line):
        with LOCK:
            return [word for word in helper(line) if len(word) >= self.least]

@functools.lru_cache
def helper(line):
    LOG.debug(line)
    return [word for word in WORD.findall(line) if word not in settings.STOP]

if __name__ == "__main__":
    from wordtally.functions.identity import digest
    print(digest(Cutter({least}).cut))
"""


def made(source, **values):
    scope = {"__name__": "__main__", **values}
    exec(source, scope)
    return scope["cut"]


@pytest.mark.parametrize(
    "source",
    [
        "cut = lambda line: [w for w in line.split() if len(w) >= LEAST]",
        "def cut(line): return [w for w in line.split() if len(w) >= LEAST]",
        "is_long = lambda w: len(w) >= LEAST\ndef cut(line): return filter(is_long, line.split())",
        "def cut(line, *, n=LEAST): return [w for w in line.split() if len(w) >= n]",
    ],
)
def test_one_function_with_different_globals_is_refused_unless_said_to_be_the_same(source):
    a, b, c = (wt.count_texts(["a low tide"], tokenizer=made(source, LEAST=n)) for n in (1, 1, 4))
    assert wt.merge([a, b]) == {"a": 2, "low": 2, "tide": 2}
    with pytest.raises(wt.InputError, match="--assume-same"):
        wt.merge([a, c])
    assert wt.merge([a, c], assume_same=True) == {"a": 1, "low": 1, "tide": 2}


def test_a_digest_is_the_same_in_any_process_and_follows_all_that_is_used():
    def digest_in(folder, pattern=r"\w+", least=1, stop="the of and"):
        write(f"{folder}/settings.py", f"STOP = set({stop!r}.split())\nUNUSED = {folder!r}")
        script = write(f"{folder}/main.py", SCRIPT.format(pattern=pattern, least=least))
        environment = {**os.environ, "PYTHONHASHSEED": str(ord(folder))}
        return subprocess.check_output([sys.executable, script], env=environment)

    first = digest_in("a")
    assert digest_in("b") == first
    others = [digest_in("c", pattern=r"\S+"), digest_in("d", least=2), digest_in("e", stop="the")]
    assert len({first, *others}) == 4


def test_built_in_functions_have_digests():
    import re

    for function in (str.split, list, re.compile("a").findall, "a".split):
        assert digest(function) == digest(function)
    assert digest(re.compile("a").findall) != digest(re.compile("b").findall)


def test_what_cannot_be_looked_into_equals_nothing():
    words = (word for word in "ab")
    assert digest(lambda line: words) != digest(lambda line: words)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_function_that_exits_fails_the_job(jobs):
    write("leaving.py", "import sys\n\ndef cut(line):\n    sys.exit()\n")
    path = write("a.txt", "low tide\n" * 100)
    given = ["--tokenizer", "leaving:cut", "-j", jobs, "--split-size", 900 // jobs**4]
    done = run("count", path, *given, "-o", "out.tsv")
    assert done.returncode == 1
    assert "your function raised SystemExit" in done.stderr
    assert not os.path.exists("out.tsv")
    with pytest.raises(wt.FunctionError) as caught:
        wt.count(path, tokenizer=lambda line: sys.exit(0), jobs=jobs, split_size=900 // jobs**4)
    assert not isinstance(caught.value, SystemExit)


def test_a_module_that_exits_as_it_is_imported_is_refused():
    write("leaving.py", "raise SystemExit(0)\n")
    assert run("count", "--tokenizer", "leaving:cut").returncode == 2
