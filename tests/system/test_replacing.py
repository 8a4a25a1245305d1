"""An output is whole or untouched, and admits no one whom the old file did not."""

import errno
import os
import stat
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import (
    COMMAND,
    assert_refused,
    output,
    plain_text,
    posix_only,
    run,
    windows_only,
    write,
)

import wordtally as wt
from wordtally.outputs.target import open_target

ACL, DEFAULT_ACL = "system.posix_acl_access", "system.posix_acl_default"
OTHER_ID = 54321


def replace(path="out"):
    with open_target(path) as target:
        target.write(b"new")
        target.commit()
    assert Path(path).read_bytes() == b"new"
    return os.stat(path)


def set_acl(path, name):
    """Let the owner and one other user read and write. The mask, shown as the group's, is rw."""
    entries = [(1, 6, -1), (2, 6, OTHER_ID), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    try:
        os.setxattr(path, name, b"\2\0\0\0" + b"".join(struct.pack("<HHi", *e) for e in entries))
    except (OSError, AttributeError):
        pytest.skip("this file system lacks POSIX access lists")


def give_to_another_group(path):
    try:
        os.chown(path, -1, OTHER_ID)
    except PermissionError:
        pytest.skip("only root can give a file to any group")


def refuse(*_):
    raise PermissionError(errno.EPERM, "Operation not permitted")


def test_an_access_list_is_kept():
    set_acl(write("out", "old"), ACL)
    before = os.getxattr("out", ACL)
    replace()
    assert os.getxattr("out", ACL) == before


def test_a_folders_default_list_does_not_widen_an_old_file():
    os.chmod(write("out", "old"), 0o640)
    set_acl(".", DEFAULT_ACL)
    assert stat.S_IMODE(replace().st_mode) == 0o640
    assert ACL not in os.listxattr("out")


@pytest.mark.parametrize("call", ["setxattr", "fchown"])
def test_a_list_that_cannot_be_kept_leaves_only_the_owner(call, monkeypatch):
    set_acl(write("out", "old"), ACL)
    give_to_another_group("out")
    monkeypatch.setattr(os, call, refuse)
    assert stat.S_IMODE(replace().st_mode) == 0o600


@posix_only("groups")
@pytest.mark.parametrize(("old", "new"), [(0o660, 0o600), (0o664, 0o644), (0o604, 0o600)])
def test_a_group_is_kept_or_else_loses_its_access(old, new, monkeypatch):
    os.chmod(write("out", "old"), old)
    give_to_another_group("out")
    status = replace()
    assert (status.st_gid, stat.S_IMODE(status.st_mode)) == (OTHER_ID, old)
    monkeypatch.setattr(os, "fchown", refuse)
    assert stat.S_IMODE(replace().st_mode) == new


def test_the_next_job_clears_what_a_killed_one_left():
    write("out", "old")
    script = "import os; from wordtally.outputs.target import open_target as o\n"
    subprocess.run([sys.executable, "-c", script + "o('out').write(b'half'); os._exit(1)"])
    assert Path("out").read_bytes() == b"old"
    replace()
    assert os.listdir() == ["out"]


@posix_only("FIFOs")
def test_a_reader_that_leaves_early_is_an_error_except_on_standard_output():
    os.mkfifo("fifo")
    command = [*COMMAND, "count", write("a", plain_text(0, 200_000, 10**12)), "-o", "fifo"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as job:
        with open("fifo", "rb") as fifo:
            fifo.read(10)
        assert job.stderr.read() == b"wordtally: fifo: its reader left before the end\n"
    assert job.returncode == 1


def test_head_on_standard_output_is_no_error():
    command = [*COMMAND, "count", write("a", plain_text(0, 200_000, 10**12))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
        job.stdout.read(10)
        job.stdout.close()
        assert job.stderr.read() == b""
    assert job.returncode == 0


@windows_only
def test_an_output_that_another_program_holds_open():
    with open(write("out", "old")):
        assert_refused(run("count", write("a", "a"), "-o", "out"), 1, "out", "another program")
    with pytest.raises(wt.OutputError, match="another program"), open_target("out") as target:
        target.write(b"new")
        with open("out"):  # it was opened during the job
            target.commit()
    assert (sorted(os.listdir()), Path("out").read_text()) == (["a", "out"], "old")
    output("count", "a", "-o", "out")
    assert Path("out").read_bytes() == b"a\t1\n"
