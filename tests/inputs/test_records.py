import gzip
import json
import uuid
from collections import Counter

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import assert_refused, output, run, write

import wordtally as wt
from wordtally._native.parse.flatten import Flattener

RECORDS = [
    {
        "id": 7,
        "meta": {"title": "a b", "n": 5},
        "turns": [{"say": "c"}, {"say": "d c"}],
        "ok": True,
    },
    {"id": 8, "meta": {"title": None, "n": 5}, "turns": [], "ok": False},
    {"id": None, "meta": None, "turns": None, "ok": None},
]


@pytest.fixture(params=["a.jsonl", "a.parquet"])
def records(request):
    if request.param == "a.parquet":
        pq.write_table(pa.Table.from_pylist(RECORDS), "a.parquet")
        return "a.parquet"
    return write("a.jsonl", "".join(json.dumps(record) + "\n" for record in RECORDS))


@pytest.mark.parametrize(
    ("field", "expected", "lacking"),
    [
        ("meta.title", {"a": 1, "b": 1}, 2),
        ("meta.n", {"5": 2}, 1),
        ("turns[].say", {"c": 2, "d": 1}, 1),
        ("ok", {"true": 1, "false": 1}, 1),
    ],
)
def test_fields(records, field, expected, lacking):
    tally = wt.count(records, field=field)
    assert (tally, tally.stats["lacking"], tally.stats["documents"]) == (expected, lacking, 3)


def test_ids_name_documents(records):
    _, _, documents = wt.document_term_matrix(records, field="meta.n", id_field="id")
    assert documents == ["7", "8", f"{records}:3"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, r"no record has the field 'text'.*meta\.title.*turns\[\]\.say"),
        ({"field": "meta"}, r"a\.\w+.*'meta' holds an object"),
        ({"field": "turns.say"}, r"\[\]"),
        ({"field": "ok", "id_field": "di", "per_document": True}, "--id-field"),
    ],
)
def test_wrong_fields(records, options, message):
    with pytest.raises(wt.InputError, match=message):
        wt.count(records, **options)


def test_json_as_programs_write_it():
    lines = [
        '\ufeff{"a.b": 1.50}',
        "",
        "  ",
        '{"a": {"b": 1e3}, "c": Infinity}',
        '{"a.b": 12345678901234567890123}',
    ]
    expected = {"1.50": 1, "1e3": 1, "12345678901234567890123": 1}
    assert wt.count(write("a.log", "\r\n".join(lines)), field="a.b") == expected


@pytest.mark.parametrize("field", ["text", "other"])
@pytest.mark.parametrize("text", ["a", "loss: NaN", ": NaN", '"x": NaN, "y": NaN}', "\\: NaN\\"])
def test_nan_beside_a_text_leaves_it_as_it_is(text, field):
    name = write("a.jsonl", json.dumps({"n": float("nan"), "text": "b", field: text}) + "\n")
    assert wt.count(name, tokenizer="line") == {text if field == "text" else "b": 1}


@pytest.mark.parametrize("missing", ['{"text": NaN}', '{"text":NaN}'])
def test_nan_is_a_missing_value(missing):
    tally = wt.count(write("a.jsonl", missing + '\n{"text": "a"}\n'))
    assert (tally, tally.stats["lacking"]) == ({"a": 1}, 1)


@pytest.mark.parametrize("other", ["1", "Infinity"])
def test_an_integer_counts_the_same_whichever_parser_reads_it(other):
    assert wt.count(write("a.jsonl", f'{{"text": -0, "other": {other}}}\n')) == {"0": 1}


@pytest.mark.parametrize("escaped", [False, True])
@pytest.mark.parametrize("key", ["текст", "内容", "é x", 'a"b', "a\\b", "@message"])
def test_any_key_can_be_a_field(key, escaped):
    record = {key: "a", "in": {key: "b"}, "text": "c"}
    name = write("a.jsonl", json.dumps(record, ensure_ascii=escaped))
    assert wt.count(name, field=f"in.{key}") == {"b": 1}
    assert list(wt.count(name, id_field=key, per_document=True)) == [("a", "c", 1)]
    assert list(wt.count(name, field=key, id_field=key, per_document=True)) == [("a", "a", 1)]


@pytest.mark.parametrize("divided", ['{"text":\n"a"}', '{"a":{}\n,"text":"a"}', '{"a":\n{}}'])
def test_as_many_records_as_lines_are_not_enough(divided):
    with pytest.raises(wt.InputError, match="line 1"):
        wt.count(write("a.jsonl", divided + '\n{"text":"b"}{"text":"c"}\n'))


@pytest.mark.parametrize(
    "bad", ['{"text": "x', '{"text": {"a": 1}}', "[1]", "null", '{"text":"a"}{"text":"b"}']
)
@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz"])
def test_a_malformed_line_is_named(bad, name):
    data = ('{"text": "a"}\n\n' * 30_000 + bad + '\n{"text": "b"}\n').encode()
    write(name, gzip.compress(data) if name.endswith("gz") else data)
    with pytest.raises(wt.InputError, match=f"{name}, line 60001: .*--errors skip"):
        wt.count(name, split_size="300K")
    with pytest.warns(wt.LeftOutWarning, match="1 malformed record"):
        assert wt.count(name, errors="skip") == {"a": 30_000, "b": 1}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("split_size", [None, 100])
def test_a_json_array(indent, split_size):
    texts = ['a "]} \\', "b\\\\", "{[,"] * 2000
    data = json.dumps([{"text": text, "n": [{}, [1]]} for text in texts], indent=indent)
    expected = Counter(" ".join(texts).split())
    options = {"split_size": split_size and 100 * split_size, "jobs": 2}
    assert wt.count(write("a.json", "\ufeff" + data), **options) == expected
    assert wt.count(write("a.json.gz", gzip.compress(data.encode())), **options) == expected
    assert list(wt.count("a.json", per_document=True, **options))[-1] == ("a.json:6000", "{[,", 1)
    assert_refused(run("count", write("a.json", data[:-2])), 1, "a.json", "cut short")
    assert_refused(run("count", write("a.jsonl", data)), 1, "line 1", "name the file .json")


def test_a_json_string_may_be_cut_anywhere():
    data = json.dumps([{"a": '\\"\\\\'}, {"b": '"}'}], indent=1).encode()
    for cut in range(len(data)):
        flattener = Flattener()
        lines = (flattener.feed(data[:cut]) + flattener.feed(data[cut:])).split(b"\n")
        assert [json.loads(line) for line in lines if line.strip()] == json.loads(data)


def test_an_indented_object():
    name = write("a.json", json.dumps({"data": [{"text": "a"}, {"text": "a b"}]}, indent=2))
    assert wt.count(name, field="data[].text") == {"a": 2, "b": 1}
    assert_refused(run("count", write("a.json", '["a", "b"]')), 1, "object")


def test_fields_add_up(records):
    table = wt.count(records, field=["turns[].say", "meta.title"], ngram=2, sort="word")
    assert list(table.items()) == [("a b", 1), ("c a", 1), ("c d", 1), ("d c", 1)]
    assert output("count", records, "--field", "id", "--field", "ok", "--top", 1) == "7\t1\n"


def test_a_value_that_no_path_fits_is_not_lost():
    name = write("a.jsonl", '{"m":[{"c":"low"},{"c":[{"text":"tide"},{"image":1}]}]}')
    assert_refused(run("count", name, "--field", "m[].c[].text"), 1, "line 1", "'low'", "--field")
    assert wt.count(name, field=["m[].c[].text", "m[].c"]) == {"low": 1, "tide": 1}


def test_a_field_that_is_only_null_is_there():
    assert wt.count(write("a.jsonl", '{"text":null}')) == {}
    assert_refused(run("count", "a.jsonl", "--field", "a" + "[]" * 900), 2, "at most 50 steps")


@pytest.mark.parametrize("name", ["a.jsonl", "a.txt"])
def test_shards_number_records_as_the_whole_file_does(name):
    write(name, "".join(f'{{"text":"w{n}"}}\n' for n in range(50)))
    options = {
        "per_document": True,
        "split_size": 70,
        "documents": "lines" if "txt" in name else None,
    }
    shards = [row for i in range(3) for row in wt.count(name, shard=(i, 3), **options)]
    assert [row[0] for row in shards] == [f"{name}:{n}" for n in range(1, 51)]


@pytest.mark.parametrize(
    ("ids", "names"),
    [
        (["x", ""], ["x", ""]),
        ([12345678901.0, None], ["12345678901.0", "a.parquet:2"]),
        ([0.5, float("nan")], ["0.5", "a.parquet:2"]),
        (pa.array([0.5, float("nan")], pa.float32()), ["0.5", "a.parquet:2"]),
        ([b"\xf4x", b"\xf5x"], ["\\xf4x", "\\xf5x"]),
        (pa.array([bytes(16), None], pa.uuid()), [str(uuid.UUID(int=0)), "a.parquet:2"]),
    ],
)
def test_ids_in_parquet(ids, names):
    pq.write_table(pa.table({"id": ids, "text": ["a", "b"]}), "a.parquet")
    table = wt.count("a.parquet", id_field="id", per_document=True)
    assert list(table["document"]) == names


def test_odd_parquet_columns():
    views = pa.array([["a", "b"], None, ["a"]], pa.list_view(pa.string()))
    pq.write_table(pa.table([views, [1, 2, 3], [4, 5, 6]], names=["t", "n", "n"]), "a.parquet")
    assert output("count", "a.parquet", "--field", "t[]") == "a\t2\nb\t1\n"
    assert_refused(run("count", "a.parquet", "--field", "n"), 1, "2 columns are named 'n'")


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (pd.period_range("2024-01", periods=2, freq="M"), "pandas.period"),
        (pd.to_timedelta(["1 day", "2 s"]), "duration"),
    ],
)
def test_a_value_is_not_counted_as_the_integer_that_stores_it(values, kind):
    column = pa.array(pd.Series(values))
    nested = pa.StructArray.from_arrays([column], ["x"])
    listed = pa.ListArray.from_arrays([0, 1, 2], column)
    pq.write_table(pa.table({"top": column, "in": nested, "all": listed}), "a.parquet")
    for field in ("top", "in.x", "all[]"):
        assert_refused(run("count", "a.parquet", "--field", field), 1, f"holds {kind}")
    for texts in (pd.Series(values), pd.Series(values, dtype="category")):
        with pytest.raises(wt.UsageError, match=f"holds {kind}"):
            wt.count_texts(texts)


@pytest.mark.parametrize("split_size", [None, 4])
def test_a_mark_alone_on_a_line_is_not_a_record(split_size):
    name = write("a.jsonl", '\ufeff\n{"text": "a"}\n\ufeff{"text": "b"}\n')
    table = wt.count(name, per_document=True, split_size=split_size)
    assert list(table["document"]) == ["a.jsonl:1", "a.jsonl:2"]


def test_fields_that_disagree_about_a_list():
    name = write("a.jsonl", '{"a": {"b": "x", "id": "7"}}')
    assert list(wt.count(name, field="a.b", id_field="a[].id", per_document=True)) == [
        ("7", "x", 1)
    ]


def test_damaged_parquet():
    pq.write_table(pa.table({"text": ["a b"] * 99}), "a.parquet")
    with open("a.parquet", "r+b") as file:
        file.truncate(100)
    assert_refused(run("count", "a.parquet"), 1, "a.parquet")


@pytest.mark.parametrize(
    "column",
    [
        tuple,
        pl.Series,
        lambda texts: pl.Series(texts, dtype=pl.Categorical),
        lambda texts: pl.Series(texts, dtype=pl.Object),
        pd.Series,
        lambda texts: pd.Series(texts, dtype="string").astype(object),
        lambda texts: pd.Series(texts, dtype=object),
        lambda texts: pd.Series(texts, dtype="category"),
        lambda texts: pa.chunked_array([texts[:1], [], texts[1:]], pa.string()),
        lambda texts: pa.array(["skipped", *texts])[1:],
    ],
)
def test_columns(column):
    table = wt.count_texts(column(["a é", None, "", "é"]), per_document=True)
    assert list(table) == [("1", "a", 1), ("1", "é", 1), ("4", "é", 1)]


@pytest.mark.parametrize(
    "texts",
    [
        "one string",
        [b"bytes"],
        [1],
        5,
        {"a": "b"},
        pd.Series(["a", 1], dtype="category"),
        pd.cut(pd.Series([1, 2]), 2),
        pl.DataFrame({"a": ["b"]}),
    ],
)
def test_texts_must_be_strings(texts):
    with pytest.raises(wt.UsageError):
        wt.count_texts(texts)


def test_an_iterators_own_error_is_the_callers():
    with pytest.raises(ZeroDivisionError):
        wt.count_texts(str(1 / n) for n in (1, 0))


def test_a_column_of_an_extension_type():
    class Note(pa.ExtensionType):
        def __arrow_ext_serialize__(self):
            return b""

    notes = pa.ExtensionArray.from_storage(Note(pa.string(), "note"), pa.array(["a b", "a"]))
    assert wt.count_texts(notes) == {"a": 2, "b": 1}
