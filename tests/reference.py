"""The oracle: every count, in plain Python that shares nothing with the package."""

import math
import re
import unicodedata
from collections import Counter
from functools import cache
from itertools import pairwise

import regex

KINDS = (
    "CR LF Newline Extend ZWJ Format Regional_Indicator Katakana Hebrew_Letter ALetter Single_Quote"
    " Double_Quote MidNumLet MidLetter MidNum Numeric ExtendNumLet WSegSpace"
)
LETTER = {"ALetter", "Hebrew_Letter"}
POINT = {"MidNumLet", "Single_Quote"}


def nfc(text):
    return unicodedata.normalize("NFC", text)


def lines_of(text):
    lines = re.split(r"\r\n|\r|\n", text)
    return lines[:-1] if lines[-1] == "" else lines


@cache
def kind_of(character):
    return next((k for k in KINDS.split() if regex.match(rf"\p{{WB={k}}}", character)), "Other")


def joined(text, at):
    """Whether Unicode Standard Annex 29 forbids a break before text[at], in text with no blanks."""
    ignored = ("Extend", "Format", "ZWJ")
    if text[at - 1] == "\u200d" and regex.match(r"\p{Extended_Pictographic}", text[at]):
        return True
    if kind_of(text[at]) in ignored:
        return True
    before = [k for k in map(kind_of, reversed(text[:at])) if k not in ignored] + [None] * 2
    after = [k for k in map(kind_of, text[at:]) if k not in ignored] + [None]
    z, a, b, c = before[1], before[0], after[0], after[1]
    word, inner, number = LETTER | {"Numeric"}, POINT | {"MidLetter"}, POINT | {"MidNum"}
    flags = next(i for i, kind in enumerate(before) if kind != "Regional_Indicator")
    return (
        (a in word and b in word)
        or (a in LETTER and b in inner and c in LETTER)
        or (z in LETTER and a in inner and b in LETTER)
        or (a == "Hebrew_Letter" and b == "Single_Quote")
        or (a == c == "Hebrew_Letter" and b == "Double_Quote")
        or (z == b == "Hebrew_Letter" and a == "Double_Quote")
        or (z == b == "Numeric" and a in number)
        or (a == c == "Numeric" and b in number)
        or a == b == "Katakana"
        or (a in word | {"Katakana", "ExtendNumLet"} and b == "ExtendNumLet")
        or (a == "ExtendNumLet" and b in word | {"Katakana"})
        or (b == "Regional_Indicator" and flags % 2 == 1)
    )


@cache
def words_of(token):
    cuts = [0, *(at for at in range(1, len(token)) if not joined(token, at)), len(token)]
    segments = [token[a:b] for a, b in pairwise(cuts)]
    return [s.replace("’", "'") for s in segments if any(c.isalnum() for c in s)]


def tokens(text, tokenizer="whitespace", pattern=None, lower=False, stop_words=(), ngram=(1, 1)):
    text = nfc(text.replace("\ufeff", ""))
    if pattern:
        group = min(re.compile(pattern).groups, 1)
        found = [
            m[group] for line in lines_of(text) for m in re.finditer(pattern, line) if m[group]
        ]
    elif callable(tokenizer):
        found = [token for line in lines_of(text) for token in tokenizer(line) if token.strip()]
    elif tokenizer == "line":
        found = [line for line in lines_of(text) if line]
    elif tokenizer == "words":
        found = [word for token in text.split() for word in words_of(token)]
    else:
        found = text.split()
    fold = (lambda word: nfc(word.lower())) if lower else nfc if stop_words else None
    stops = {fold(word) for word in stop_words}
    found = [word for word in (map(fold, found) if lower else found) if word not in stops]
    sizes = range(ngram[0], ngram[1] + 1)
    return [" ".join(found[i : i + n]) for n in sizes for i in range(len(found) - n + 1)]


def ordered(counts, sort="count", top=None, min_count=None):
    rows = sorted(counts.items(), key=lambda row: (-row[1], row[0].encode()))
    rows = [row for row in rows if min_count is None or row[1] >= min_count][:top]
    return rows if sort == "count" else sorted(rows, key=lambda row: row[0].encode())


def rows(
    documents,
    doc_freq=False,
    per_document=False,
    tfidf=False,
    weighting="sklearn",
    per_million=False,
    sort="count",
    top=None,
    min_count=None,
    **token_options,
):
    """The result for a list of (name, text)."""
    each = [(name, Counter(tokens(text, **token_options))) for name, text in documents]
    total, df = Counter(), Counter()
    for _, counts in each:
        total.update(counts)
        df.update(counts.keys())
    all_tokens = total.total()

    def rate(count):
        return (count * 1e6 / all_tokens,) if per_million else ()

    if not (per_document or tfidf):
        chosen = ordered(total, sort, top, min_count)
        return [(word, n, *[df[word]] * doc_freq, *rate(n)) for word, n in chosen]
    result = []
    for name, counts in each:
        if weighting == "log10":
            weights = {
                w: (1 + math.log10(n)) * math.log10(1 + len(each) / df[w])
                for w, n in counts.items()
            }
        else:
            raw = {w: n * (math.log((1 + len(each)) / (1 + df[w])) + 1) for w, n in counts.items()}
            norm = math.hypot(*raw.values())
            weights = {word: weight / norm for word, weight in raw.items()}
        chosen = ordered(counts, sort, top, min_count)
        result += [(name, word, n, *[weights[word]] * tfidf, *rate(n)) for word, n in chosen]
    return result


def boundary_pieces(line):
    r"""Java 17's line.split("\\s*\\b\\s*"), less the empty pieces."""
    marks = ""
    for at, character in enumerate(line):
        while at and unicodedata.category(line[at]) == "Mn":
            at -= 1
        is_word = character == "_" or line[at].isalpha() or line[at].isdecimal()
        marks += "w" if is_word else " " if character in " \t\n\v\f\r" else "-"
    edges = [0, *(at for m in re.finditer(r" *\b *", marks) for at in m.span()), len(line)]
    return [line[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]


def hadoop_reducer(key, reducers):
    code = 1
    for byte in key.encode():
        code = (31 * code + byte - 256 * (byte > 127)) % 2**32
    return code % 2**31 % reducers
