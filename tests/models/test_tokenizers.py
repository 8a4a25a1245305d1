"""The tokens of Hugging Face tokenizers, against the library's encoding of whole documents."""

import json
import random
from collections import Counter
from functools import cache, partial
from pathlib import Path

import pytest
from helpers import assert_refused, rounds, run, write
from model_reference import hard_text, loaded, model_tokens, pre_tokens, published

import wordtally as wt
from wordtally.options import make_options
from wordtally.tokens.choice import scheme_for

tokenizers = pytest.importorskip("tokenizers")

SAMPLE = hard_text(random.Random(0), 6000)
ADDED = ["<|end|>", "[MASK]", "two words", "   ", "a_b", "潮。"]
METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
BYTES = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
BERT = {"clean_text": True, "handle_chinese_chars": True, "strip_accents": None, "lowercase": True}


def steps(key, *parts):
    return {"type": "Sequence", key: list(parts)}


@cache
def byte_level(pattern):
    return wt.train_bpe(texts=[SAMPLE], vocab_size=900, tokenizer=pattern).to_str()


@cache
def unigram():
    """Its pieces hold blanks too, so that a wrong cut shows in the tokens."""
    rng, marked = random.Random(0), SAMPLE.lower().replace(" ", "▁")
    starts = [rng.randrange(len(marked)) for _ in range(3000)]
    pieces = sorted({*marked, *(marked[at : at + 2 + at % 3] for at in starts)})
    vocab = [["<unk>", 0.0], *([piece, -5 - rng.random()] for piece in pieces)]
    model = {"type": "Unigram", "unk_id": 0, "vocab": vocab}
    return json.dumps(json.loads(byte_level("gpt2")) | {"model": model, "decoder": None})


SQUEEZE = {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "}
DIGITS = {"type": "Digits", "individual_digits": True}
# Each is a base, the steps that replace its own, and whether its text can be cut into chunks.
PIPELINES = {
    "gpt2": ("gpt2", {}, True),
    "cl100k": ("cl100k", {"normalizer": {"type": "NFC"}}, True),
    "o200k": ("o200k", {}, True),
    "nfkc": ("gpt2", {"normalizer": {"type": "NFKC"}}, True),
    "prefix space": ("gpt2", {"pre_tokenizer": BYTES | {"add_prefix_space": True}}, True),
    "digits": ("gpt2", {"pre_tokenizer": steps("pretokenizers", DIGITS, BYTES)}, True),
    "no pattern": ("gpt2", {"pre_tokenizer": BYTES | {"use_regex": False}}, False),
    "prepend": ("gpt2", {"normalizer": {"type": "Prepend", "prepend": "x"}}, False),
    "bert": (
        None,
        {
            "normalizer": {"type": "BertNormalizer", **BERT},
            "pre_tokenizer": {"type": "BertPreTokenizer"},
        },
        True,
    ),
    "blanks, marks": (
        None,
        {
            "normalizer": {"type": "NFKC"},
            "pre_tokenizer": steps("pretokenizers", {"type": "WhitespaceSplit"}, METASPACE),
        },
        True,
    ),
    "marks": (
        None,
        {"normalizer": steps("normalizers", {"type": "Nmt"}, SQUEEZE), "pre_tokenizer": METASPACE},
        True,
    ),
    "first mark": (None, {"pre_tokenizer": METASPACE | {"prepend_scheme": "first"}}, False),
    "no splitter": (None, {"pre_tokenizer": None}, False),
}


def built(name, added=()):
    base, changes, _ = PIPELINES[name]
    document = json.loads(byte_level(base) if base else unigram()) | changes
    tokenizer = tokenizers.Tokenizer.from_str(json.dumps(document))
    tokenizer.add_tokens(list(added))
    return tokenizer


def expected(text, documents):
    tokenizer = loaded(text)
    return Counter(token for document in documents for token in model_tokens(tokenizer, document))


def documents_for(rng, extra):
    return [hard_text(rng, rng.choice([0, 1, 3, 10, 200]), extra) for _ in range(80)]


@pytest.mark.parametrize("name", PIPELINES)
def test_a_pipeline_is_cut_only_where_that_is_safe(name):
    assert scheme_for(make_options({"tokenizer": built(name)})).whole != PIPELINES[name][2]
    for seed in rounds(3):
        rng = random.Random(f"{name}{seed}")
        flags = dict.fromkeys(("lstrip", "rstrip", "normalized"), 0.3) | {"single_word": 0.05}
        added = [
            tokenizers.AddedToken(token, **{flag: rng.random() < p for flag, p in flags.items()})
            if token.strip()  # the library fails on a blank token that strips blanks
            else token
            for token in rng.sample(ADDED, min(seed, 2))
        ]
        tokenizer, texts = built(name, added), documents_for(rng, ADDED)
        found = wt.count_texts(texts, tokenizer=tokenizer)
        assert found == expected(tokenizer.to_str(), texts), added


@pytest.mark.parametrize(
    "name",
    [
        "openai-community/gpt2",
        "google-bert/bert-base-uncased",
        "FacebookAI/xlm-roberta-base",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
    ],
)
def test_published_tokenizers(name):
    text = Path(published(name)).read_text("utf-8")
    options = make_options({"tokenizer": write("model.json", text)})
    assert not scheme_for(options).whole
    added = [token["content"] for token in json.loads(text)["added_tokens"]]
    texts = [t for seed in rounds(4) for t in documents_for(random.Random(seed), added)]
    assert wt.count_texts(texts, tokenizer="model.json") == expected(text, texts)


@pytest.mark.parametrize("name", ["gpt2", "bert", "no splitter"])
def test_files_in_tiny_splits_and_n_grams(name):
    model = write("model.json", text := built(name, ["<|end|>"]).to_str())
    texts = [hard_text(random.Random(seed), 900, ["<|end|>"]) for seed in range(2)]
    paths = [write(f"{number}.txt", text) for number, text in enumerate(texts)]
    assert wt.count(paths, tokenizer=model, split_size=40, jobs=2) == expected(text, texts)
    tokens = [model_tokens(loaded(text), each) for each in texts]
    pairs = Counter(" ".join(each[at : at + 2]) for each in tokens for at in range(len(each) - 1))
    assert wt.count(paths, tokenizer=model, split_size=400, ngram=2) == pairs


@pytest.mark.parametrize("name", ["cl100k", "model.json"])
def test_groups_phrases_totals_separators_and_resuming(name):
    model = loaded(Path(write("model.json", byte_level("gpt2"))).read_text("utf-8"))
    cut = partial(pre_tokens, name) if name == "cl100k" else partial(model_tokens, model)
    texts = [hard_text(random.Random(seed), 60, [" low tide"]) for seed in range(9)]
    records = (json.dumps({"text": text, "g": str(i % 2)}) + "\n" for i, text in enumerate(texts))
    path, tokens = write("a.jsonl", "".join(records)), [*map(cut, texts)]
    total = Counter(token for each in tokens for token in each)

    grouped = Counter((str(i % 2), token) for i, each in enumerate(tokens) for token in each)
    assert {row[:2]: row[2] for row in wt.count(path, tokenizer=name, by="g")} == grouped
    assert list(wt.count(path, tokenizer=name, totals=True)) == [(total.total(), len(total))]
    phrase = cut(" low tide")
    found = sum(each[at : at + len(phrase)] == phrase for each in tokens for at in range(len(each)))
    assert found
    assert wt.count(path, tokenizer=name, only=[" low tide"]) == {" ".join(phrase): found}
    joined = write("a.txt", "<END>".join(texts))
    assert wt.count(joined, tokenizer=name, separator="<END>", split_size=99) == total
    assert wt.count(path, tokenizer=name, resume=True, split_size=99) == total


def test_nothing_is_padded_or_truncated():
    limits = {
        "truncation": {"max_length": 2, "strategy": "LongestFirst", "stride": 0},
        "padding": {"strategy": {"Fixed": 99}, "direction": "Right", "pad_to_multiple_of": None}
        | {"pad_id": 0, "pad_type_id": 0, "pad_token": "!"},
    }
    model = write("model.json", "\ufeff" + json.dumps(json.loads(byte_level("gpt2")) | limits))
    texts = ["low tide, and low water"]
    assert wt.count_texts(texts, tokenizer=model) == expected(byte_level("gpt2"), texts)


def test_a_tally_knows_its_tokenizer_by_what_it_holds():
    tokenizer = built("gpt2")
    same = [tokenizer, Path(write("a.json", byte_level("gpt2"))), loaded(tokenizer.to_str())]
    tallies = [wt.count_texts(["low"], tokenizer=each) for each in same]
    assert wt.merge(tallies).total() == 3 * tallies[0].total()
    with pytest.raises(wt.InputError, match="--tokenizer differs"):
        wt.merge([tallies[0], wt.count_texts(["low"], tokenizer=built("gpt2", ["<|end|>"]))])


@pytest.mark.parametrize("content", ['{"model_max_length": 512}', "[1]", "", "low tide", b"\xff\0"])
def test_a_file_that_is_no_tokenizer_is_refused(content):
    done = run("count", "--tokenizer", write("a.json", content), stdin=b"low")
    assert_refused(done, 1, "a.json", "not a", "tokenizer.json")


def test_other_refusals():
    model = write("a.json", byte_level("gpt2"))
    assert_refused(run("count", "--tokenizer", "b.json"), 1, "b.json", "No such file")
    assert_refused(run("count", "--tokenizer", model, "--lower"), 2, "--lower", "would change")
    assert_refused(run("count", "--tokenizer", model, "-o", model), 2, "a.json")
    assert Path(model).read_text("utf-8") == byte_level("gpt2")
    random_one = write("c.json", byte_level("gpt2").replace('"dropout":null', '"dropout":0.1'))
    assert_refused(run("count", "--tokenizer", random_one, stdin=b"low"), 2, "dropout")
    with pytest.raises(wt.UsageError, match="encode method"):
        wt.count_texts(["low"], tokenizer=object())
