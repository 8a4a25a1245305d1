"""The libraries behind `--tokenizer words` and `--lemma`, each in a Counter loop on one core.

Usage: python bench/peers/words.py icu|lemmas INPUT OUTPUT
"""

import re
import sys
from collections import Counter


def _blocks(source):
    with open(source, encoding="utf-8") as file:
        while lines := file.readlines(1 << 16):
            yield "".join(lines)


def _write(counts, target):
    with open(target, "w", encoding="utf-8") as out:
        out.writelines(f"{word}\t{count}\n" for word, count in sorted(counts.items()))


def icu(source, target):
    from icu4py.breakers import WordBreaker

    counts = Counter()
    for block in _blocks(source):
        counts.update(WordBreaker(block, ""))
    _write({word: n for word, n in counts.items() if any(map(str.isalnum, word))}, target)


def lemmas(source, target):
    """It looks up each distinct word once, which is the library at its best."""
    from simplemma import lemmatize

    words, counts = Counter(), Counter()
    for block in _blocks(source):
        words.update(re.findall(r"\w+", block.lower()))
    for word, count in words.items():
        counts[lemmatize(word, "en")] += count
    _write(counts, target)


if __name__ == "__main__":
    globals()[sys.argv[1]](sys.argv[2], sys.argv[3])
