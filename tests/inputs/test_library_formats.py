"""What holds for every format that a library parses."""

import gzip
import sys
import tarfile
import zipfile
from collections import Counter

import pytest
from documents import BUILDERS, docx, epub, paragraph, xlsx
from helpers import plain_text, write

import wordtally as wt
from wordtally.inputs.formats import packages

pytest.importorskip("pypdfium2")
pytest.importorskip("fastwarc")

TEXTS = [plain_text(seed, 900, 500) for seed in range(4)]
EXPECTED = Counter(" ".join(TEXTS).split())


def folder(extension):
    for number, text in enumerate(TEXTS):
        write(f"in/{number}.{extension}", BUILDERS[extension](text.splitlines()))
    return "in"


def counts(*inputs, **options):
    return Counter(dict(wt.count(*inputs, **options).items()))


@pytest.mark.parametrize("extension", BUILDERS)
def test_however_the_work_is_divided(extension):
    name = folder(extension)
    assert counts(name, jobs=2, split_size=1000, memory="200M", resume=True) == EXPECTED
    assert counts(name, shard="0/2") + counts(name, shard="1/2") == EXPECTED
    bigrams = [wt.count(name, ngram=2, **options) for options in ({}, {"split_size": 100})]
    assert bigrams[0] == bigrams[1]


@pytest.mark.parametrize("extension", BUILDERS)
def test_in_archives_and_compressed(extension):
    content = BUILDERS[extension](TEXTS[0].splitlines())
    name = write(f"a.{extension}", content)
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(name)
    with tarfile.open("a.tgz", "w:gz") as archive:
        archive.add(name)
    packed = write(
        f"{name}.gz", gzip.compress(content.encode() if isinstance(content, str) else content)
    )
    assert counts("a.zip") == counts("a.tgz") == counts(packed) == Counter(TEXTS[0].split())


def test_on_the_threads_of_a_dask_worker():
    distributed = pytest.importorskip("distributed")
    kinds = [["html", "epub", "docx", "pdf", "srt", "vtt"], ["warc", "wet", "xlsx"]]
    options = {"processes": False, "threads_per_worker": 4, "dashboard_address": None}
    options |= {"protocol": "tcp", "host": "127.0.0.1"}
    with distributed.Client(n_workers=1, **options) as client:
        for extensions in kinds:
            globs = [f"{folder(extension)}/*.{extension}" for extension in extensions]
            found = counts(globs, scheduler=client, split_size=1000)
            assert found == {word: count * len(extensions) for word, count in EXPECTED.items()}


@pytest.mark.parametrize("extension", ["epub", "docx", "pdf", "xlsx"])
def test_damage_never_changes_the_count(extension):
    content, name = BUILDERS[extension](TEXTS[0].splitlines()), f"a.{extension}"
    for at in range(0, len(content) - 8, len(content) // 20):
        with pytest.raises(wt.InputError, match=name):
            wt.count(write(name, content[:at]))
    at = len(content) // 2
    with pytest.raises(wt.InputError, match=name):
        wt.count(write(name, content[:at] + bytes(40) + content[at + 40 :]))


def test_a_damaged_document_is_skipped_whole():
    write("in/a.docx", docx(paragraph("tide")))
    write("in/b.docx", docx(paragraph("lost " * 20) * 5000 + "<w:p>"))
    with pytest.warns(wt.LeftOutWarning, match=r"b\.docx"):
        tally = wt.count("in", errors="skip")
    assert (dict(tally.items()), tally.stats["documents"]) == ({"tide": 1}, 1)


@pytest.mark.parametrize(
    ("name", "build"),
    [("a.docx", docx), ("a.xlsx", xlsx), ("a.epub", lambda page: epub({"a.xhtml": page}))],
)
def test_a_package_that_expands_too_far(name, build, monkeypatch):
    monkeypatch.setattr(packages, "MOST_BYTES", 1 << 20)
    with pytest.raises(wt.InputError, match=rf"{name}.*expands past"):
        wt.count(write(name, build(" " * (2 << 20))), jobs=1)


@pytest.mark.parametrize(("extension", "module"), [("pdf", "pypdfium2"), ("warc", "fastwarc")])
def test_a_missing_extra_says_what_to_install(extension, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(wt.UsageError, match=rf"\[{extension}\]"):
        wt.count(folder(extension))
