"""The BPE trainer, against a plain one and against Hugging Face's."""

import base64
import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest
from helpers import assert_refused, output, plain_text, rounds, run, write
from model_reference import PATTERNS, hard_text, loaded, merges_of, pre_tokens

import wordtally as wt
from wordtally.training.vocabulary import BYTES

pytestmark = pytest.mark.filterwarnings("ignore:the vocabulary has only")


def as_bytes(bpe):
    return [tuple(name.translate(BYTES).encode("latin-1") for name in pair) for pair in bpe.merges]


def tally_of(text, path, tokenizer="gpt2", **options):
    wt.count_texts([text], tokenizer=tokenizer, output=path, **options)
    return path


def test_merges_equal_those_of_a_plain_trainer():
    for seed in rounds(12):
        rng = random.Random(seed)
        name = rng.choice([*PATTERNS])
        runs = "".join(rng.choices(rng.choice(["aab ", "aaaaaab", "abc  \n"]), k=500))
        text = rng.choice([runs, hard_text(rng, 150)])
        bpe = wt.train_bpe(texts=[text], vocab_size=330, tokenizer=name)
        assert as_bytes(bpe) == merges_of(Counter(pre_tokens(name, text)), 330)


@pytest.mark.parametrize("special", [[], ["<|end|>", "<pad>"], ["w1", "a"]])
def test_merges_and_ids_equal_those_of_hugging_face(special):
    trainers = pytest.importorskip("tokenizers.trainers", reason="version 1.0 has no trainer")
    from tokenizers import Tokenizer, models
    from tokenizers.pre_tokenizers import ByteLevel

    texts = [plain_text(0, 20_000, 10**6), hard_text(random.Random(0), 5000)]
    theirs = Tokenizer(models.BPE())
    theirs.pre_tokenizer = ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        vocab_size=5000,
        initial_alphabet=ByteLevel.alphabet(),
        special_tokens=special,
        show_progress=False,
    )
    theirs.train_from_iterator(texts, trainer)
    ours = wt.train_bpe(texts=texts, vocab_size=5000, special=special)
    model = json.loads(theirs.to_str())["model"]
    assert ([*map(list, ours.merges)], ours.vocab) == (model["merges"], model["vocab"])


@pytest.mark.parametrize("name", PATTERNS)
def test_both_files_load_and_decode_what_they_encode(name):
    tiktoken = pytest.importorskip("tiktoken")
    corpus = write("a.txt", hard_text(random.Random(0), 5000))
    given = ["--tokenizer", name, "--vocab-size", 800, "--special", "<|a|>", "--special", "<|b|>"]
    output("bpe", corpus, *given, "-o", "a.json")
    bpe = wt.train_bpe(corpus, 800, tokenizer=name, special=["<|a|>", "<|b|>"], output="a.tiktoken")
    assert Path("a.json").read_text("utf-8") == bpe.to_str()
    lines = map(bytes.split, Path("a.tiktoken").read_bytes().splitlines())
    ranks = {base64.b64decode(token): int(rank) for token, rank in lines}
    encoding = tiktoken.Encoding(
        "a",
        pat_str=bpe.pattern,
        mergeable_ranks=ranks,
        special_tokens={token: bpe.vocab[token] for token in bpe.special},
        explicit_n_vocab=800,
    )
    tokenizer, rng = loaded(bpe.to_str()), random.Random(1)
    for text in (hard_text(rng, 40, ["<|b|>", "\0", "𝄞"]) for _ in range(100)):
        ids = tokenizer.encode(text).ids
        assert tokenizer.decode(ids, skip_special_tokens=False) == text
        assert encoding.encode(text, allowed_special="all") == ids


def test_weights_and_min_count():
    texts = [hard_text(random.Random(seed), 200) for seed in range(2)]
    a, b = (Counter(pre_tokens("cl100k", text)) for text in texts)
    Path("a").mkdir()
    paths = ["a", tally_of(texts[1], "b.tally", "cl100k")]
    for index in range(2):
        wt.count(write("a.txt", texts[0]), tokenizer="cl100k", shard=(index, 2)).save(
            f"a/{index}.tally"
        )
    total = a + a + a + b
    for weights in ("3,1", [1.5, 0.5], [3e8, 1e8]):
        assert as_bytes(wt.train_bpe(paths, 300, weights=weights)) == merges_of(total, 300)
    frequent = {word: count for word, count in total.items() if count >= 4}
    for weights, least in (([3, 1], 4), ([1.5, 0.5], 2), ([6, 2], 8)):
        bpe = wt.train_bpe(paths, 300, weights=weights, min_count=least)
        assert as_bytes(bpe) == merges_of(frequent, 300)
    assert bpe.pre_tokenizer == "cl100k"


def test_tallies_in_memory():
    text = hard_text(random.Random(0), 200)
    expected = merges_of(Counter(pre_tokens("gpt2", text)), 290)
    for options in ({}, {"doc_freq": True}):
        tally = wt.count_texts([text], tokenizer="gpt2", **options)
        assert as_bytes(wt.train_bpe(tally, vocab_size=290)) == expected
        assert as_bytes(wt.train_bpe([tally, tally], vocab_size=290)) == expected


def test_a_megabyte_of_one_letter():
    with pytest.warns(wt.LeftOutWarning, match="only 276 tokens"):
        bpe = wt.train_bpe(texts=["a" * (1 << 20)], vocab_size=32_000)
    assert bpe.merges == [("a" * (1 << power),) * 2 for power in range(20)]


def test_no_text_gives_the_alphabet():
    assert len(wt.train_bpe(write("a.txt", ""), 300)) == 256


def test_a_tally_too_large_for_the_budget_says_what_would_do():
    rng = random.Random(0)
    words = [" " + "".join(rng.choices("abcdefgh", k=50)) for _ in range(3000)]
    text = "".join(word * (1 + (number < 20)) for number, word in enumerate(words))
    tally = tally_of(text + "".join(" " + "z" * size for size in range(1, 3400)), "a.tally")
    arguments = ["bpe", tally, "--vocab-size", 300, "-o", "a.json"]
    done = run(*arguments, "--memory", "128M")
    assert_refused(done, 1, "128M of memory", "--min-count 2")
    assert not Path("a.json").exists()
    output(*arguments, *re.search(r"--memory \d+M", done.stderr)[0].split())
    output(*arguments, "--memory", "128M", "--min-count", 2)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("words.tally", 1, "not pre-tokens"),
        ("pairs.tally", 1, "--ngram"),
        ("top.tally", 1, "--top"),
        ("a.tally o200k.tally", 1, "o200k"),
        ("a.tally --tokenizer o200k", 1, "not o200k"),
        ("a.txt --tokenizer words", 2, "gpt2, cl100k or o200k"),
        ("a.txt a.tally", 2, "not both"),
        ("a.txt --weights 2", 2, "--weights"),
        ("a.tally --weights 2,1", 2, "--weights"),
        ("a.tally --weights 0", 2, "--weights"),
        ("a.tally --field body", 2, "--field"),
        ("a.txt --special <é>", 2, "--special"),
        ("a.txt --special a --vocab-size 256", 2, "at least 257"),
        ("a.txt --vocab-size 255", 2, "at least 256"),
        ("a.txt -o out.model", 2, "FILE.tiktoken"),
        ("a.txt --lower", 2, "--lower"),
    ],
)
def test_refusals(arguments, status, cause, capsys):
    from wordtally.cli import main

    text = "low tide and low water"
    write("a.txt", text)
    tally_of(text, "a.tally")
    tally_of(text, "words.tally", "words")
    tally_of(text, "o200k.tally", "o200k")
    tally_of(text, "pairs.tally", ngram=2)
    tally_of(text, "top.tally", top=2)
    given = arguments.split()
    for flag, value in (("--vocab-size", "300"), ("-o", "out.json")):
        given += [] if flag in given else [flag, value]
    assert main(["bpe", *given]) == status
    assert cause in capsys.readouterr().err
    assert not list(Path().glob("out.*"))
