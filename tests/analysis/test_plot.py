import json
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import output, plain_text, run, write

import wordtally as wt

NAMES = ["$x^$", "_<b>", "007", "\x1b[2J"]


def labels(*command, **options):
    """Return the text of the picture that a command draws, in the order of its drawing."""
    assert output(*command, "--plot", "a.svg", **options) == output(*command, **options)
    return [element.text for element in ElementTree.parse("a.svg").iter() if element.text]


def records(texts):
    lines = (json.dumps({"g": name, "text": text}) + "\n" for name, text in texts.items())
    return write("a.jsonl", "".join(lines))


def test_word_order_is_drawn():
    hours = [f"{hour:02}h" for hour in range(70)]
    text = "".join(f"{hour} " * (1 + index % 7) for index, hour in enumerate(hours))
    drawn = labels("count", "--sort", "word", stdin=text.encode())
    assert [label for label in drawn if label in hours] == hours[:60]
    assert "In word order (the first 60 of 70)" in drawn


def test_the_top_words_of_each_group():
    text = " ".join(f"w{i} " * i for i in range(30))
    drawn = labels("count", records(dict.fromkeys(NAMES, text)), "--by", "g")
    assert {*NAMES[:3], "\\x1b[2J", "Top words of each group"} <= {*drawn}
    assert drawn.count("w20") == 4 and "w19" not in drawn


def test_totals_and_weights_of_groups():
    name = records({"b": "low tide tide", "a": "high tide"})
    drawn = labels("count", name, "--by", "g", "--totals")
    assert "Tokens of each group" in drawn and drawn.index("a") < drawn.index("b")
    assert {"Top words of each group", "tfidf"} <= {*labels("count", name, "--by", "g", "--tfidf")}


def test_chosen_words_across_groups():
    name = records({"9": "_war $x^$ a", "10": "calm", "11": "_war b"})
    output("count", name, "--by", "g", "-o", "a.tally")
    only = write("only.txt", "_war\n$x^$")
    for command in (
        ["count", name, "--by", "g", "--only", only],
        ["show", "a.tally", "_war", "$x^$"],
    ):
        drawn = labels(*command, "--per-million")
        assert [label for label in drawn if label in ("9", "10", "11")] == ["9", "10", "11"]
        assert {"_war", "$x^$", "per million"} <= {*drawn}


def test_comparisons_and_collocations():
    write("$a$.txt", "low tide " * 9 + "the")
    write("_b.txt", "the town " * 9)
    drawn = labels("compare", "$a$.txt", "_b.txt")
    assert {"commoner in $a$.txt", "commoner in _b.txt", "tide", "town"} <= {*drawn}
    assert {"low tide", "log-likelihood"} <= {*labels("collocations", "$a$.txt")}
    wt.compare(records({"x": "low tide", "y": "the tide"}), by="g", plot="b.svg")
    assert ">commoner in the rest<" in Path("b.svg").read_text("utf-8")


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
    assert output("collocations", "--plot", "b.png") == ""
    assert Path("a.png").stat().st_size and Path("b.png").stat().st_size


@pytest.mark.usefixtures("cramped")
def test_a_plot_leaves_the_runs_for_the_result():
    text = plain_text(0, 60_000, 10**9)
    tally = wt.count(write("a", text), plot="a.svg", memory="1M", jobs=2, split_size="50K")
    assert tally.to_dict() == Counter(text.split())
