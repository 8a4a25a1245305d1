"""The oracle for groups, phrases, breaks, totals and pairs, in plain Python.

A document is (group, name, text). The tokens of a line come from tests/reference.py.
"""

import math
import unicodedata
from collections import Counter, defaultdict

import reference

BREAK, GAP = object(), object()


def is_punctuation(character):
    return unicodedata.category(character)[0] in "PS"


def places(text, break_at=(), stop_words=(), **token_options):
    """Return the running words, and the tokens with BREAK and GAP where they belong."""
    found, running = [], 0
    for line in reference.lines_of(text):
        for token in reference.tokens(line, **token_options):
            running += 1
            cuts = "punctuation" in break_at
            found += [BREAK] * (cuts and is_punctuation(token[0]))
            if token not in stop_words:
                found.append(token)
            else:
                found.append(BREAK if "stop-words" in break_at else GAP)
            found += [BREAK] * (cuts and is_punctuation(token[-1]))
        found += [BREAK] * ("lines" in break_at)
    return running, found


def stretches(found):
    """Return the lists of places between breaks."""
    parts = [[]]
    for place in found:
        parts.append([]) if place is BREAK else parts[-1].append(place)
    return parts


def grams(found, sizes):
    parts = [[token for token in part if token is not GAP] for part in stretches(found)]
    return [
        " ".join(part[i : i + n]) for part in parts for n in sizes for i in range(len(part) - n + 1)
    ]


def phrases(lines, ngram, **options):
    """Return the phrases that a list stands for, and their lengths in tokens."""
    wanted, sizes = set(), set()
    for line in lines:
        found = places(line, **options)[1]
        whole = sum(isinstance(place, str) for place in found)
        lengths = range(ngram[0], ngram[1] + 1) if ngram else [whole] * (whole > 0)
        wanted.update(grams(found, lengths))
        sizes.update(lengths)
    return wanted, sizes


def within(counts, min_count=None, max_count=None):
    return {key: n for key, n in counts.items() if (min_count or 0) <= n <= (max_count or n)}


def sections_of(documents, by, per_document):
    """Return (the first columns of its rows, its texts) for each section, in their order."""
    if by:
        groups = defaultdict(list)
        for group, _, text in documents:
            groups[group].append(text)
        return [((group,), groups[group]) for group in sorted(groups, key=str.encode)]
    if per_document:
        return [((name,), [text]) for _, name, text in documents]
    return [((), [text for _, _, text in documents])]


def rows(
    documents,
    by=None,
    per_document=False,
    tfidf=False,
    doc_freq=False,
    per_million=False,
    totals=False,
    only=None,
    ngram=None,
    sort="count",
    top=None,
    min_count=None,
    max_count=None,
    **options,
):
    wanted, sizes = None, range(ngram[0], ngram[1] + 1) if ngram else [1]
    if only is not None:
        wanted, sizes = phrases(only, ngram, **options)
    tallies = []
    for name, texts in sections_of(documents, by, per_document or tfidf):
        counts, holders, running = Counter(), Counter(), 0
        for text in texts:
            words, found = places(text, **options)
            keys = [key for key in grams(found, sizes) if wanted is None or key in wanted]
            counts.update(keys)
            holders.update(set(keys))
            running += words
        tallies.append((name, counts, holders, running))
    spread = Counter(word for _, counts, _, _ in tallies for word in counts)
    result = []
    for name, counts, holders, running in tallies:
        kept = within(counts, min_count, max_count)
        if totals:
            result.append((*name, sum(kept.values()), len(kept)))
            continue
        raw = {
            w: n * (math.log((1 + len(tallies)) / (1 + spread[w])) + 1) for w, n in counts.items()
        }
        norm = math.hypot(*raw.values())
        for word, n in reference.ordered(kept, sort, top):
            measures = [holders[word]] * doc_freq + [raw[word] / norm] * tfidf
            result.append((*name, word, n, *measures, *[n * 1e6 / running] * per_million))
    return result


def scores(count, in_a, in_b, running, window):
    """Return (pmi, log_dice, t_score, log_likelihood)."""
    both = count / window
    table = [[both, in_a - both], [in_b - both, running - in_a - in_b + both]]
    likelihood = sum(
        table[i][j] * math.log(table[i][j] / expected)
        for i in (0, 1)
        for j in (0, 1)
        if table[i][j] > 0
        and (expected := sum(table[i]) * (table[0][j] + table[1][j]) / running) > 0
    )
    return (
        math.log2(both * running) - math.log2(in_a * in_b),
        14 + math.log2(2 * count / (in_a + in_b)),
        (both - in_a * in_b / running) / math.sqrt(both),
        max(2 * likelihood, 0.0),
    )


def pair_rows(documents, by=None, window=1, word=None, min_count=None, max_count=None, **options):
    """Return the collocations in the order of their groups and words."""
    result = []
    for name, texts in sections_of(documents, by, False):
        pairs, singles, running = Counter(), Counter(), 0
        for text in texts:
            words, found = places(text, **options)
            running += words
            singles.update(found)
            for part in stretches(found):
                for i, a in enumerate(part):
                    pairs.update((a, b) for b in part[i + 1 : i + 1 + window])
        kept = within(pairs, min_count, max_count)
        chosen = [pair for pair in kept if GAP not in pair and (word is None or word in pair)]
        for a, b in sorted(chosen, key=lambda pair: [token.encode() for token in pair]):
            figures = scores(kept[a, b], singles[a], singles[b], running, window)
            result.append((*name, a, b, kept[a, b], *figures))
    return result
