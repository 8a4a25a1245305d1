from collections import Counter
from pathlib import Path

import pytest
import reference
from helpers import (
    ROOT,
    assert_refused,
    assert_rows,
    output,
    plain_text,
    posix_only,
    run,
    tsv,
    write,
)

import wordtally as wt
from wordtally.storage import lookup, runs


def test_version_1_still_opens():
    table = wt.load(ROOT / "tests/data/version-1.tally")
    assert list(table) == [("to", 3, 2), ("be", 2, 1), ("café", 1, 1), ("not", 1, 1), ("or", 1, 1)]
    tally = wt.load(ROOT / "tests/data/version-1-indexed.tally")
    assert (len(tally), tally.total(), tally["0"], tally["4999"], tally["x"]) == (
        5001,
        2**40 + 5000,
        1,
        1,
        2**40,
    )


def test_every_damaged_byte_and_every_cut_is_found():
    wt.count_texts(["to be or not to be"]).save("a.tally")
    data = Path("a.tally").read_bytes()
    flips = [data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] for at in range(len(data))]
    for damaged in [*flips, *(data[:at] for at in range(len(data))), data + data]:
        with pytest.raises(wt.InputError, match=r"bad\.tally"):
            wt.load(write("bad.tally", damaged)).save("out")
    assert not Path("out").exists()


def test_a_newer_version():
    wt.count_texts(["a"]).save("a.tally")
    data = Path("a.tally").read_bytes()
    assert_refused(
        run("show", write("b.tally", data[:8] + b"\3" + data[9:])), 1, "b.tally", "version 3"
    )


@pytest.mark.usefixtures("cramped")
@pytest.mark.parametrize("saved", [False, True])
def test_lookups_with_a_thinned_index(saved, monkeypatch):
    monkeypatch.setattr(runs, "MAX_INDEX_ENTRIES", 4)
    text = plain_text(0, 200_000, 10**9)
    expected = Counter(text.split())
    tally = wt.count_texts([text], jobs=2)  # joined from the runs of several reducers
    if saved:
        tally.save("a.tally")
        tally = wt.load("a.tally")
    assert all(
        tally[word] == expected[word] and tally[word + "!"] == 0 for word in list(expected)[::37]
    )
    assert (tally[""], tally["~"]) == (0, 0)
    assert wt.merge([tally], sort="word", jobs=2).to_dict() == expected


@pytest.mark.parametrize("shared", [255, 256, 2000])
def test_lookups_among_long_keys_are_logarithmic(shared, monkeypatch):
    words = [f"{'x' * shared}{i:05}" for i in range(0, 6_000_000 // shared * 2, 2)]
    wt.Tally({word: i + 1 for i, word in enumerate(["a", *words, "z"])}).save("a.tally")
    decoded, decode = [], runs.decode_block
    monkeypatch.setattr(runs, "decode_block", lambda data: decoded.append(1) or decode(data))
    monkeypatch.setattr(lookup, "CACHED_BLOCKS", 1)
    tally = wt.load("a.tally")
    assert (tally["a"], tally["z"], tally["y"], tally["x"]) == (1, len(words) + 2, 0, 0)
    for i in [*range(0, len(words), 31), len(words) - 1]:
        decoded.clear()
        assert tally[words[i]] == i + 2
        assert len(decoded) <= 8  # of over 90 blocks
        assert words[i][:-1] + "1" not in tally


@posix_only("a way to rename an open file")
def test_a_loaded_tally_outlives_its_file_but_not_damage():
    wt.count_texts([plain_text(0, 200_000, 10**9)]).save("a.tally")
    first, second = wt.load("a.tally"), wt.load("a.tally")
    wt.merge([first, first], output="b.tally")
    ones = first["w1"]
    Path("a.tally").rename("c.tally")
    assert wt.load("b.tally")["w1"] == 2 * second["w1"] == 2 * ones > 0
    Path("c.tally").write_bytes(b"")
    with pytest.raises(wt.InputError, match=r"a\.tally"):
        first["wffff"]


@pytest.mark.parametrize("options", [{}, {"ngram": (1, 2), "doc_freq": True}])
def test_merging_a_division_equals_the_whole(options):
    documents = [(write(f"in/{i}", text := plain_text(i, 500, 300)), text) for i in range(5)]
    for index, names in enumerate([["in/0"], ["in/1", "in/4"], ["in/2", "in/3"]]):
        wt.count(names, **options).save(f"{index}.tally")
    output("merge", "0.tally", "1.tally", "2.tally", "-o", "0.tally")
    assert_rows(wt.load("0.tally"), reference.rows(documents, **options))
    wt.count("in", **options).save("whole.tally")
    assert Path("0.tally").read_bytes() == Path("whole.tally").read_bytes()


@posix_only("limits on open files")
def test_a_thousand_tallies_with_few_open_files():
    import resource

    expected, kinds = Counter(), []
    for seed in range(4):
        wt.count_texts([text := plain_text(seed, 3000, 10**5)]).save("one.tally")
        kinds.append(Path("one.tally").read_bytes())
        expected.update({word: 250 * n for word, n in Counter(text.split()).items()})
    names = [write(f"days/{i}.tally", kinds[i % 4]) for i in range(1000)]
    merged = output(
        "merge", *names, "--memory", "256M",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)),
    )  # fmt: skip
    assert merged == tsv(reference.ordered(expected))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lower": True}, "--lower"),
        ({"tokenizer": "words"}, "--tokenizer"),
        ({"tokenizer": lambda line: [line]}, "--tokenizer"),
        ({"stop_words": ["a"]}, "--stop-words"),
        ({"ngram": 2}, "--ngram"),
        ({"doc_freq": True}, "--doc-freq"),
        ({"top": 1}, "--top"),
        ({"min_count": 2}, "--min-count"),
        ({"shard": (0, 2)}, "shard 1/2 .* missing"),
    ],
)
def test_what_merge_refuses(options, message):
    wt.count(write("a", "a b a"), **options).save("b.tally")
    with pytest.raises(wt.InputError, match=message):
        wt.merge([wt.count("a"), "b.tally"])


def test_a_repeated_shard():
    shards = [wt.count(write("a", "a b a"), shard=(i, 2)) for i in (0, 1, 1)]
    with pytest.raises(wt.InputError, match="shard 1/2 is repeated"):
        wt.merge(shards)


def test_a_sum_replaces_only_a_tally_that_is_named():
    for name in ("a.tally", "total.tally"):
        wt.count_texts(["x"]).save(name)
    assert_refused(run("merge", "*.tally", "-o", "total.tally"), 2, "total.tally", "name it")
    assert_refused(run("show", "a.tally", "-o", "./a.tally"), 2, "a.tally")
    assert wt.load("total.tally") == {"x": 1}


def test_a_glob_does_not_add_a_tally_again():
    wt.count_texts(["x"]).save("a.tally")
    for paths in (["a.tally", "*.tally"], ["*.tally", ".", "a.tally"], ["*.tally", "a*"]):
        assert output("merge", *paths) == "x\t1\n"
        assert wt.merge(paths) == {"x": 1}
    assert wt.merge(["a.tally", "a.tally"]) == {"x": 2}
