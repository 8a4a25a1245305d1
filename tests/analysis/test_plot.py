from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import output, plain_text, run, write

import wordtally as wt


def test_labels_stay_text():
    words = ["$x^$", "<b>&amp;", "_under", "\\frac{"]
    output("count", "--plot", "a.svg", stdin=" ".join([*words, "\x1b[2J"]).encode())
    labels = {element.text for element in ElementTree.parse("a.svg").iter()}
    assert {*words, "\\x1b[2J"} <= labels


def test_a_missing_font_is_named():
    done = run("count", "--plot", "a.png", "-q", stdin="\U00013000\U00017000".encode())
    assert done.returncode == 0
    assert done.stderr.count("\n") == 1
    assert "no installed font" in done.stderr
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_an_empty_result_plots():
    assert output("count", "--plot", "a.png") == ""
    assert Path("a.png").stat().st_size


@pytest.mark.usefixtures("cramped")
def test_a_plot_leaves_the_runs_for_the_result():
    text = plain_text(0, 60_000, 10**9)
    tally = wt.count(write("a", text), plot="a.svg", memory="1M", jobs=2, split_size="50K")
    assert tally.to_dict() == Counter(text.split())
