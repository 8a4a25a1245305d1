"""Plain-Python references for language models' tokens, and text that is hard on them."""

import os
from collections import Counter
from itertools import pairwise

import pytest
import regex
from helpers import PIECES

# As tiktoken has them.
CASED = (
    r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]%s[\p{Ll}\p{Lm}\p{Lo}\p{M}]%s"
    "(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
)
PATTERNS = {
    "gpt2": r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s",
    "cl100k": r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
    "o200k": f"{CASED % ('*', '+')}|{CASED % ('+', '*')}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
}
BLANKS = [
    *" \t\n\v\f\r\x1c\x1f\x85\xa0",
    *"\u1680\u180e\u2000\u2003\u200a\u200b\u2028\u2029\u202f\u205f\u3000",
    *[" "] * 12,
    *["\n", "\r\n", "\n\n", "  "] * 3,
]
ODD = [
    *"'''//.sStTdDmMlLrRvVeſKʰǅ1٣Ⅳ。、，潮のあ\u0301\u0903\u0600_<|>▁¨",
    "'ll",
    "'RE",
    "'ve",
    "1234",
]


def hard_text(rng, size, extra=()):
    """Return about `size` pieces of text, with every kind of blank between and within them."""
    kinds = [BLANKS, BLANKS, ODD, ODD, PIECES, *([extra] if extra else [])]
    return "".join(rng.choice(rng.choice(kinds)) for _ in range(size))


def pre_tokens(name, text):
    return regex.findall(PATTERNS[name], text)


def merges_of(counts, size):
    """Train a BPE by counting every pair afresh for each merge. Tokens are bytes."""
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    order = visible + sorted({*range(256)} - {*visible})
    ids = {bytes([byte]): number for number, byte in enumerate(order)}
    words = [([bytes([byte]) for byte in word.encode()], n) for word, n in counts.items()]
    merges = []
    while len(ids) < size:
        pairs = Counter()
        for word, n in words:
            for pair in pairwise(word):
                pairs[pair] += n
        if not pairs:
            break
        best = min(pairs, key=lambda pair: (-pairs[pair], ids[pair[0]], ids[pair[1]]))
        merges.append(best)
        ids[best[0] + best[1]] = len(ids)
        for word, _ in words:
            at = 0
            while at + 1 < len(word):
                if (word[at], word[at + 1]) == best:
                    word[at : at + 2] = [best[0] + best[1]]
                at += 1
    return merges


def loaded(text):
    """Return the library's tokenizer for this JSON, in a form that encodes in any version."""
    tokenizer = pytest.importorskip("tokenizers").Tokenizer.from_str(text)
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def model_tokens(tokenizer, text):
    return [*map(tokenizer.id_to_token, tokenizer.encode(text, add_special_tokens=False).ids)]


def published(name):
    """Return the path of a model's tokenizer.json, which WORDTALLY_TEST_DOWNLOADS=1 may fetch."""
    hub = pytest.importorskip("huggingface_hub")
    if os.environ.get("WORDTALLY_TEST_DOWNLOADS"):
        return hub.hf_hub_download(name, "tokenizer.json")
    path = hub.try_to_load_from_cache(name, "tokenizer.json")
    if not isinstance(path, str):
        pytest.skip("it is not downloaded; set WORDTALLY_TEST_DOWNLOADS=1")
    return path
