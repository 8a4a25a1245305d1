import inspect
import pickle
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest
from helpers import WINDOWS, plain_text, write

import wordtally as wt

PARALLEL = {"jobs": 2, "split_size": 4}


def test_a_tally_is_a_mapping():
    tally = wt.count_texts(["b a b", "c <i>"])
    assert isinstance(tally, Mapping)
    assert (tally["b"], tally["z"], tally["\ud800"], tally.get("z"), tally.get("a")) == (
        2,
        0,
        0,
        None,
        1,
    )
    assert ("a" in tally, "z" in tally, 5 in tally, ("z", 0) in tally.items()) == (
        True,
        False,
        False,
        False,
    )
    assert (len(tally), tally.total(), list(tally)) == (4, 5, ["b", "<i>", "a", "c"])
    assert tally.most_common(2) == [("b", 2), ("<i>", 1)]
    assert (tally.most_common(0), list(tally.values())) == ([], [2, 1, 1, 1])
    assert tally == tally.to_dict() == dict(tally) == pickle.loads(pickle.dumps(tally))
    words, counts = tally.to_numpy()
    assert (
        list(zip(words, counts, strict=True))
        == list(tally.items())
        == pl.DataFrame(tally.table).rows()
    )
    assert "<td>&lt;i&gt;</td>" in tally._repr_html_()
    assert "'b': 2" in repr(tally)
    with pytest.raises(TypeError):
        tally["a"] = 2


def test_a_table():
    table = wt.count_texts(["b a b", "a"], doc_freq=True, sort="word")
    assert (table.columns, len(table)) == (["word", "count", "documents"], 2)
    assert list(table.rows()) == [("a", 2, 2), ("b", 2, 1)]
    assert table["documents"].tolist() == [2, 1]
    assert repr(table).splitlines()[0].split() == table.columns


def test_a_result_in_a_file_with_no_name():
    text = plain_text(0, 900_000, 10**12)
    tally = wt.count_texts([text], jobs=2)
    assert tally.table._held.file is not None
    assert pickle.loads(pickle.dumps(tally)).to_dict() == tally.to_dict() == Counter(text.split())


def test_unknown_options():
    with pytest.raises(wt.UsageError, match="lowercase"):
        wt.count_texts([], lowercase=True)
    with pytest.raises(wt.UsageError, match="ngram"):
        wt.map_reduce(str.split, "a", ngram=2)


def test_progress():
    reports = []
    wt.count(write("a", "a b c " * 9), progress=reports.append, **PARALLEL)
    assert ("map", 54, 54) in [report[:3] for report in reports]
    assert reports[-1].stage == "reduce"


def test_from_threads():
    write("a", "a b a " * 9)
    with ThreadPoolExecutor(3) as pool:
        assert (
            list(pool.map(lambda _: wt.count("a", **PARALLEL), range(3))) == [{"a": 18, "b": 9}] * 3
        )


@pytest.mark.parametrize("prelude", ["", "import threading; threading.Timer(0.5, int).start()"])
def test_from_an_unguarded_script_and_a_daemon(prelude):
    write("a", "a b\na\n")
    script = f"""{prelude}
import multiprocessing, wordtally as wt
def shout(line): return line.upper().split()
def work(): print(wt.count("a", tokenizer=shout, **{PARALLEL}).to_dict(), flush=True)
print("once")
work()
if {WINDOWS}:  # where multiprocessing itself would need the guard
    work()
else:
    daemon = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    daemon.start(); daemon.join()
"""
    printed = subprocess.check_output([sys.executable, write("script.py", script)], text=True)
    assert printed == "once\n" + "{'A': 2, 'B': 1}\n" * 2


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_function_that_cannot_be_pickled():
    lock = threading.Lock()
    tally = wt.count(write("a", "a\nb\na\n"), tokenizer=lambda line: lock and [line], **PARALLEL)
    assert tally == {"a": 2, "b": 1}


@pytest.mark.parametrize("options", [{}, PARALLEL, {**PARALLEL, "ngram": 2}])
def test_a_functions_exception_reaches_the_caller(options):
    def picky(line):
        return [{"a": "a"}[line]]

    with pytest.raises(wt.FunctionError, match=r"(?s)in\.txt.*KeyError.*in picky") as caught:
        wt.count(write("in.txt", "a\na\na\nb\na\n"), tokenizer=picky, **options)
    assert isinstance(caught.value, KeyError)
    assert caught.value.__cause__.args == ("b",)


@pytest.mark.parametrize(
    "mapper", [lambda s: [(1, 1)], lambda s: [(s, 1.5)], lambda s: s, lambda s: [s]]
)
def test_a_mapper_that_gives_the_wrong_thing(mapper):
    with pytest.raises(wt.FunctionError, match=r"must .* give \(str, int\) pairs; [^\n]*$"):
        wt.map_reduce(mapper, write("a", "abc"))


def test_easy_mistakes_are_refused():
    with pytest.raises(wt.UsageError, match="True or False"):
        wt.count_texts(["A"], lower="false")
    with open(write("a", "a")) as file, pytest.raises(wt.UsageError, match="count_texts"):
        wt.count(file)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_function_from_a_module_that_workers_cannot_import(monkeypatch):
    monkeypatch.setitem(sys.modules, "nowhere", module := type(sys)("nowhere"))
    exec("def cut(line): return [line]", vars(module))
    assert wt.count(write("a", "a\nb\na\n"), tokenizer=module.cut, **PARALLEL) == {"a": 2, "b": 1}


def test_a_small_file_that_is_written_anew_and_longer():
    def meddle(line):
        write("in/b", "other, longer text")
        return [line]

    with pytest.raises(wt.InputError, match="in/b: it shrank, changed"):
        wt.count([write("in/a", "a"), write("in/b", "first")], tokenizer=meddle)


@pytest.mark.parametrize("prelude", ["", "import threading; threading.Timer(0.5, int).start()"])
def test_with_the_standard_streams_closed(prelude):
    write("a", "a b a")
    script = f"{prelude}\nimport os, wordtally as wt\nos.closerange(0, 3)\n"
    subprocess.run(
        [sys.executable, "-c", f"{script}wt.count('a', output='out', **{PARALLEL})"], check=True
    )
    assert Path("out").read_text() == "a\t2\nb\t1\n"


def test_a_bad_output_is_refused_before_the_work():
    with pytest.raises(wt.OutputError):
        wt.count_texts((1 / 0 for _ in "x"), output="no/such/folder")


@pytest.mark.parametrize("option", ["stop_words", "only", "tokenizer", "top", "encoding"])
def test_no_error_repeats_the_secrets_of_a_url(option):
    with pytest.raises(wt.Error) as raised:
        wt.count_texts(["a"], **{option: "http://me:SECRET@127.0.0.1:9/a.json?sig=TOKEN"})
    assert "SECRET" not in str(raised.value)
    assert "TOKEN" not in str(raised.value)


def test_help_and_signatures_show_the_keywords():
    assert inspect.signature(wt.count).parameters["lower"].kind is inspect.Parameter.KEYWORD_ONLY
    assert "lower (bool)" in wt.count.__doc__
    assert "field" not in inspect.signature(wt.count_texts).parameters
