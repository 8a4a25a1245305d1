"""The docs' examples run, and the docs name every option."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, write

from wordtally.cli.arguments import GROUPS, SHORT
from wordtally.compression import zstd_module
from wordtally.options import flag

SAMPLE = (ROOT / "examples/sample.txt").read_text()


def run_page(name):
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / name).read_text("utf-8"), re.S)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        ["bash", "-e", "-c", "".join(code for kind, code in blocks if kind == "sh")],
        env={**os.environ, "PATH": path},
        check=True,
    )
    script = "".join(code for kind, code in blocks if kind == "python")
    subprocess.run([sys.executable, "-c", script], check=True)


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


def test_every_option_is_documented():
    text = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    names = [SHORT.get(name, flag(name)) for group in GROUPS.values() for name in group]
    assert [name for name in names if f"`{name}" not in text] == []
