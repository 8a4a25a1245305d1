import csv
import io
import random
from collections import Counter

import pytest
from helpers import assert_refused, rounds, run, write

import wordtally as wt


@pytest.mark.parametrize(
    "table",
    [
        'id,text\n1,"a, b\r\n""c"""\n2,a\n',
        '\ufeffID;TEXT\r\n1;"a, b\n""c"""\r\n;\r\n2;a\r\n',
        'Report of 2020\n\ntext\tid\n"a, b\n""c"""\t1\na\t2',
        'sep=;\nid;"text" \n1;"a, b ""c"""\n2;a;;\n',
        'id, "text"\n1, "a, b ""c"""\nid, text\n2, a\n',
    ],
)
def test_tables_as_people_save_them(table):
    tally = wt.count(write("a.csv", table), field="text")
    assert (tally, tally.stats["documents"]) == ({"a,": 1, "b": 1, '"c"': 1, "a": 1}, 2)


def test_tables_that_need_help():
    name = write("a.csv", 'id|text\n1|"a" b\n')
    assert_refused(run("count", name, "--field", "text"), 1, "id|text", "--delimiter")
    assert_refused(
        run("count", name, "--field", "text", "--delimiter", "|"), 1, "line 2", "--literal-quotes"
    )
    assert wt.count(name, field="text", delimiter="|", literal_quotes=True) == {'"a"': 1, "b": 1}
    for rows in ("1,a,b", '1,"cut short'):
        with pytest.raises(wt.InputError, match=r"b\.csv, line 2"):
            wt.count(write("b.csv", f"id,text\n{rows}\n"), field="text")


@pytest.mark.parametrize("above", ["", "1,post,\n", "1,post,hello\n"])
def test_a_record_is_not_taken_for_the_header(above):
    name = write("a.csv", f"Title,,\nid,type,Comment Text\n{above}2,comment,nice\n3,post,bye\n")
    assert_refused(run("count", name, "--field", "comment"), 1, "id, type, Comment Text")


@pytest.mark.parametrize(
    "table",
    [
        "type,body\nimage,a cat\ntext,hello\nvideo,a dog\n",
        "id,type,body,\n1,image,hello,\n2,text,foo,\n3,video,bar,\n",
        ",type,body,lang\n0,text,foo,en\n1,video,bar,en\n",
        'id,body,lang\n1,"dear all,\ntext, then more",en\n2,foo,en\n',
        'id,body\n1,"dear all,\ntext\nmore"\n2,foo\n',
    ],
)
def test_a_cell_is_not_taken_for_a_missing_column(table):
    with pytest.raises(wt.InputError, match=r"fields .*body"):
        wt.count(write("a.csv", table), field="text")


def test_tables_joined_by_cat():
    first = "id ,date,text \n1,2020,a\n"
    name = write("a.csv", f"{first}{first}ID,Date,Text\n2,2021,b\n")
    assert wt.count(name, field="text") == {"a": 2, "b": 1}
    name = write("a.csv", f"{first}text,id,date\nb,2,2021\n")
    with pytest.raises(wt.InputError, match="line 3: a second header"):
        wt.count(name, field="text", errors="skip")
    assert wt.count(write("a.csv", "Text\na\ntext\n"), field="text") == {"a": 1, "text": 1}


@pytest.mark.parametrize(
    "title",
    ["Title,,\n", "Title\nMay 1, 2020\n\n", "Title,,\n,,\n", '"a,b;c"\n', "sep=,\n"],
)
def test_titles_above_the_header(title):
    assert wt.count(write("a.csv", f"{title}id,n,text\n1,2,a\n"), field="text") == {"a": 1}


def test_the_lines_that_an_open_quote_takes_are_named():
    name = write("a.csv", 'id,text\n0,a,b\n1,"open\n2,b\n3,"c"\n4,d\n')
    with pytest.warns(wt.LeftOutWarning, match=r"\(line 2\), a\.csv \(lines 3 to 5\)"):
        assert wt.count(name, field="text", errors="skip") == {"d": 1}


def read_in_one_piece(text, delimiter, spaced):
    """The words in the second of two columns, and the number of malformed rows."""
    lines = io.StringIO(text, newline="")
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True)
    words, malformed = Counter(), 0
    while True:
        try:
            for row in rows:
                if "".join(row[2:]).strip():
                    raise csv.Error
                words.update("".join(row[1:2]).split())
            return words, malformed
        except csv.Error:
            malformed += 1


@pytest.mark.filterwarnings("ignore::wordtally.LeftOutWarning")
@pytest.mark.parametrize("seed", rounds(40))
def test_a_table_is_cut_only_between_rows(seed):
    rng = random.Random(seed)
    delimiter = rng.choice(",\t§ ")
    spaced = delimiter != " " and rng.random() < 0.5
    pieces = [*'""" ab\n\n\r', "\r\n", delimiter, delimiter, f'{delimiter}"']
    rows = "".join(rng.choices(pieces, k=3000))
    name = write("a.csv", f"id{delimiter}{' ' * spaced}text\n{rows}")
    jobs = 1 if seed % 8 else 2
    options = {
        "jobs": jobs,
        "split_size": rng.choice([1, 30, 900]),
        "errors": "skip",
        "escape": '"',
    }
    tally = wt.count(name, field="text", delimiter=delimiter, **options)
    assert (tally, tally.stats.get("malformed", 0)) == read_in_one_piece(rows, delimiter, spaced)


@pytest.mark.parametrize("split_size", [None, "100K"])
def test_rows_keep_their_places_in_a_long_table(split_size):
    rows = '1,"a\n\nb"\n\n' * 100_000
    name = write("a.csv", f"Report\nid,text\n{rows}2,c,d\n3,last\n")
    options = {"field": "text", "jobs": 2, "split_size": split_size}
    with pytest.raises(wt.InputError, match=r"a\.csv, line 400003: malformed row"):
        wt.count(name, **options)
    with pytest.warns(wt.LeftOutWarning, match="1 malformed record"):
        table = wt.count(name, per_document=True, errors="skip", **options)
    assert list(table)[-2:] == [("a.csv:100000", "b", 1), ("a.csv:100002", "last", 1)]


def test_long_first_rows_are_not_taken_for_one():
    name = write("a.csv", "id,text\n" + f"1,{'word ' * 20_000}\n" * 100)
    assert wt.count(name, field="text", memory="128M") == {"word": 2_000_000}


def test_a_quote_that_is_never_closed_is_refused_early():
    name = write("a.csv", 'id,text\n1,"open\n' + "2,more text\n" * 1_000_000)
    assert_refused(run("count", name, "--field", "text", "--memory", "128M"), 1, "limit")


@pytest.mark.parametrize("above", ["text,,\n", "Text\n", "a,b,c\n\n", "a;b\n", "a, b\n"])
def test_rows_that_may_be_the_header_are_not_taken_for_titles(above):
    header = "id, n, text" if above == "a, b\n" else "id,n,text"
    with pytest.raises(wt.InputError, match="fields"):
        wt.count(write("a.csv", f"{above}{header}\n1,2,a\n"))


def test_no_record_is_lost_above_a_false_header():
    name = write("a.csv", "Text\nfirst one\ntext; second\nthird; fourth\n")
    assert_refused(run("count", name, "--field", "text"), 1, "row 3", "fields Text")
    assert wt.count(name, delimiter=",").stats["documents"] == 3
    name = write("a.csv", "id,body\n1,text\n2,hello world\n")
    assert_refused(run("count", name, "--field", "text"), 1, "id, body", "--input-format text")


def test_a_table_needs_no_field():
    assert wt.count(write("a.csv", "id,text\n1,a b\n")) == {"a": 1, "b": 1}
    assert wt.count("a.csv", input_format="text") == {"id,text": 1, "1,a": 1, "b": 1}


def test_stray_quotes_do_not_fuse_rows():
    name = write("a.tsv", 'id\ttext\n1\t"low\n2\tcalm\n3\ttide"\n')
    assert_refused(run("count", name, "--errors", "skip"), 1, "--literal-quotes", "--escape")
    assert wt.count(name, literal_quotes=True) == {'"low': 1, "calm": 1, 'tide"': 1}
    assert wt.count(name, escape='"').stats["documents"] == 1


def test_quotes_as_spark_writes_them():
    name = write("a.csv", 'id,text\n1,"say \\"low, tide\\" now"\n2,"a\\\\ b\\c\\\\"\n')
    assert_refused(run("count", name), 1, "line 2", "--escape")
    words = ["say", '"low,', 'tide"', "now", "a\\", "b\\c\\"]
    assert wt.count(name, escape="\\") == dict.fromkeys(words, 1)


@pytest.mark.parametrize("seed", rounds(20))
def test_any_table_that_python_writes(seed):
    rng = random.Random(seed)
    escape, delimiter = rng.choice('"\\'), rng.choice(",;\t")
    rows = [
        ["".join(rng.choices('ab "\\,;\t\n', k=rng.randrange(9))) for _ in "ab"] for _ in range(300)
    ]
    with open("a.csv", "w", encoding="utf-8", newline="") as file:
        style = {"doublequote": False, "escapechar": "\\", "quoting": 1} if escape == "\\" else {}
        writer = csv.writer(file, delimiter=delimiter, **style)
        writer.writerows([["n", "x", "y"], *([n, *row] for n, row in enumerate(rows))])
    options = {"escape": escape, "split_size": rng.choice([1, 200]), "jobs": 1 + seed % 2}
    table = wt.count("a.csv", field=["y", "x"], per_document=True, sort="word", **options)
    assert list(table) == [
        (f"a.csv:{n}", *pair)
        for n, row in enumerate(rows, 1)
        for pair in sorted(Counter(" ".join(row).split()).items())
    ]


def test_reading_a_table_leaves_the_csv_module_alone():
    limit = csv.field_size_limit()
    assert wt.count(write("a.csv", f"text\n{'a ' * 100_000}\n")) == {"a": 100_000}
    assert csv.field_size_limit() == limit == 131072
