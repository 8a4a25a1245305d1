"""--where, and the values that --by takes."""

import csv
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import assert_refused, run, write

import wordtally as wt

RECORDS = [
    {"text": "a", "lang": "en", "year": 1899, "score": 0.5, "date": "1899-12-31"},
    {"text": "b", "lang": "fr", "year": 1900, "score": 1.0, "date": "1900-01-02"},
    {"text": "c", "lang": None, "year": None, "score": None, "date": None},
    {"text": "d", "lang": "en", "year": 20000, "score": 10.25, "date": "2001-02-03"},
]
CHATS = [
    {"m": [{"role": "user", "say": "a"}, {"role": "bot", "say": "b"}], "tags": ["x", "y"]},
    {"m": [{"role": "user", "say": "c"}], "tags": []},
    {"m": [{"role": "bot", "say": "d"}, {"say": "e"}], "tags": ["y"]},
]


def stored(name, records):
    if name.endswith("parquet"):
        pq.write_table(pa.Table.from_pylist(records), name)
    elif name.endswith("csv"):
        with open(name, "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([records[0], *map(dict.values, records)])
    else:
        write(name, "".join(json.dumps(record) + "\n" for record in records))
    return name


@pytest.fixture(params=["a.jsonl", "a.csv", "a.parquet"])
def records(request):
    return stored(request.param, RECORDS)


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("lang=en", "ad"),
        ('lang == "en"', "ad"),
        ("lang!=en", "bc"),
        ("lang=", "c"),
        ("year>=1900", "bd"),
        ("year<1900", "a"),
        ("score>0.75", "bd"),
        ("score=1", "b"),
        ("date<1900-02-01", "ab"),
        (r"date~-02$", "b"),
        ("lang!~e", "bc"),
        (["lang=en", "year>1899"], "d"),
    ],
)
def test_where_keeps_records_and_their_numbers(records, where, kept):
    table = wt.count(records, where=where, per_document=True, split_size=40)
    assert list(table) == [(f"{records}:{'abcd'.index(w) + 1}", w, 1) for w in kept]
    assert table.stats["documents"] == len(kept)
    assert wt.count(records, where=where) == dict.fromkeys(kept, 1)


@pytest.mark.parametrize(
    ("option", "value", "status", "words"),
    [
        ("--where", "lang", 2, ["lang=en"]),
        ("--where", "year=>1", 2, ["year>=1900"]),
        ("--where", "lang~(", 2, ["pattern"]),
        ("--where", "lang>5", 2, ["a number with text", "'lang>en'"]),
        ("--where", "year>abc", 2, ["text with a number", "'year>1899'"]),
        ("--where", "language=en", 1, ["'language'", "lang, "]),
        ("--by", "language", 1, ["'language'", "lang, "]),
        ("--by", "@line", 2, ["@line", "records"]),
    ],
)
def test_a_wrong_name_or_test(records, option, value, status, words):
    assert_refused(run("count", records, option, value), status, *words)


def test_a_filter_that_keeps_nothing_says_so(records):
    with pytest.warns(wt.LeftOutWarning, match="lang=de keeps nothing"):
        assert wt.count(records, where="lang=de") == {}


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("m[].role=bot", "bd"),
        ("m[].role!=user", "bde"),
        (["m[].role=bot", "m[].say~[ab]"], "b"),
        ("tags[]=y", "abde"),
        ("tags[]!=x", "cde"),
    ],
)
def test_where_chooses_among_items(name, where, kept):
    assert wt.count(stored(name, CHATS), field="m[].say", where=where) == dict.fromkeys(kept, 1)


def test_where_on_files_and_lines():
    write("in/x/1.log", "ERROR a\nINFO b\n"), write("in/y/2.txt", "ERROR c\r\n")
    assert wt.count("in", where="@folder=y") == {"ERROR": 1, "c": 1}
    assert wt.count("in", where=[r"@file~\.log$", "@line~^ERROR"]) == {"ERROR": 1, "a": 1}
    assert wt.count("in", where="@line~[ac]$") == {"ERROR": 2, "a": 1, "c": 1}
    assert_refused(run("count", "in", "--by", "year"), 2, "@file, @folder and @line")


def test_by_takes_a_value_or_a_match(records):
    assert list(wt.count(records, by="lang")) == [
        ("", "c", 1),
        ("en", "a", 1),
        ("en", "d", 1),
        ("fr", "b", 1),
    ]
    assert [row[0] for row in wt.count(records, by=r"date~^(\d\d)\d\d")] == ["", "18", "19", "20"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_by_divides_a_record_among_its_items(name):
    table = wt.count(stored(name, CHATS), field="m[].say", by="m[].role")
    assert [row[:2] for row in table] == [
        ("", "e"),
        ("bot", "b"),
        ("bot", "d"),
        ("user", "a"),
        ("user", "c"),
    ]
    assert_refused(run("count", name, "--field", "m[].say", "--by", "tags[]"), 2, "that list")
