"""Pre-tokens, whole documents as tokens, and functions that get whole documents."""

import gzip
import json
import random
import re
from collections import Counter

import pytest
import regex
from helpers import assert_refused, output, rounds, run, write
from model_reference import PATTERNS, hard_text, pre_tokens

import wordtally as wt
from wordtally._native.core.kernel import choose_kernel, kernels
from wordtally.tokens import pretokens

each_pattern = pytest.mark.parametrize("name", PATTERNS)


def counted(name, texts):
    return Counter(token for text in texts for token in pre_tokens(name, text))


@each_pattern
@pytest.mark.parametrize("kernel", kernels())
def test_strings_give_the_matches_of_the_pattern(name, kernel, monkeypatch):
    monkeypatch.setenv("WORDTALLY_KERNEL", kernel)
    choose_kernel()
    for seed in rounds(2):
        rng = random.Random(f"{seed}{kernel}")
        texts = [hard_text(rng, rng.choice([0, 1, 2, 4, 9, 40])) for _ in range(1500)]
        texts.append(hard_text(rng, 20_000))
        found = wt.count_texts(texts, tokenizer=name)
        assert found == counted(name, texts)
        size = sum(len(word.encode()) * count for word, count in found.items())
        assert size == len("".join(texts).encode())


@each_pattern
def test_the_pattern_that_is_saved_matches_as_tiktoken_s_does(name):
    rng, ours = random.Random(0), regex.compile(pretokens.PATTERNS[name].regex)
    for text in (hard_text(rng, 12) for _ in range(2000)):
        assert ours.findall(text) == pre_tokens(name, text)


@each_pattern
def test_files_give_the_same_whatever_the_splits(name, cramped):
    for seed in rounds(2):
        rng = random.Random(seed)
        texts = [hard_text(rng, rng.choice([0, 3, 1500])) for _ in range(3)]
        texts.append("\ufeff" + hard_text(rng, 1500))
        paths = [write(f"{number}.txt", text) for number, text in enumerate(texts)]
        paths[0] = write("0.txt.gz", gzip.compress(texts[0].encode()))
        size, jobs = rng.choice([1, 7, 64]), rng.choice([1, 2])
        found = wt.count(paths, tokenizer=name, split_size=size, jobs=jobs, memory="1M")
        assert found == counted(name, texts)


@each_pattern
def test_shards_add_up(name):
    text = hard_text(random.Random(1), 400) + "潮の、" * 400
    path = write("a.txt", text)
    for index in range(23):
        wt.count(path, tokenizer=name, shard=(index, 23), output=f"{index}.tally")
    assert wt.merge("*.tally") == counted(name, [text])


@each_pattern
def test_records_and_lines_are_documents(name):
    rng = random.Random(2)
    texts = [hard_text(rng, rng.choice([0, 2, 30])) for _ in range(300)]
    path = write("a.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
    assert wt.count(path, tokenizer=name, split_size=200) == counted(name, texts)
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", "".join(texts))
    found = wt.count(write("a.txt", "".join(texts)), tokenizer=name, documents="lines")
    assert found == counted(name, lines)


@each_pattern
def test_measures_see_the_pre_tokens_in_order(name):
    rng = random.Random(3)
    texts = [hard_text(rng, rng.choice([0, 2, 300])) for _ in range(12)]
    paths = [write(f"{number:02}.txt", text) for number, text in enumerate(texts)]
    tokens = [pre_tokens(name, text) for text in texts]
    pairs = Counter(" ".join(each[at : at + 2]) for each in tokens for at in range(len(each) - 1))
    assert wt.count(paths, tokenizer=name, ngram=2, split_size=50) == pairs
    assert wt.count_texts(texts, tokenizer=name, ngram=2) == pairs
    rows = wt.count_texts(texts, tokenizer=name, doc_freq=True)
    assert {row[0]: row[2] for row in rows} == Counter(t for each in tokens for t in set(each))
    rows = wt.count(paths, tokenizer=name, per_document=True, split_size=50)
    assert {row[:2]: row[2] for row in rows} == Counter(
        (path, token) for path, each in zip(paths, tokens, strict=True) for token in each
    )


@each_pattern
def test_a_long_text_with_no_ascii_is_no_long_token(name):
    text = "\u3000\u3000潮水退了，港口很安静。" * 600_000
    found = wt.count(write("a.txt", text), tokenizer=name, memory="128M")
    assert sum(len(word) * count for word, count in found.items()) == len(text)
    assert found["。"] == 600_000


@each_pattern
def test_invalid_bytes_are_refused_or_replaced(name):
    data = b"low low\xff \xff\xff\xff\xff\xff\xff\xff\xff tide\xe3\x80 low"
    path = write("a.txt", data)
    assert_refused(run("count", path, "--tokenizer", name), 1, "invalid UTF-8 at offset 7")
    found = wt.count(path, tokenizer=name, errors="replace")
    assert found == counted(name, [data.decode(errors="replace")])


def test_blanks_are_escaped_in_tsv():
    found = output("count", "--tokenizer", "gpt2", "--sort", "word", stdin=b"a\tb\n")
    assert found == "\\t\t1\n\\n\t1\na\t1\nb\t1\n"


@pytest.mark.parametrize(
    "option",
    [["--lower"], ["--casefold"], ["--normalize", "nfkc"], ["--stop-words", "stop.txt"]],
)
def test_options_that_would_change_the_tokens_are_refused(option):
    write("stop.txt", "the\n")
    assert_refused(run("count", "--tokenizer", "gpt2", *option), 2, option[0], "would change")


def test_a_document_can_be_one_token():
    texts = ["low tide\n", "low tide", "", "Low tide", " \n", "low tide", "a\n\nb" * 9000]
    expected = Counter(filter(None, texts))
    assert wt.count_texts(texts, tokenizer="document") == expected
    assert wt.count_texts(texts, tokenizer="document", lower=True)["low tide"] == 3
    paths = [write(f"{number}.txt", text) for number, text in enumerate(texts)]
    assert wt.count(paths, tokenizer="document", split_size=5) == expected
    lines = write("lines.txt", "a b\r\nc\na b")
    assert wt.count(lines, tokenizer="document", documents="lines") == {"a b": 2, "c": 1}


def test_a_function_gets_whole_documents_and_may_give_integers():
    texts = ["low  tide\r\n\nagain", "", " "]
    paths = [write(f"{number}.txt", text) for number, text in enumerate(texts)]
    found = wt.count(paths, tokenizer=list, whole_documents=True, split_size=3)
    assert found == Counter("".join(texts))
    rows = wt.count_texts(
        texts, tokenizer=lambda text: [len(text)], whole_documents=True, per_document=True
    )
    assert list(rows) == [("1", "17", 1), ("2", "0", 1), ("3", "1", 1)]


def test_a_pattern_gets_whole_documents():
    path = write("a.txt", "low\ntide \n\nlow\ntide")
    found = wt.count(path, pattern=r"[^ ]+| ", whole_documents=True, split_size=2)
    assert found == {"low\ntide": 1, " ": 1, "\n\nlow\ntide": 1}


def test_whole_documents_need_a_function_or_a_pattern():
    assert_refused(run("count", "--whole-documents"), 2, "a function or a --pattern")
