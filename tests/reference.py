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
UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{WB=Katakana}]|(?=\p{LB=SA})[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
)
ELIDED = {
    "ca": "[dlmnst]",
    "fr": "[cçdjlmnst]|(jus|lors|puis|quoi)?qu",
    "it": "[cdlmnstv]|(a|da|de|ne|su)(ll|gl)|(co|pe|be|que)ll|ch|gl|(|alc|ciasc|ness|qualc)un|anch"
    "|buon|(ce|ve|tre|nie|sa|qua)nt|com|(qual)?cos|dov|grand|mezz|qual|quand|quest|senz|sott|tutt",
}


def nfc(text):
    return unicodedata.normalize("NFC", text)


def lines_of(text):
    lines = re.split(r"\r\n|\r|\n", text)
    return lines[:-1] if lines[-1] == "" else lines


@cache
def kind_of(character):
    if "가" <= character <= "힣":
        return "Hangul"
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
        or a == b == "Hangul"
        or (a in word | {"Katakana", "ExtendNumLet"} and b == "ExtendNumLet")
        or (a == "ExtendNumLet" and b in word | {"Katakana"})
        or (b == "Regional_Indicator" and flags % 2 == 1)
    )


@cache
def segments_of(token):
    if UNSPACED.search(token):
        from icu4py.breakers import WordBreaker

        list(WordBreaker("ああ", ""))  # until it has met kana, ICU has no dictionary for ー
        return list(WordBreaker(token, ""))
    cuts = [0, *(at for at in range(1, len(token)) if not joined(token, at)), len(token)]
    return [token[a:b] for a, b in pairwise(cuts)]


def plain(text):
    """The text as the `words` tokenizer reads it."""
    text = re.sub(r"\x1b(\[[0-;?]*[mK]|\(B|(\[[0-;?]*[A-Za-z]))", lambda m: " " * bool(m[2]), text)
    text = regex.sub(r"[\xad\u2060\p{Bidi_Control}\p{Variation_Selector}]", "", text)
    variant = r"[Ĳĳ\ufb00-\ufb06\u3000\uff01-\uffee]"
    return re.sub(variant, lambda m: unicodedata.normalize("NFKC", m[0]), text)


def elisions_of(word, language, before_apostrophe):
    """A word's parts. `before_apostrophe` says that an apostrophe follows it, as in l'1."""
    head, apostrophe, rest = word.partition("'")
    if re.fullmatch(ELIDED[language], head.lower()) and (apostrophe or before_apostrophe):
        return [f"{head}'", *(elisions_of(rest, language, before_apostrophe) if rest else [])]
    match = language == "ca" and re.fullmatch(r"(.+)('(?:ls?|ns?|[mst]))", word, re.IGNORECASE)
    return list(match.groups()) if match else [word]


def words_of(token, language=None, segment=segments_of):
    segments = [part.replace("’", "'") for part in segment(token)]
    found = []
    for before, part, after in zip(["", *segments], segments, [*segments[1:], ""], strict=False):
        if not any(c.isalnum() for c in part):
            continue
        if language in ELIDED:
            is_open = after[:1] == "'" and part[-1] != "_"
            is_open &= not (before.endswith(("'", "‘")) and part[0] != "_")
            found += elisions_of(part.strip("_"), language, is_open)
        else:
            found.append(part.strip("_"))
    return found


def regex_for(pattern):
    return regex if isinstance(pattern, str) and re.search(r"\\[pP]|\[:", pattern) else re


def matches_of(pattern, line):
    for match in regex_for(pattern).finditer(pattern, line):
        groups = match.groups() or [match[0]]
        if token := next((group for group in groups if group is not None), ""):
            yield token


@cache
def root_of(word, language, lemma):
    if lemma:
        import simplemma

        return simplemma.lemmatize(word, language)
    import Stemmer

    return Stemmer.Stemmer({"nb": "no"}.get(language, language)).stemWord(word) or word


def tokens(
    text,
    tokenizer=None,
    pattern=None,
    lower=False,
    stop_words=(),
    ngram=(1, 1),
    *,
    language=None,
    casefold=False,
    normalize="nfc",
    stem=False,
    lemma=False,
    keep=None,
    segment=segments_of,
):
    tokenizer = tokenizer or ("words" if language and not pattern else "whitespace")

    def normal(text):
        if normalize == "none":
            return text
        return unicodedata.normalize(normalize.upper(), text.replace("\ufeff", ""))

    def cased(word):
        if not (lower or casefold or stem or lemma):
            return word
        if language in ("az", "tr"):
            word = re.sub("İ|I\u0307", "i", word).replace("I", "ı")
        return normal(word.casefold() if casefold else word.lower())

    def words(text):
        pieces = normal(plain(normal(text))).split()
        return [word for piece in pieces for word in words_of(piece, language, segment)]

    stops = {cased(normal(word)) for word in stop_words}
    if pattern:
        found = [token for line in lines_of(normal(text)) for token in matches_of(pattern, line)]
    elif callable(tokenizer):
        lines = lines_of(normal(text))
        found = [token for line in lines for token in tokenizer(line) if token.strip()]
    elif tokenizer == "line":
        found = [line for line in lines_of(normal(text)) if line]
    elif tokenizer == "words":
        found = words(text)
        stops = {cased(word) for entry in stop_words for word in words(entry)}
        if language in ELIDED:
            stops |= {f"{word}'" for word in stops if re.fullmatch(ELIDED[language], word.lower())}
        if language == "ca":
            stops |= {f"'{word}" for word in stops}
    else:
        found = normal(text).split()
    found = [word for word in map(cased, found) if word not in stops]
    if stem or lemma:
        found = [root_of(word, language, lemma) if len(word) <= 200 else word for word in found]
        found = list(map(cased, found)) if lemma else found
    if keep:
        found = [word for word in found if regex_for(keep).fullmatch(keep, word)]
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
    undropped = {k: v for k, v in token_options.items() if k not in ("stop_words", "keep", "ngram")}
    running = [len(tokens(text, **undropped)) if per_million else 0 for _, text in documents]

    def rate(count, words):
        return (count * 1e6 / words,) if per_million else ()

    if not (per_document or tfidf):
        chosen = ordered(total, sort, top, min_count)
        return [(word, n, *[df[word]] * doc_freq, *rate(n, sum(running))) for word, n in chosen]
    result = []
    for (name, counts), words in zip(each, running, strict=True):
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
        result += [(name, word, n, *[weights[word]] * tfidf, *rate(n, words)) for word, n in chosen]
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
