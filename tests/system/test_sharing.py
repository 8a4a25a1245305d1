"""What processes and machines share: held tallies, scratch folders and a container's memory."""

import errno
import os
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing

import pytest
from helpers import linux_only, plain_text, posix_only, write

import wordtally as wt
from wordtally.storage import held, scratch
from wordtally.storage.scratch import Scratch
from wordtally.system import machine, owners

FORKING = """
import os, sys, wordtally as wt
from wordtally.engine import driver
from wordtally.system import processes

driver.SMALL_REDUCE = 1000  # so that workers read the tally
processes.SMALL_PROCESS = 1 << 40 if sys.argv[1] == "fork" else 0
rows = lambda tally: [*tally.most_common(3), tally["w1"], tally["v1"], *(tally + tally).items()]
expected = rows(wt.load("a.tally"))
tally = wt.load("a.tally")
wait, go = os.pipe()
if child := os.fork():
    del tally
    other = wt.load("b.tally")  # under the same descriptor
    os.write(go, b"!")
    sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
os.read(wait, 1)
if sys.argv[2] == "setuid":
    import tempfile
    del os.environ["TMPDIR"]
    os.setuid(54321)
assert rows(tally) == expected
"""


@posix_only("fork")
@pytest.mark.parametrize("workers", ["fork", "spawn"])
@pytest.mark.parametrize("user", ["", "setuid"])
def test_a_fork_reads_its_own_tally(workers, user):
    if user and os.geteuid():
        pytest.skip("only root can become another user")
    text = plain_text(0, 80_000, 10**12)
    for name, letter in [("a.tally", "w"), ("b.tally", "v")]:
        wt.count_texts([text.replace("w", letter)]).save(name)
        os.chmod(name, 0o600)
        assert os.path.getsize(name) > held.SMALL_FILE
    subprocess.run([sys.executable, "-c", FORKING, workers, user], check=True, timeout=100)


@pytest.mark.usefixtures("cramped")
def test_a_loaded_tally_outlives_its_file(monkeypatch):
    monkeypatch.setattr(held, "SMALL_RESULT", 1000)
    text = plain_text(0, 80_000, 10**12)
    wt.count_texts([text]).save("ü.tally")
    tally = wt.load("ü.tally")
    wt.count_texts(["other"]).save("ü.tally")
    assert dict(tally.items()) == Counter(text.split())


def no_locks(*_):
    raise OSError(errno.ENOLCK, "No locks available")


@pytest.mark.parametrize("locks", [lambda *_: None, no_locks], ids=["local", "none"])
@pytest.mark.parametrize("elsewhere", [False, True])
@pytest.mark.parametrize("resume", [False, True])
def test_jobs_share_scratch_whatever_its_locks(locks, elsewhere, resume, monkeypatch):
    monkeypatch.setattr("msvcrt.locking" if os.name == "nt" else "fcntl.flock", locks)
    monkeypatch.setattr(scratch, "IN_MEMORY", 0)
    with closing(Scratch("shared")) as first:
        first.prepare()
        kept = write(f"{first.folder()}/run", "work")
        if elsewhere:  # where no process has the first job's number
            monkeypatch.setattr(owners, "this_machine", lambda: "00000000")
            monkeypatch.setattr(owners, "is_running", lambda _: False)
        assert wt.count(write("a", "a"), scratch="shared", resume=resume) == {"a": 1}
        assert os.path.exists(kept)
    assert not os.listdir("shared")


def test_what_another_machine_left_goes_after_a_day():
    for name, hours in [("00000000-1-a", 23), ("00000000-1-b", 25), ("resume-c", 999)]:
        folder = os.path.dirname(write(f"shared/{scratch.PREFIX}{name}/run", "work"))
        os.utime(folder, (time.time() - hours * 3600,) * 2)
    Scratch("shared").prepare()
    assert sorted(name[-1] for name in os.listdir("shared")) == ["a", "c"]


@linux_only
@pytest.mark.parametrize(
    ("line", "folder", "limit", "used", "prefix"),
    [
        ("0::/job", "job", "max", "current", ""),
        ("4:memory:/job", "memory/job", "limit_in_bytes", "usage_in_bytes", "total_"),
    ],
)
def test_a_containers_page_cache_is_free(line, folder, limit, used, prefix, monkeypatch):
    megabytes = {"active_file": 300, "inactive_file": 10, "shmem": 40, "active_anon": 90}
    stat = "".join(f"{prefix}{name} {size << 20}\n" for name, size in megabytes.items())
    write(f"groups/{folder}/memory.stat", stat)
    write(f"groups/{folder}/memory.{limit}", str(400 << 20))
    write(f"groups/{folder}/memory.{used}", str(400 << 20))
    monkeypatch.setattr(machine, "LINUX", True)
    monkeypatch.setattr(machine, "CGROUPS", "groups")
    monkeypatch.setattr(machine, "OWN_GROUPS", write("own", line))
    assert machine.available_memory() == 310 << 20
