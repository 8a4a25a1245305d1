"""No file that a job reads is ever one that it writes."""

import os
import subprocess
import zipfile
from pathlib import Path

import pytest
from helpers import COMMAND, WINDOWS, assert_refused, output, run, write

import wordtally as wt
from wordtally.cli import main
from wordtally.options import DECLARED, flag

# The file ends in .svg, since --plot takes no other name. "{}" stands for the path that is read.
READS = {
    "input": ("count", ["{}"], {}),
    "folder": ("count", ["{folder}"], {}),
    "glob": ("count", ["{folder}/*.svg"], {}),
    "listed": ("count", [], {"files_from": "list"}),
    "archive": ("count", ["zip://*::{}"], {}),
    "tally": ("compare", ["{}", "other.tally"], {}),
    "tallies": ("merge", ["{folder}/*"], {}),
    **{
        name: ("count", ["text.txt"], {name: "{}"})
        for name, option in DECLARED.items()
        if option.role == "reads"
    },
}
WRITES = [name for name, option in DECLARED.items() if option.role == "writes"]


def spellings():
    found = ["in/p.svg", "./in/../in/p.svg", Path("in/p.svg").resolve().as_uri()]
    if not WINDOWS:
        os.symlink("in", "alias")
        found.append("alias/p.svg")
    return found


@pytest.mark.parametrize("written", WRITES)
@pytest.mark.parametrize("read", READS)
def test_every_pair_of_a_read_and_a_write(read, written, capfd):
    command, inputs, options = READS[read]
    if read in ("tally", "tallies") and written == "plot":
        command, inputs = "merge", inputs[:1]
    path = write("in/p.svg", "text.txt\n")
    write("text.txt", "a b")
    if command != "count":
        wt.count("text.txt").save("other.tally")
        write(path, Path("other.tally").read_bytes())
    elif read == "archive":
        with zipfile.ZipFile(path, "w") as archive:
            archive.write("text.txt")
    elif read == "tokenizer":
        tokenizers = pytest.importorskip("tokenizers")
        tokenizers.Tokenizer(tokenizers.models.WordLevel({"a": 0}, "a")).save(path)
    links = ["hard.svg"] + ["soft.svg"] * (not WINDOWS)
    os.link(path, "hard.svg")
    if not WINDOWS:
        os.symlink(path, "soft.svg")
    names, before = spellings(), Path(path).read_bytes()
    if read == "tokenizer":  # known by its extension
        os.link(path, "in/p.json")
    if read == "tallies":
        os.link(path, "in/p.tally")
    for source in names:
        if read == "tokenizer":
            source = source.replace(".svg", ".json")
        write("list", source)
        places = {"folder": source.rpartition("/")[0]}
        given = [item.format(source, **places) for item in inputs]
        for target in names + links:
            chosen = {name: value.format(source) for name, value in options.items()}
            chosen[written] = target
            # An option that takes only paths refuses a URL, which is as safe.
            cause = "" if options and "://" in source else "cannot also be"
            flags = [part for name, value in chosen.items() for part in (flag(name), value)]
            assert main([command, *given, *flags]) != 0
            assert cause in capfd.readouterr().err
            with pytest.raises(wt.Error, match=cause or "."):
                getattr(wt, command)(*(given if command == "compare" else [given]), **chosen)
    assert Path(path).read_bytes() == before
    assert os.path.samefile(path, "hard.svg")


@pytest.mark.parametrize(
    "source", ["s3://bucket/guard/k.txt", "s3a://bucket/guard", "s3://bucket/g*"]
)
@pytest.mark.parametrize("scheme", ["s3", "s3a", "simplecache::s3"])
@pytest.mark.parametrize("written", ["output", "stats"])
def test_an_object_is_not_replaced(s3, source, scheme, written):
    s3.pipe("bucket/guard/k.txt", b"a")
    with pytest.raises(wt.UsageError, match="cannot also be"):
        wt.count(source, **{written: f"{scheme}://bucket/guard/k.txt"})
    assert s3.cat("bucket/guard/k.txt") == b"a"


def redirected(*arguments, stdout, stdin=os.devnull):
    with open(stdout, "ab") as out, open(stdin, "rb") as source:
        streams = {"stdin": source, "stdout": out, "stderr": subprocess.DEVNULL}
        return subprocess.run([*COMMAND, *arguments], **streams).returncode


def test_standard_streams():
    write("in/a", "a")
    wt.count("in").save("a.tally")
    assert redirected("count", "in/a", stdout="in/a") == 2
    assert redirected("count", "in", stdout="in/a") == 2
    assert redirected("count", "-o", "in/a", stdin="in/a", stdout="log") == 2
    assert redirected("count", "in", "--stats", "log", stdout="log") == 2
    assert redirected("merge", "a.tally", stdout="a.tally") == 2
    assert redirected("count", "in", stdout="in/new") == 0
    assert (Path("in/a").read_bytes(), Path("in/new").read_bytes()) == (b"a", b"a\t1\n")


@pytest.mark.parametrize("stats", ["in/a.json", "out"])
def test_hadoops_statistics(stats):
    write("in/a.json", "a")
    write("in/b", "b")
    with pytest.raises(wt.UsageError, match="--stats"):
        wt.hadoop_job("wordcount", "in", "out", stats=stats)
    assert (Path("in/a.json").read_bytes(), os.listdir()) == (b"a", ["in"])


def test_the_module_of_a_tokenizer():
    code = "def cut(line): return line.split()\n"
    write("mine.py", code)
    done = run("count", write("a", "a"), "--tokenizer", "mine:cut", "-o", "mine.py")
    assert_refused(done, 2, "mine.py")
    assert Path("mine.py").read_text("utf-8") == code


def test_a_table_among_documents_can_be_written_again():
    write("in/a", "a")
    for _ in range(2):
        wt.count("in", output="in/counts.tsv", stats="in/stats.json", scratch="in")
        assert Path("in/counts.tsv").read_bytes() == b"a\t1\n"


@pytest.mark.parametrize(
    ("other", "target", "options"),
    [
        ("a.txt", "book.txt", {}),
        ("a.txt", "b.csv", {"input_format": "text"}),
        ("a.jsonl", "b.csv", {}),
        (".hidden", "b.csv", {}),
    ],
)
def test_a_file_that_could_be_part_of_the_corpus_is_kept(other, target, options):
    write(f"in/{other}", '{"text":"a"}')
    with pytest.raises(wt.UsageError, match="--exclude"):
        wt.count("in", output=write(f"in/{target}", "text\nb\n"), **options)
    assert Path(f"in/{target}").read_bytes() == b"text\nb\n"
    wt.count(["in/" + other, "i*/" + other], output=f"in/{target}", exclude=target, **options)
    assert Path(f"in/{target}").read_bytes() != b"text\nb\n"


def test_an_earlier_table_is_never_counted_in_silence():
    write("in/book.txt", "a")
    output("count", "in", "-o", "in/a.csv")
    assert_refused(run("count", "in", "-o", "in/b.csv"), 1, "a.csv")


def test_a_merge_may_replace_a_tally_that_it_names():
    for name in "ab":
        wt.count_texts([name]).save(write(f"in/{name}.tally", ""))
    with pytest.raises(wt.UsageError, match="name it"):
        wt.merge("in", output="in/a.tally")
    wt.merge([Path("in/a.tally").resolve().as_uri(), "in/b.tally"], output="in/a.tally")
    assert wt.load("in/a.tally") == {"a": 1, "b": 1}


def test_a_shard_is_not_written_where_the_others_read(s3):
    write("in/deep/a", "a")
    s3.pipe("bucket/shards/deep/a", b"a")
    for folder in ("in", "s3://bucket/shards"):
        with pytest.raises(wt.UsageError, match="other shards"):
            wt.count(folder, shard="0/2", output=f"{folder}/deep/0.tsv")
        assert wt.count(folder, shard="0/1", output=f"{folder}/deep/0.tsv", exclude="*.tsv")
