"""Parquet and Arrow give what the same records give as JSON lines."""

import json
import os
import random
import tarfile
import zipfile
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import output, rounds, run, write

import wordtally as wt


def save_ipc(new, compression=None):
    def save(table, name):
        options = pa.ipc.IpcWriteOptions(compression=compression)
        with new(name, table.schema, options=options) as writer:
            writer.write_table(table, max_chunksize=17)

    return save


WRITERS = {
    "a.parquet": lambda table, name: pq.write_table(table, name, row_group_size=17),
    "a.arrow": save_ipc(pa.ipc.new_stream),
    "a.arrows": save_ipc(pa.ipc.new_stream, "zstd"),
    "a.feather": save_ipc(pa.ipc.new_file, "lz4"),
    "polars.arrow": lambda table, name: pl.DataFrame(table).write_ipc(name),
}
MESSAGE = pa.struct({"role": pa.string(), "content": pa.large_string()})
SCHEMA = pa.schema(
    {
        "text": pa.string(),
        "lang": pa.dictionary(pa.int32(), pa.string()),
        "year": pa.int64(),
        "meta": pa.struct({"title": pa.string(), "tags": pa.list_(pa.string())}),
        "m": pa.list_(MESSAGE),
    }
)
JOBS = [
    {},
    {"field": ["meta.title", "text", "year"], "ngram": 2},
    {"field": "m[].content", "tokenizer": "gpt2"},
    {"field": ["meta.tags[]", "lang"], "per_document": True, "id_field": "year"},
    {"field": ["text[]", "meta[].title"], "doc_freq": True},
    {"field": "m[].content", "where": "m[].role=a", "per_document": True},
    {"where": ["lang=a", "year>1"], "per_document": True},
    {"field": "m[].content", "by": "m[].role"},
    {"by": "lang"},
]


def random_record(rng):
    def maybe(value):
        return value if rng.random() < 0.8 else None

    def text():
        return maybe(" ".join(rng.choices(["a", "b", "é", "tide"], k=rng.randrange(4))))

    def several(make):
        return maybe([make() for _ in range(rng.randrange(4))])

    return {
        "text": text(),
        "lang": maybe(rng.choice("ab")),
        "year": maybe(rng.randrange(5)),
        "meta": maybe({"title": text(), "tags": several(text)}),
        "m": several(lambda: maybe({"role": maybe(rng.choice("ab")), "content": text()})),
    }


def rows(name, **options):
    result = wt.count(name, **options)
    found = result.items() if isinstance(result, wt.Tally) else result
    return [tuple(str(value).replace(name, "") for value in row) for row in found]


@pytest.mark.parametrize("options", JOBS)
def test_records_as_in_json(options):
    for seed in rounds(1):
        rng = random.Random(seed)
        records = [random_record(rng) for _ in range(100)]
        write("a.jsonl", "".join(json.dumps(record) + "\n" for record in records))
        expected = rows("a.jsonl", **options)
        assert expected
        for name, save in WRITERS.items():
            save(pa.Table.from_pylist(records, SCHEMA), name)
            assert rows(name, split_size=3000, jobs=1, **options) == expected, name


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow"])
def test_maps(name):
    pairs = [[("title", "low tide"), ("lang", "en")], None, [("lang", "fr")], []]
    WRITERS[name](pa.table({"meta": pa.array(pairs, pa.map_(pa.string(), pa.string()))}), name)
    assert rows(name, field="meta.title") == [("low", "1"), ("tide", "1")]
    assert rows(name, field="meta[].key") == [("lang", "2"), ("title", "1")]
    assert rows(name, field="meta[].value", where="meta[].key=lang") == [("en", "1"), ("fr", "1")]
    with pytest.raises(wt.InputError, match="title, lang"):
        wt.count(name, field="meta")


def test_partitions_are_columns():
    for folder, text in [("pt%2DBR/year=1", "mar"), ("__HIVE_DEFAULT_PARTITION__/year=2", "sea")]:
        pq.write_table(pa.table({"text": [text]}), write(f"hive/lang={folder}/part.parquet", ""))
    assert rows("hive", by="lang") == [("", "sea", "1"), ("pt-BR", "mar", "1")]
    assert rows("hive", where="year>1") == [("sea", "1")]
    assert (
        wt.count("hive", field="year")
        == wt.count("hive", field="year[]")
        == wt.Tally({"1": 1, "2": 1})
    )
    with pytest.raises(wt.InputError, match="lang, text, year"):
        wt.count("hive", field="body")


def test_a_value_that_no_path_fits_is_an_error():
    pq.write_table(pa.table({"m": [[{"c": "low"}], []]}), "a.parquet")
    for field in ("m[].c[].text", "m", "m.c", "m[]"):
        with pytest.raises(wt.InputError, match=r"a\.parquet: the field"):
            wt.count("a.parquet", field=field)
    assert rows("a.parquet", field=["m[].c[].text", "m[].c"]) == [("low", "1")]


@pytest.mark.parametrize("field", ["text", "text[]"])
def test_invalid_bytes(field):
    pq.write_table(pa.table({"text": [b"caf\xe9"]}), "a.parquet")
    with pytest.raises(wt.InputError, match="invalid UTF-8"):
        wt.count("a.parquet", field=field)
    assert output("count", "a.parquet", "--field", field, "--errors", "replace") == "caf\ufffd\t1\n"


def test_pandas_is_never_imported():
    """It would take a large part of a small budget."""
    rng = random.Random(0)
    table = pa.Table.from_pylist([random_record(rng) for _ in range(50)], SCHEMA)
    table = table.append_column("score", pa.array([0.5, float("nan")] * 25))
    pq.write_table(table, write("k=v/a.parquet", ""))
    fields = [f"--field={name}" for name in ("text", "lang", "score", "k", "m[].content")]
    for more in ([], ["--where", "m[].role=a"]):
        done = run(
            "count", "k=v", *fields, *more, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
        )
        assert ("0.5" in done.stdout, "pyarrow" in done.stderr) == (True, True)
        assert "pandas" not in done.stderr


def test_a_stream_whose_dictionary_changes():
    batches = [
        pa.record_batch({"text": pa.array([f"w{n // 3}"]).dictionary_encode()}) for n in range(30)
    ]
    with pa.ipc.new_stream("a.arrow", batches[0].schema) as writer:
        writer.write_table(pa.Table.from_batches(batches))
    assert rows("a.arrow", split_size=300, jobs=1) == [(f"w{n}", "3") for n in range(10)]


def test_a_folder_of_hugging_face_datasets():
    write("set/dataset_dict.json", '{"splits": ["train"]}')
    write("set/train/dataset_info.json", '{\n "features": {}\n}')
    write("set/train/state.json", '{\n "_data_files": []\n}')
    for name in ("data-00000-of-00001", "cache-0123456789abcdef"):
        WRITERS["a.arrow"](pa.table({"text": ["tide"]}), f"set/train/{name}.arrow")
    tally = wt.count("set")
    assert (tally["tide"], tally.stats["documents"]) == (1, 1)


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow", "a.feather"])
def test_in_archives_and_pipes_and_cut_short(name):
    WRITERS[name](pa.table({"text": ["tide"] * 50}), name)
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(name)
    with tarfile.open("a.tar.gz", "w:gz") as archive:
        archive.add(name)
    assert rows("a.zip") == rows("a.tar.gz") == [("tide", "50")]
    data, format = Path(name).read_bytes(), "parquet" if "parquet" in name else "arrow"
    assert output("count", "--input-format", format, stdin=data) == "tide\t50\n"
    for size in range(0, len(data), 24):
        with pytest.raises(wt.InputError, match=name):
            wt.count(write(name, data[:size]))
