"""What people type and read on each system: paths, globs, code pages and plain scripts."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import output, run, windows_only, write

TEXT = "café 日本語\r\nx\x1ay café\n"  # Ctrl-Z ends a file that Windows reads as text
ROWS = "café\t2\nx\x1ay\t1\n日本語\t1\n"


@pytest.fixture(autouse=True)
def corpus(monkeypatch):
    monkeypatch.delenv("PYTHONUTF8", raising=False)
    write("in/früh 語/a.txt", TEXT)


def test_pipes_and_files_get_the_same_bytes():
    assert output("count", stdin=TEXT.encode()) == ROWS
    output("count", "in", "-o", "語.tsv", "--scratch", "ü語", "--split-size", 9, "--resume")
    assert Path("語.tsv").read_bytes() == ROWS.encode()


def test_messages_are_utf8_with_plain_line_ends():
    assert run("count", "語").stderr.startswith("wordtally: 語: ")
    assert "\r" not in output("explain", "語 語") + run("count", "語").stderr


@windows_only
@pytest.mark.parametrize(
    "path", [r"in\früh 語\a.txt", r"in\*\*.txt", r"in\**\*.txt", "in\\", r"in/früh 語\?.txt"]
)
def test_backslashes_and_globs_give_names_with_slashes(path):
    assert output("count", path, "--per-document", "--top", 1) == "in/früh 語/a.txt\tcafé\t2\n"


@windows_only
@pytest.mark.parametrize(
    "form", ["{drive}{rest}", "{drive}/{slashed}", "file:///{drive}{slashed}", r"\\?\{drive}{rest}"]
)
def test_drive_letters(form):
    drive, rest = os.path.splitdrive(os.getcwd())
    here = form.format(drive=drive, rest=rest, slashed=rest.replace("\\", "/"))
    here += "/" if "/" in here else "\\"
    output("count", f"{here}in", "-o", f"{here}out.tsv")
    assert Path("out.tsv").read_bytes() == ROWS.encode()


@windows_only
def test_an_input_is_known_under_any_spelling():
    done = run("count", r"in\früh 語\a.txt", "-o", "IN/früh 語/A.TXT")
    assert (done.returncode, Path("in/früh 語/a.txt").read_bytes()) == (2, TEXT.encode())


def test_the_null_device_takes_output():
    assert output("count", "in", "-o", os.devnull) == ""
    assert os.listdir() == ["in"]


def test_a_script_needs_no_guard():
    script = """import wordtally as wt
print("once")
def cut(line): return line.split()
print(wt.count("in", tokenizer=cut, split_size=9, jobs=2).total())
"""
    done = subprocess.run([sys.executable, write("script.py", script)], capture_output=True)
    assert (done.stdout.split(), done.stderr) == ([b"once", b"4"], b"")
