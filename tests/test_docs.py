"""The docs' examples run, and the docs name every option."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, output, run_page, write

from wordtally.cli import COMMANDS
from wordtally.compression import zstd_module
from wordtally.options import DECLARED, flag

SAMPLE = (ROOT / "examples/sample.txt").read_text()


def test_recipes():
    pytest.importorskip("gensim")
    records = "".join(json.dumps({"text": text}) + "\n" for text in SAMPLE.split("\n\n"))
    for day in (1, 2):
        write(f"shards/{day}.jsonl.zst", zstd_module().compress(records.encode()))
        write(f"logs/2020-01-0{day}.log", "GET status=200\nGET status=404\n")
    write("reference/a.txt", "The town and the water, and all the rest of it.")
    run_page("docs/recipes.md")
    assert Path("failures.tsv").read_text() == "404\t2\n500\t0\n"
    assert Path("keywords.csv").read_text().startswith("word,count_a,count_b,log_likelihood")
    assert len(Path("pieces.vocab").read_text("utf-8").splitlines()) == 100


def test_the_python_page():
    shutil.copytree(ROOT / "examples", "examples")
    run_page("docs/python.md")
    assert Path("counts.parquet").exists()


@pytest.mark.parametrize("command", COMMANDS)
def test_help_ends_with_examples(command):
    assert f"  wordtally {command} " in output(command, "--help").split("examples:")[1]


@pytest.mark.skipif(not shutil.which("bash") or sys.platform == "win32", reason="it needs bash")
def test_completion_offers_options_and_choices():
    script = write("complete.sh", output("completion", "bash"))
    for typed, wanted in [("count --low", "--lower"), ("count --sort w", "word"), ("me", "merge")]:
        words = f"COMP_WORDS=(wordtally {typed}); COMP_CWORD={len(typed.split())}"
        code = f". ./{script}; {words}; _shtab_wordtally; echo ${{COMPREPLY[@]}}"
        assert subprocess.run(["bash", "-c", code], capture_output=True).stdout.split() == [
            wanted.encode()
        ]


def test_the_typed_keywords_follow_the_declarations():
    done = subprocess.run([sys.executable, ROOT / "scripts/make-keywords"], capture_output=True)
    kept = (ROOT / "src/wordtally/api/keywords.py").read_bytes()
    assert done.stdout.splitlines() == kept.splitlines(), "run scripts/make-keywords"


def test_every_option_is_documented():
    text = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    names = [option.short or flag(name) for name, option in DECLARED.items() if option.help]
    assert [name for name in names if f"`{name}" not in text] == []
