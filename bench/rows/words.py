"""Stems, lemmas and ICU. The peers follow other rules for words, so only times compare."""

import re

from bench.rows.base import COMMAND, Row, ours, peers

UNSPACED = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")
COPIES = 10  # of its text in world.txt


def _unspaced(main, others):
    """Return a file of the distinct Chinese and Japanese lines of world.txt."""
    source, target = main / "world.txt", others / "unspaced.txt"
    if not target.exists():
        with source.open("rb") as file:
            lines = file.read(source.stat().st_size // COPIES).decode().split("\n")
        kept = filter(UNSPACED.search, dict.fromkeys(lines))
        target.write_text("\n".join(kept), encoding="utf-8")
    return target


def rows(main, others):
    stems = ours(language="en", stem=True, stop_words="builtin")
    words = {"words": ours(tokenizer="words", lower=True)[COMMAND]}
    yield Row("stems and stop words", main / "prose.txt", stems, words, 1 / 1.25, False)
    by_icu, icu = ours(tokenizer="words", jobs=1), peers("icu", topic="words")
    yield Row("ICU, one core", _unspaced(main, others), by_icu, icu, 0.9, False)
    by_lemma, lemmas = ours(language="en", lemma=True, jobs=1), peers("lemmas", topic="words")
    yield Row("lemmas, one core", main / "once.txt", by_lemma, lemmas, 0.9, False)
