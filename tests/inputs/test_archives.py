"""Zip and tar files, read as folders."""

import gzip
import io
import json
import os
import random
import stat
import struct
import tarfile
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import assert_refused, plain_text, rounds, run, write

import wordtally as wt
from wordtally.compression import zstd_module
from wordtally.inputs import sources

KINDS = ["c.zip", "c.tar", "c.tar.gz"]
LARGE = plain_text(0, 4000, 900).encode() * 80  # too large to be read whole
ENDING = """
import os, time
from wordtally.storage.files import Unreadable

def is_time(line):
    if line == "common w55" and not os.path.exists("ended"):
        return not os.mkdir("ended")

def worker(line):
    return os._exit(1) if is_time(line) else line.split()

def job(line):
    time.sleep(0 if os.path.exists("ended") else 0.02)
    if is_time(line):
        raise Unreadable("the disk is away")
    return line.split()
"""


def pack(name, members, method=zipfile.ZIP_DEFLATED):
    """Write an archive of (name, content) pairs. A content that is a string is a link's target."""
    members = list(members.items() if isinstance(members, dict) else members)
    buffer = io.BytesIO()
    if name.endswith(".zip"):
        with zipfile.ZipFile(buffer, "w") as archive:
            for path, content in members:
                info = zipfile.ZipInfo(path)
                if isinstance(content, str):
                    info.create_system, info.external_attr = 3, stat.S_IFLNK << 16
                archive.writestr(info, content, method, 1)
        return write(name, buffer.getvalue())
    codec = name.rpartition(".")[2]
    with tarfile.open(fileobj=buffer, mode=f"w:{codec * (codec in ('bz2', 'xz'))}") as archive:
        for path, content in members:
            info = tarfile.TarInfo(path)
            if isinstance(content, str):
                info.type, info.linkname, content = tarfile.SYMTYPE, content, b""
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    data = buffer.getvalue()
    if codec in ("gz", "zst"):
        data = gzip.compress(data, 1) if codec == "gz" else zstd_module().compress(data)
    return write(name, data)


def counts(*texts):
    return Counter(word for text in texts for word in text.decode().split())


def documents(*inputs, **options):
    return sorted({row[0] for row in wt.count(inputs, per_document=True, **options)})


@pytest.mark.parametrize("name", ["c.tar.zst", "c.tar.bz2", "c.tar.xz", "C.TAR"])
def test_the_codecs_of_a_tar(name):
    assert wt.count(pack(name, {"a": b"a b", "d/b": b"b"})) == {"a": 1, "b": 2}


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_the_methods_of_a_zip(method):
    members = {"a": b"a b " * 999, "empty": b"", "large": b"large " * 400_000}
    assert wt.count(pack("c.zip", members, method)) == counts(*members.values())


@pytest.fixture(scope="module")
def mixed():
    members = {f"{n * 37 % 101}.txt": plain_text(n, 900, 500).encode() for n in range(30)}
    members |= {"5-large.txt": LARGE, "z.txt": b"last one", "0-large.txt": LARGE[::-1]}
    return members


@pytest.mark.parametrize(
    "options",
    [{}, {"ngram": 2, "split_size": "300K"}, {"doc_freq": True}, {"per_document": True}],
    ids=["plain", "ngram", "doc_freq", "per_document"],
)
def test_an_archive_counts_as_its_folder_does(mixed, options):
    for path, content in mixed.items():
        write(f"c/{path}", content)
    expected = wt.count("c", **options)
    rows = list(getattr(expected, "table", expected))
    for name in KINDS:
        found = wt.count(pack(name, mixed), **{"jobs": 2, "split_size": "1M", **options})
        named = [(row[0].replace(name, "c"), *row[1:]) for row in getattr(found, "table", found)]
        assert named == rows
        assert [found.stats[key] for key in ("files", "bytes")] == [33, expected.stats["bytes"]]


@pytest.mark.parametrize("options", [{}, {"doc_freq": True}])
@pytest.mark.parametrize("ending", ["worker", "job"])
def test_a_pass_survives_the_death_of_a_worker_and_resumes(ending, options):
    members = {f"{number:03}": b"common w%d" % number for number in range(60)}
    write("ending.py", ENDING)
    flags = ["--doc-freq"] * len(options) + ["--tokenizer", f"ending:{ending}", "--stats", "stats"]
    job = ["count", pack("c.tar.gz", members), "-j2", "--split-size=64", "--resume", *flags]
    if ending == "job":
        assert_refused(run(*job), 1, "the disk is away")
    done = run(*job)
    assert os.path.exists("ended")
    assert {row.split()[0]: int(row.split()[-1]) for row in done.stdout.splitlines()} == counts(
        *members.values()
    )
    assert json.loads(Path("stats").read_bytes()).get("resumed_splits", 0) or ending == "worker"


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("options", [{}, {"doc_freq": True}])
def test_shards_add_up(mixed, name, options):
    inputs = [pack(name, mixed), pack(f"d{name}", {"a": b"a b"})]
    shards = [wt.count(inputs, shard=f"{index}/3", **options) for index in range(3)]
    assert list(wt.merge(shards)) == list(wt.count(inputs, **options))
    assert wt.count(inputs) == counts(b"a b", *mixed.values())


@pytest.mark.parametrize("name", KINDS)
def test_choosing_members(name):
    pack(f"in/{name}", {"a.txt": b"a", "d/b.md": b"b", "d/c.txt": b"c", "__MACOSX/._a": b"\0"})
    write("in/e.txt", "e")
    for inputs, options, expected in [
        ("in", {}, "a b c e"),
        ("in", {"include": "*.txt"}, "a c e"),
        ("in", {"include": name}, "a b c"),
        ("in", {"exclude": name}, "e"),
        ("in", {"exclude": "d"}, "a e"),
        ("in/c.*", {}, "a b c"),
        ("in/**/*.txt", {}, "e"),
        (f"in/{name}/d/b.md", {}, "b"),
        (f"*/*{name[1:]}/**/*.txt", {}, "a c"),
        ([f"in/{name}/*.txt", f"in/{name}/**/*.txt", f"./in/{name}/a.txt"], {}, "a c"),
        (f"{name[2:5]}://*.txt::in/{name}", {}, "a"),
    ]:
        assert wt.count(inputs, **options) == dict.fromkeys(expected.split(), 1), inputs
    with pytest.raises(wt.InputError, match="matches no file"):
        wt.count(f"in/{name}/missing")


@pytest.mark.parametrize("name", KINDS)
def test_records_and_compressed_members(name):
    pq.write_table(pa.table({"text": ["a b"]}), parquet := io.BytesIO())
    members = {"a.jsonl.gz": gzip.compress(b'{"text":"a"}'), "b.parquet": parquet.getvalue()}
    assert wt.count(pack(name, members)) == {"a": 2, "b": 1}
    with pytest.raises(wt.InputError, match=r"mixes.*README"):
        wt.count(pack(name, {**members, "README": b"read me"}))


@pytest.mark.parametrize("name", KINDS)
def test_links(name):
    members = {"first": "d/a", "d/a": b"a", "up": ".", "far": ".hid/b", "again": "far"}
    members |= {".hid/b": b"b", ".store/c": b"c", "folder": ".store", "out": "../a", "gone": "x"}
    pack(name, members | {"loop": "loop"})
    with pytest.warns(wt.LeftOutWarning, match=f"3 names: {name}/gone.*{name}/loop.*{name}/out"):
        assert wt.count(name) == {"a": 1, "b": 1, "c": 1}
    with pytest.warns(wt.LeftOutWarning):
        assert documents(name) == [f"{name}/again", f"{name}/d/a", f"{name}/folder/c"]


def test_hard_links_and_joined_tars():
    os.link(write("c/.a", "a"), "c/b")
    with tarfile.open("c.tar", "w") as archive:
        for path in ["c", "c/b"]:
            archive.add(path)
    write("both.tar", Path("c.tar").read_bytes() + Path(pack("d.tar", {"d": b"d"})).read_bytes())
    assert wt.count("both.tar") == {"a": 1, "d": 1}


@pytest.mark.parametrize("name", KINDS)
def test_no_name_causes_a_write(name):
    os.mkdir("in")
    pack(f"in/{name}", {"../../up": b"a", "/root/abs": b"b", "./d//c": b"c"})
    assert documents(f"in/{name}") == [f"in/{name}/{path}" for path in ("d/c", "root/abs", "up")]
    assert [path.name for path in Path().rglob("*")] == ["in", name]


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("name", KINDS)
def test_members_that_are_refused(name):
    with pytest.raises(wt.InputError, match=f"{name}/a: .*two members"):
        wt.count(pack(name, [("a", b"old"), ("b", b"b"), ("a", b"new")]))
    assert wt.count(name, exclude="a") == {"b": 1}
    with pytest.raises(wt.InputError, match=f"{name}/d.zip: an archive within"):
        wt.count(pack(name, {"a": b"a", "d.zip": b"PK"}))
    with pytest.warns(wt.LeftOutWarning, match="d.zip"):
        assert wt.count(name, errors="skip") == {"a": 1}


def patch_directory(name, offset, layout, value):
    data = bytearray(Path(name).read_bytes())
    struct.pack_into(layout, data, data.rindex(b"PK\x01\x02") + offset, value)
    return write(name, data)


@pytest.mark.parametrize(
    ("offset", "layout", "value", "cause"),
    [
        (8, "<H", 1, "encrypted"),
        (10, "<H", 9, "Deflate64"),
        (16, "<I", 7, "checksum"),
        (24, "<I", 99, "cut short"),
        (24, "<I", 3 << 30, "limit"),
        (42, "<I", 0, "damaged"),
    ],
)
def test_a_zip_member_that_cannot_be_read(offset, layout, value, cause):
    patch_directory(pack("c.zip", {"a": b"a", "d/b.txt": b"b"}), offset, layout, value)
    assert_refused(run("count", "c.zip"), 1, "c.zip/", cause)


def test_the_names_of_a_zip_that_does_not_say_its_encoding():
    patch_directory(pack("c.zip", {"é": b"a"}), 8, "<H", 0)
    assert documents("c.zip") == ["c.zip/é"]


@pytest.mark.parametrize("name", ["c.zip", "c.tar.gz"])
def test_expansion_is_limited(name, monkeypatch):
    monkeypatch.setattr(sources, "FREE_EXPANSION", 1 << 20)
    assert wt.count(pack(name, {"a": LARGE})) == counts(LARGE)
    for members in [{"a": b"a", "b": b" " * (9 << 20)}, {"b.gz": gzip.compress(b" " * (9 << 20))}]:
        with pytest.raises(wt.InputError, match=f"{name}/b.*: it expands past"):
            wt.count(pack(name, members), jobs=1)


@pytest.mark.parametrize("name", KINDS)
def test_an_archive_that_is_cut_anywhere_is_refused(name):
    data = Path(pack(name, {"a": b"a " * 300, "b": b"b " * 300})).read_bytes()
    for size in range(0, min(len(data), 3073), 8 if len(data) < 1000 else 128):
        with pytest.raises(wt.InputError, match=name):
            wt.count(write(name, data[:size]))


@pytest.mark.parametrize("name", ["c.zip", "c.tar.gz"])
@pytest.mark.parametrize("seed", rounds(1))
def test_damage_gives_an_error_or_the_right_count(name, seed):
    rng, members = random.Random(seed), {"a.txt": b"low tide " * 9, "b.txt": b"calm sea"}
    data = Path(pack(name, members)).read_bytes()
    for _ in range(150):
        damaged = bytearray(data)
        damaged[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
        with suppress(wt.InputError):
            assert wt.count(write(name, damaged)) == counts(*members.values())


def test_a_damaged_header_is_not_taken_for_the_end():
    data = bytearray(Path(pack("c.tar", {"a": b"a", "b": b"b"})).read_bytes())
    data[1024] ^= 1
    assert_refused(run("count", write("c.tar", data)), 1, "c.tar", "damaged after a")


def test_archives_on_dask(mixed):
    distributed = pytest.importorskip("distributed")
    options = {"processes": False, "n_workers": 2, "threads_per_worker": 1, "protocol": "tcp"}
    with distributed.Client(**options, host="127.0.0.1", dashboard_address=None) as client:
        for name in KINDS:
            found = wt.count(pack(name, mixed), scheduler=client, scratch="s", split_size="1M")
            assert found == counts(*mixed.values())
