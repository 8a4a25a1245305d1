"""The same jobs in the tools that a user might pick instead.

Usage: python counting.py FUNCTION INPUT OUTPUT. A function that prints a number times itself.
Imports are inside the functions, so that each process pays only for its own.
"""

import sys
import time
from collections import Counter

GENERAL_PATTERN = r"\w+ \w+"


def save(counts, target):
    with open(target, "wb") as out:
        out.writelines(b"%s\t%d\n" % (word, counts[word]) for word in sorted(counts))


def save_text(counts, target):
    save({word.encode(): count for word, count in counts.items()}, target)


def naive(source, target):
    counts = {}
    with open(source, "rb") as lines:
        for line in lines:
            for word in line.split():
                counts[word] = counts.get(word, 0) + 1
    save(counts, target)


def counter(source, target):
    counts = Counter()
    with open(source, "rb") as stream:
        while block := stream.read(1 << 16):
            counts.update((block + stream.readline()).split())
    save(counts, target)


def coreutils(source, target):
    import subprocess

    pipeline = r"""export LC_ALL=C; tr -s ' \t\r\f' '\n' <"$1" | sort -S 4G | uniq -c |
        awk 'NF == 2 { print $2 "\t" $1 }' >"$2" """
    subprocess.run(["sh", "-c", pipeline, "sh", source, target], check=True)


def polars(source, target):
    import polars as pl

    spaced = pl.col("line").str.replace_many(["\t", "\r", "\f"], [" "] * 3)
    words = pl.scan_lines(source, name="line").select(word=spaced.str.split(" ")).explode("word")
    counts = words.filter(pl.col("word") != "").group_by("word").len().sort("word")
    counts.sink_csv(target, separator="\t", include_header=False, quote_style="never")


def _duckdb(query, target):
    import duckdb

    duckdb.sql("SET enable_progress_bar = false")
    duckdb.sql(f"COPY ({query}) TO '{target}' (DELIMITER '\t', HEADER false, QUOTE '', FORMAT csv)")


def _duckdb_lines(source):
    return f"""read_csv('{source}', columns = {{'text': 'VARCHAR'}}, delim = '', quote = '',
        escape = '', header = false, auto_detect = false, strict_mode = false)"""


def _duckdb_words(table, others="", blanks=(9, 12, 13)):
    spaced = "text"
    for blank in blanks:
        spaced = f"replace({spaced}, chr({blank}), ' ')"
    words = f"SELECT {others} unnest(string_split({spaced}, ' ')) AS word FROM {table}"
    return f"(FROM ({words}) WHERE word <> '')"


def _duckdb_pairs(source):
    columns = "columns = {id: 'VARCHAR', text: 'VARCHAR'}"
    table = f"read_ndjson('{source}', {columns}, maximum_object_size = 99999999)"
    words = _duckdb_words(table, "id,", (9, 10, 12, 13))
    return f"SELECT id, word, count(*) AS n FROM {words} GROUP BY ALL"


def duckdb(source, target):
    table = f"'{source}'" if source.endswith(".parquet") else _duckdb_lines(source)
    _duckdb(
        f"SELECT word, count(*) FROM {_duckdb_words(table)} GROUP BY word ORDER BY word", target
    )


def duckdb_256m(source, target):
    import tempfile

    from duckdb import sql

    with tempfile.TemporaryDirectory() as scratch:
        sql(f"SET memory_limit = '256MB'; SET temp_directory = '{scratch}'")
        duckdb(source, target)


def duckdb_line(source, target):
    _duckdb(
        f"SELECT text, count(*) FROM {_duckdb_lines(source)} WHERE text <> ''"
        " GROUP BY 1 ORDER BY 1",
        target,
    )


def duckdb_merge(source, target):
    _duckdb(f"SELECT word, sum(count) FROM '{source}/*.parquet' GROUP BY 1 ORDER BY 1", target)


def duckdb_doc_freq(source, target):
    _duckdb(
        f"SELECT word, sum(n), count(*) FROM ({_duckdb_pairs(source)}) GROUP BY 1 ORDER BY 1",
        target,
    )


def _tfidf_query(pairs):
    return f"""
        WITH pairs AS MATERIALIZED ({pairs}),
          df AS (SELECT word, count(*) AS df FROM pairs GROUP BY word),
          weights AS (
            SELECT id, word, n,
              n * (ln((1 + (SELECT count(DISTINCT id) FROM pairs)) / (1 + df)) + 1) AS weight
            FROM pairs JOIN df USING (word))
        SELECT id, word, n, weight / sqrt(sum(weight * weight) OVER (PARTITION BY id))
        FROM weights ORDER BY id, word"""


def duckdb_tfidf(source, target):
    _duckdb(_tfidf_query(_duckdb_pairs(source)), target)


def _clickhouse(query, target):
    import chdb

    chdb.query(f"{query} INTO OUTFILE '{target}' TRUNCATE FORMAT TabSeparatedRaw")


def _clickhouse_count(tokens, table, target):
    _clickhouse(
        f"SELECT arrayJoin({tokens}) AS word, count() FROM file({table})"
        " GROUP BY word ORDER BY word",
        target,
    )


def _clickhouse_json(source):
    return f"file('{source}', JSONEachRow, 'id String, text String')"


def clickhouse(source, target):
    if source.endswith(".parquet"):
        _clickhouse_count("splitByWhitespace(assumeNotNull(text))", f"'{source}'", target)
    elif source.endswith(".csv"):
        table = f"'{source}', CSVWithNames, 'text String'"
        _clickhouse_count("splitByWhitespace(text)", table, target)
    elif ".jsonl" in source:
        _clickhouse_count(
            "splitByWhitespace(text)", f"'{source}', JSONEachRow, 'text String'", target
        )
    else:
        files = f"{source}/**" if source.endswith("tree") else source
        _clickhouse_count("splitByWhitespace(line)", f"'{files}', LineAsString", target)


def clickhouse_words(source, target):
    _clickhouse_count("tokens(lowerUTF8(line))", f"'{source}', LineAsString", target)


def clickhouse_bigrams(source, target):
    firsts = "arrayPopBack(splitByWhitespace(line) AS words)"
    pairs = f"arrayMap((a, b) -> concat(a, ' ', b), {firsts}, arrayPopFront(words))"
    _clickhouse_count(pairs, f"'{source}', LineAsString", target)


def clickhouse_line(source, target):
    table = f"file('{source}', LineAsString)"
    _clickhouse(
        f"SELECT line, count() FROM {table} WHERE line != '' GROUP BY line ORDER BY line", target
    )


def clickhouse_merge(source, target):
    _clickhouse(
        f"SELECT word, sum(count) FROM file('{source}/*.parquet') GROUP BY word ORDER BY word",
        target,
    )


def _clickhouse_pairs(source):
    words = "arrayJoin(splitByWhitespace(text)) AS word"
    return f"SELECT id, {words}, count() AS n FROM {_clickhouse_json(source)} GROUP BY id, word"


def clickhouse_doc_freq(source, target):
    _clickhouse(
        f"SELECT word, sum(n), count() FROM ({_clickhouse_pairs(source)}) GROUP BY 1 ORDER BY 1",
        target,
    )


def clickhouse_tfidf(source, target):
    _clickhouse(_tfidf_query(_clickhouse_pairs(source)).replace(" MATERIALIZED", ""), target)


def sklearn(source, target):
    import json

    from scipy.sparse import save_npz
    from sklearn.feature_extraction.text import CountVectorizer

    with open(source, "rb") as lines, open(target, "wb") as out:
        matrix = CountVectorizer().fit_transform(json.loads(line)["text"] for line in lines)
        save_npz(out, matrix, compressed=False)


def timed_on_lines(source, count):
    with open(source, encoding="utf-8") as file:
        lines = file.readlines()
    start = time.perf_counter()
    counts = count(lines)
    print(time.perf_counter() - start)
    return counts


def counter_texts(source, target):
    def count(lines):
        counts = Counter()
        for line in lines:
            counts.update(line.split())
        return counts

    save_text(timed_on_lines(source, count), target)


def cut_line(line):
    return [word.strip(".,;:") or word for word in line.split()]


def _counter_loop(function, source, target):
    counts = Counter()
    with open(source, encoding="utf-8") as lines:
        for line in lines:
            counts.update(function(line.replace("\ufeff", "")))
    save_text({word.replace("\\", "\\\\"): count for word, count in counts.items()}, target)


def counter_function(source, target):
    _counter_loop(cut_line, source, target)


def counter_pattern(source, target):
    import re

    _counter_loop(re.compile(GENERAL_PATTERN).findall, source, target)


def codec(source, _target):
    import bz2
    import lzma

    with (bz2 if source.endswith(".bz2") else lzma).open(source) as file:
        while file.read(1 << 20):
            pass


def pyarrow_writer(source, target):
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.ipc.open_file(pa.memory_map(source.replace(".tally", ".arrow"))).read_all()
    pq.write_table(table, target, use_dictionary=["count"])


if __name__ == "__main__":
    globals()[sys.argv[1].replace("-", "_")](sys.argv[2], sys.argv[3])
