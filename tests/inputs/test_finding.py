import os
from pathlib import Path

import pytest
from helpers import assert_refused, output, run, write

import wordtally as wt


@pytest.fixture
def tree():
    for name in [
        "in/a.txt",
        "in/_b.md",
        "in/.hidden",
        "in/sub/c.txt",
        "in/.git/d",
        "in/sub/e[1].md",
    ]:
        write(name, Path(name).stem)


@pytest.mark.usefixtures("tree")
@pytest.mark.parametrize(
    ("inputs", "options", "expected"),
    [
        ("in", {}, "a _b c e[1]"),
        (["in", "in/a.txt", "./in/sub"], {}, "a _b c e[1]"),
        ("in/**/*.txt", {}, "a c"),
        ("in/sub/e[1].md", {}, "e[1]"),
        ("in/.hidden", {}, ".hidden"),
        ("in", {"include": "*.txt"}, "a c"),
        ("in", {"include": ["**/*.txt", "*.md"], "exclude": "sub"}, "a _b"),
        ("in", {"include": "sub/*", "exclude": ["*.md"]}, "c"),
    ],
)
def test_which_files_count(inputs, options, expected):
    assert wt.count(inputs, **options) == dict.fromkeys(expected.split(), 1)


def test_links_loops_and_fifos():
    write("in/real", "a")
    write("elsewhere/b", "b")
    for name, target in [("alias", "real"), ("up", "."), ("self", "self"), ("far", "../elsewhere")]:
        os.symlink(target, f"in/{name}")
    os.mkfifo("in/pipe")
    done = run("count", "in", "--per-document", "-q")
    assert done.stdout == "in/far/b\tb\t1\nin/real\ta\t1\n"
    assert "in/pipe" in done.stderr
    os.symlink("gone", "in/broken")
    assert_refused(run("count", "in"), 1, "in/broken", "--exclude")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.gz", ".gz"), ("a.zst", ".zst"), ("a.bz2", ".bz2"), ("a.xz", ".xz"), ("a.tally", "show")],
)
def test_a_format_that_is_taken_for_text_is_named(name, cause):
    wt.count_texts(["a"]).save(name)
    assert_refused(run("count", stdin=Path(name).read_bytes()), 1, "not text", cause)


def test_lists_pipes_and_odd_names():
    write("-x", "a")
    write(os.fsdecode(b"caf\xe9"), "b")
    listing = write("list", b"\xef\xbb\xbf-x\r\n\r\ncaf\xe9\r\n")
    assert (
        output("count", "--files-from", listing, "--per-document") == "-x\ta\t1\ncaf\\\\xe9\tb\t1\n"
    )
    assert output("count", "--files-from", "-", stdin=b"-x\0") == output("count", "--", "-x")
    assert output("count", "/dev/stdin", "./-x", stdin=b"a") == "a\t2\n"


@pytest.mark.parametrize("name", ["missing", "*.none", "empty"])
def test_an_input_that_matches_nothing(name):
    os.mkdir("empty")
    write("out", "old")
    assert_refused(run("count", write("a", "a"), name, "-o", "out"), 1, name)
    assert Path("out").read_text() == "old"


def test_an_unreadable_file():
    assert_refused(run("count", "/proc/self/mem"), 1, "/proc/self/mem", "cannot read")


def test_binary_files():
    write("in/a.bin", b"x\0" + b"y " * 9000)
    write("in/b.txt", "b " * 5000 + "\0")
    assert_refused(run("count", "in"), 1, "a.bin", "NUL", "offset 1", "--errors skip")
    with pytest.warns(wt.LeftOutWarning, match="1 binary file: in/a.bin"):
        assert wt.count("in", errors="skip", split_size=999) == {"b": 5000}


@pytest.mark.parametrize("piped", [False, True])
def test_the_offset_of_a_late_bad_byte(piped):
    data = b"word " * 700_000 + b"\xc3("
    done = (
        run("count", stdin=data) if piped else run("count", write("a", data), "--split-size", "1M")
    )
    assert_refused(done, 1, "offset 3500000")


@pytest.mark.parametrize(
    "options", [{}, {"ngram": 2}, {"split_size": "1M"}, {"tokenizer": str.split}]
)
def test_the_limit_of_a_token(options):
    assert wt.count(write("a", "x" * 2**24 + "\nb"), **options).total() == 2 - ("ngram" in options)
    with pytest.raises(wt.InputError, match=r"a: .* 16 MiB"):
        wt.count(write("a", "b\n" + "x" * (2**24 + 1) + "\nb"), **options)


def test_s3(s3):
    import gzip

    s3.pipe(
        {
            "bucket/in/a.txt": b"a b " * 999,
            "bucket/in/s/b.gz": gzip.compress(b"b"),
            "bucket/in/.c": b"c",
        }
    )
    expected = {"a": 999, "b": 1000}
    assert wt.count("s3://bucket/in", split_size=1500, jobs=2) == expected
    assert wt.count("s3://bucket/in/*.txt", ngram=2, split_size=999) == {"a b": 999, "b a": 998}
    output("count", "s3://bucket/in/", "-o", "s3://bucket/out.tally")
    assert wt.load("s3://bucket/out.tally") == wt.merge("s3://bucket/*.tally") == expected
    wt.count_texts(["x y"]).save("s3://bucket/out.parquet")
    assert wt.count("s3://bucket/out.parquet", field="word") == {"x": 1, "y": 1}
    assert_refused(run("count", "s3://bucket/missing"), 1, "s3://bucket/missing")
    assert_refused(run("count", "-o", "s3://bucket/no", stdin=b"\xff"), 1, "offset 0")
    assert not s3.exists("bucket/no")
