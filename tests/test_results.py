"""Tally and Table: making, adding, converting and showing them."""

import pickle
import random
import sys
from collections import Counter

import pytest
from helpers import output, plain_text, rounds, run_page, write

import wordtally as wt
from wordtally.analysis import preview
from wordtally.runtime import local

AWKWARD = ["", "a b", "tab\t", "\0", "é", "e\u0301", "NA", "007", "x" * 300]


def random_counter(rng):
    words = AWKWARD + [f"w{i}" for i in range(rng.choice([3, 30_000]))]
    return Counter({word: rng.randint(-2, 6) for word in words if rng.random() < 0.7})


@pytest.mark.usefixtures("cramped")
@pytest.mark.parametrize("seed", rounds(6))
def test_arithmetic_is_a_counters(seed):
    rng = random.Random(seed)
    a, b = random_counter(rng), random_counter(rng)
    x, y = wt.Tally(a), wt.Tally(b)
    assert (x.to_dict(), x.total(), len(x)) == (dict(a), a.total(), len(a))
    for ours, theirs in [(x + y, a + b), (x - y, a - b), (b - x, b - a), (x + b, a + b)]:
        assert isinstance(ours, wt.Tally)
        assert (ours.to_dict(), ours.total()) == (dict(theirs), theirs.total())


def test_a_mapping_goes_with_any_tally_and_is_saved_exactly():
    counted = wt.count_texts(["B b a"], lower=True)
    total = counted + wt.Tally({"a": 2, "x\ty": 1})
    assert pickle.loads(pickle.dumps(total)).most_common() == [("a", 3), ("b", 2), ("x\ty", 1)]
    total.save("a.tally")
    assert output("show", "a.tally") == "a\t3\nb\t2\nx\\ty\t1\n"
    assert (counted - counted).to_dict() == wt.Tally().to_dict() == {}
    sum([counted, counted], wt.Tally()).save("b.tally")
    assert output("show", "b.tally", "B") == "b\t4\n"


def test_arithmetic_refuses_what_merge_refuses():
    lower, plain = wt.count_texts(["A a"], lower=True), wt.count_texts(["A a"])
    with pytest.raises(wt.InputError, match=r"cannot add .* --lower differs"):
        lower + plain
    with pytest.raises(wt.InputError, match=r"cannot subtract .* cut by --top"):
        plain - wt.count_texts(["a"], top=1)
    assert wt.Tally(lower) - plain == {"a": 1}
    with pytest.raises(TypeError):
        plain + 1
    with pytest.raises(wt.InputError, match="64 bits"):
        wt.Tally({"a": 2**62}) + {"a": 2**62}


@pytest.mark.parametrize("bad", [{"a": 1.5}, {1: 1}, {"\ud800": 1}, {"a": 2**63}, ["a"], "a", 3])
def test_what_a_tally_cannot_be_made_of(bad):
    with pytest.raises(wt.UsageError):
        wt.Tally(bad)


@pytest.mark.parametrize("with_arrow", [True, False])
def test_data_frames(with_arrow, monkeypatch):
    pytest.importorskip("pandas")
    pytest.importorskip("polars")
    if not with_arrow:
        monkeypatch.setattr(
            "wordtally.table.find_spec", lambda name: None if name == "pyarrow" else name
        )
    texts = ["NA 007 NA", "007"]
    for table in (wt.count_texts(texts, tfidf=True), wt.count_texts([]).table):
        assert table.to_polars().rows() == list(table)
        assert list(table.to_pandas().itertuples(index=False, name=None)) == list(table)
        assert table.to_polars().columns == list(table.to_pandas()) == table.columns
    tally = wt.count_texts(texts)
    assert tally.to_polars().rows() == [("007", 2), ("NA", 2)]
    assert tally.to_pandas().to_dict("list") == {"word": ["007", "NA"], "count": [2, 2]}


def test_a_missing_data_frame_library(monkeypatch):
    monkeypatch.setitem(sys.modules, "polars", None)
    with pytest.raises(wt.UsageError, match="pip install polars"):
        wt.Tally().to_polars()


def test_repr_starts_no_workers_and_sorts_nothing_large(monkeypatch):
    text = " ".join(f"{i:012x}" for i in range(1_500_000)) + " z z z y y"
    tally = wt.count_texts([text], jobs=2)
    run = local.LocalRuntime.run

    def only_small(self, tasks, small=False):
        assert small
        return run(self, tasks, small)

    monkeypatch.setattr(local.LocalRuntime, "run", only_small)
    assert repr(tally).startswith("<Tally of 1,500,002 words, 1,500,005 in all: {'z': 3, 'y': 2,")
    assert "1,500,002 rows" in tally._repr_html_() and "1,500,002 rows" in repr(tally.table)


def test_a_preview_is_the_first_rows(monkeypatch):
    text = plain_text(0, 50_000, 10**6)
    for options in ({}, {"sort": "word"}, {"doc_freq": True, "per_million": True}):
        table = getattr(result := wt.count_texts([text], **options), "table", result)
        assert table._preview == list(table)[:20]
    monkeypatch.setattr(preview, "MOST_SCANNED_ROWS", 10)
    assert wt.count_texts([text]).table._preview == sorted(Counter(text.split()).items())[:20]


def test_results_with_groups():
    for number in range(7):
        write(f"c/{number}/a.txt", " ".join(f"w{i} " * (i + number) for i in range(9)))
    table = wt.count("c", by="@folder", per_million=True)
    rows = list(table)
    assert table.columns == ["group", "word", "count", "per_million"] and len(table) == len(rows)
    first = [row for group in "01234" for row in [row for row in rows if row[0] == group][:4]]
    assert table._preview == first and "62 rows" in table._repr_html_()
    assert list(pickle.loads(pickle.dumps(table))) == rows
    table.save("a.tally")
    assert list(wt.merge(["a.tally", table])) == [(g, word, 2 * n) for g, word, n, _ in rows]
    assert next(iter(wt.merge([table], totals=True))) == ("0", 36, 8)
    assert [row[0] for row in wt.compare(table)._preview] == [row[0] for row in first]
    with pytest.raises(wt.InputError, match="--by differs"):
        wt.merge([table, {"w1": 1}])


def test_the_page_on_tallies():
    run_page("docs/tallies.md")
    assert wt.load("total.tally")["tide"] == 3


def test_words_stay_text_in_a_notebook():
    html = wt.count_texts(["<script> $x$ \x1b[2J"], per_document=True)._repr_html_()
    assert "&lt;script&gt;" in html and "\\x1b[2J" in html and "tex2jax_ignore" in html
