import io
import json
import os
import random
import struct
import tarfile
import zipfile
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from helpers import assert_refused, linux_only, output, posix_only, rounds, run, write

import wordtally as wt
from wordtally.compression import zstd_module
from wordtally.inputs.finding import find_sources, trees
from wordtally.options import Options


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
        ("in/.h*", {}, ".hidden"),
        ("in/*", {}, "a _b c e[1]"),
        ("in/*/", {}, "c e[1]"),
        ("i?/**", {}, "a _b c e[1]"),
        ("*/.git/*", {}, "d"),
        ("in/*/e[1].md", {}, "e[1]"),
        ("in/**/*.txt", {"exclude": "sub"}, "a"),
        ("in/**/*.txt", {"exclude": "in/sub/*"}, "a"),
        ("in", {"include": "*.txt"}, "a c"),
        ("in", {"include": ["**/*.txt", "*.md"], "exclude": "sub"}, "a _b"),
        ("in", {"include": "sub/*", "exclude": ["*.md"]}, "c"),
    ],
)
def test_which_files_count(inputs, options, expected):
    assert wt.count(inputs, **options) == dict.fromkeys(expected.split(), 1)


@posix_only("links and FIFOs")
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


@posix_only("names that are not UTF-8")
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


@linux_only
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


def names(*paths, **options):
    return [source.name for source in find_sources(paths, Options(**options)).sources]


def test_bookkeeping_is_skipped_and_counted():
    skipped = ["_SUCCESS", "_temporary/0/part-1", "_committed_1", "_started_1", "_metadata"]
    skipped += ["_common_metadata", "_spark_metadata/0", "__MACOSX/a", "Thumbs.db", "desktop.ini"]
    for name in [*skipped, "~$a.docx", ".part-0.crc", "part-0", "_notes"]:
        write(f"c/{name}", "a")
    for path in ["c", "c/*", "c/**"]:
        assert names(path) == ["c/_notes", "c/part-0"]
        assert find_sources([path], Options()).skipped == 12
    assert names("c/_SUCCESS", "*/_metadata") == ["c/_SUCCESS", "c/_metadata"]


def test_sparks_folders():
    import pyarrow as pa
    import pyarrow.parquet as pq

    for name in ["p/part-0.parquet", "p/_temporary/0/part-0.parquet"]:
        pq.write_table(pa.table({"text": ["a b"]}), write(name, ""))
    write("p/_SUCCESS", "")
    assert wt.count("p") == wt.count("p", include="*.parquet") == {"a": 1, "b": 1}
    write("t/part-0", "a b")
    write("t/part-1", "a")
    clean = list(wt.count("t", tfidf=True))
    write("t/_SUCCESS", "")
    assert list(wt.count("t", tfidf=True)) == clean
    write("p/_delta_log/0.json", "{}")
    for path in ["p", "p/*.parquet"]:
        assert_refused(run("count", path), 1, "p/_delta_log", "Delta")


def test_a_folder_from_a_hub_says_what_to_type():
    for name in ["README.md", ".gitattributes", "data/train-0.parquet"]:
        write(f"hub/{name}", "a")
    assert_refused(run("count", "hub"), 1, "README.md", "--include '*.parquet'")


def test_documents_that_are_zip_files_are_not_archives():
    paths = [write(f"c/a.{ending}", "PK") for ending in ("docx", "epub", "xlsx")]
    assert names("c") == [Path(path).as_posix() for path in paths]


def test_a_saved_dataset_gives_its_data_files():
    for name in ["dataset_info.json", "state.json", "data-0.arrow", "cache-1f.arrow"]:
        write(f"d/train/{name}", json.dumps({}))
    write("d/dataset_dict.json", "{}")
    write("d/other/state.json", "{}")
    assert names("d") == ["d/other/state.json", "d/train/data-0.arrow"]


@posix_only("links")
def test_a_glob_ends_among_links_that_point_up():
    write("top/c/a.txt", "a")
    write("top/c/sub/b.txt", "b")
    for name in ["up", "again"]:
        os.symlink("..", f"top/c/sub/{name}")
    assert names("top/c/**/*.txt") == names("top/c") == ["top/c/a.txt", "top/c/sub/b.txt"]


def test_a_file_with_hard_links_has_its_least_name():
    write("c/m", "a")
    for name in "zbxay":
        os.link("c/m", f"c/{name}")
    assert names("c") == ["c/a"]


@pytest.mark.parametrize("path", ["c", "c/**/*.txt"])
def test_a_folder_that_cannot_be_read(path, monkeypatch):
    write("c/a.txt", "a")
    write("c/locked/b.txt", "b")

    def scandir(folder, real=os.scandir):  # modes would not stop the superuser
        if "locked" in str(folder):
            raise PermissionError(13, "Permission denied")
        return real(folder)

    monkeypatch.setattr(os, "scandir", scandir)
    with pytest.raises(wt.InputError, match=r"c/locked: .*Permission denied.*--exclude"):
        wt.count(path)
    assert wt.count(path, exclude="locked") == {"a": 1}


@linux_only
def test_a_file_whose_size_means_nothing():
    os.mkdir("c")
    os.symlink("/proc/version", "c/version")
    expected = Counter(Path("/proc/version").read_text("utf-8").split())
    assert wt.count("c") == wt.count("c/version") == expected


@pytest.mark.parametrize("sampled", [0, 9])
def test_a_small_file_that_is_rewritten_longer(sampled, monkeypatch):
    monkeypatch.setattr(trees, "SAMPLED_FILES", sampled)
    write("c/a", "first")
    write("c/b", "short")

    def rewriting(line):
        write("c/b", "another and longer text")
        return line.split()

    with pytest.raises(wt.InputError, match=r"c/b: .*changed"):
        wt.count("c", tokenizer=rewriting, jobs=1)


def test_a_long_zstd_window_behind_a_skippable_frame():
    zstd = zstd_module()
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 28})
    frame = packer.compress(b"low tide " * 9) + packer.flush()
    write("a.zst", struct.pack("<II", 0x184D2A53, 5000) + bytes(5000) + frame)
    assert wt.count("a.zst", memory="600M") == {"low": 9, "tide": 9}


@pytest.mark.parametrize("is_packed", [False, True])
def test_zstd_that_begins_with_its_dictionary(is_packed):
    zstd, texts = zstd_module(), [b"low tide %d\n" % number * 9 for number in range(300)]
    dictionary = zstd.train_dict(texts, 999)
    stored = zstd.compress(dictionary.dict_content) if is_packed else dictionary.dict_content
    frames = b"".join(zstd.compress(text, zstd_dict=dictionary) for text in texts)
    write("a.zst", struct.pack("<II", 0x184D2A5D, len(stored)) + stored + frames)
    assert wt.count("a.zst") == Counter(b"".join(texts).decode().split())


FOLDERS = ["a", "b c", "é", "skip", ".git", "_temporary", "_x", "x" * 70]
FILES = ["a.txt", "b.md", "[1].txt", "ü.txt", ".hid", "_SUCCESS", "_n.txt", "~$a.txt", "a-b.txt"]
FILTERS = [{}, {"include": "*.txt"}, {"exclude": "skip"}, {"include": "a/*", "exclude": "*.md"}]


def is_read(path, include="*", exclude=""):
    """The rules of the manual, for a relative path."""
    parts = path.split("/")
    if any(part[0] in ".~" or part in ("_SUCCESS", "_temporary") for part in parts):
        return False
    if any(fnmatchcase(part, exclude) for part in parts):
        return False
    return fnmatchcase(parts[-1], include) or fnmatchcase(path, include)


@pytest.mark.parametrize("seed", rounds(4))
def test_every_layout_of_a_tree_gives_the_same_documents(s3, seed):
    rng, filters = random.Random(seed), FILTERS[seed % len(FILTERS)]
    files = {
        "/".join([*rng.choices(FOLDERS, k=rng.randrange(4)), rng.choice(FILES)]): " ".join(
            rng.choices(["low", "tide", "é", str(seed)], k=rng.choice([0, 1, 5, 400]))
        ).encode()
        for _ in range(20)
    } | {"a/a.txt": b"sure"}
    format = rng.choice([tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
    with (
        zipfile.ZipFile("c.zip", "w") as zipped,
        tarfile.open("c.tar", "w", format=format) as plain,
        tarfile.open("c.tgz", "w:gz", format=format) as packed,
    ):
        for path, data in files.items():
            write(f"c/{path}", data)
            zipped.writestr(path, data, rng.choice([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]))
            info = tarfile.TarInfo(f"./{path}")
            info.size = len(data)
            for tar in (plain, packed):
                tar.addfile(info, io.BytesIO(data))
    bucket = f"s3://bucket/tree-{seed}"
    s3.pipe({f"{bucket}/{path}": data for path, data in files.items()})
    s3.pipe({f"{bucket}.{end}": Path(f"c.{end}").read_bytes() for end in ("zip", "tar", "tgz")})
    read = {
        path: Counter(files[path].decode().split()) for path in files if is_read(path, **filters)
    }
    rows = [(path, *row) for path in sorted(read) for row in read[path].items()]
    rows.sort(key=lambda row: (row[0], -row[2], row[1]))
    roots = ["c", bucket, *(f"{at}.{end}" for at in ("c", bucket) for end in ("zip", "tar", "tgz"))]
    for root, glob in [*((root, "") for root in roots), *((root, "/**/*") for root in roots[:3])]:
        options = {**filters, "split_size": None if "s3" in root else 900, "jobs": 1}
        found = wt.count(root + glob, per_document=True, **options)
        assert list(found) == [(f"{root}/{path}", *row) for path, *row in rows]
        assert wt.count(root + glob, **options) == sum(read.values(), Counter())
