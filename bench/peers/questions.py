"""Groups, phrases, repeated n-grams and collocations in other tools.

Usage: python questions.py FUNCTION INPUT OUTPUT. The phrases are in phrases.txt, beside the input.
"""

import math
import sys
from pathlib import Path

WINDOW = 4


def _clickhouse(query, target):
    import chdb

    chdb.query(f"{query} INTO OUTFILE '{target}' TRUNCATE FORMAT TabSeparatedRaw")


def clickhouse_groups(source, target):
    _clickhouse(
        "SELECT source, arrayJoin(splitByWhitespace(text)) AS word, count()"
        f" FROM file('{source}', JSONEachRow, 'source String, text String')"
        " GROUP BY source, word ORDER BY source, word",
        target,
    )


def _clickhouse_ngrams(source, target, n, where="1", least=2):
    """Small blocks keep the n-grams of a block in cache, which is its fastest setting here."""
    texts = f"file('{source}', JSONEachRow, 'text String')"
    shingles = f"arrayShingles(arrayResize(words, greatest(length(words), {n})), {n})"
    grams = f"if(length(words) < {n}, [], arrayMap(g -> arrayStringConcat(g, ' '), {shingles}))"
    _clickhouse(
        f"SELECT gram, count() AS c FROM (SELECT splitByWhitespace(text) AS words FROM {texts})"
        f" ARRAY JOIN {grams} AS gram WHERE {where} GROUP BY gram HAVING c >= {least}"
        " ORDER BY gram SETTINGS max_block_size = 64",
        target,
    )


def clickhouse_5_grams(source, target):
    _clickhouse_ngrams(source, target, 5)


def clickhouse_13_grams(source, target):
    _clickhouse_ngrams(source, target, 13)


def clickhouse_only(source, target):
    listed = f"SELECT line FROM file('{Path(source).with_name('phrases.txt')}', LineAsString)"
    _clickhouse_ngrams(source, target, 13, f"gram IN ({listed})", 1)


def nltk(source, target):
    from nltk.collocations import BigramAssocMeasures as Measures
    from nltk.collocations import BigramCollocationFinder

    words = Path(source).read_text("utf-8").split()
    finder = BigramCollocationFinder.from_words(words, window_size=WINDOW + 1)
    with open(target, "w", encoding="utf-8") as out:
        for (a, b), likelihood in finder.score_ngrams(Measures.likelihood_ratio):
            count = finder.ngram_fd[a, b]
            pmi, t = (finder.score_ngram(f, a, b) for f in (Measures.pmi, Measures.student_t))
            dice = 14 + math.log2(2 * count / (finder.word_fd[a] + finder.word_fd[b]))
            out.write(f"{a}\t{b}\t{count}\t{pmi}\t{dice}\t{t}\t{likelihood}\n")


if __name__ == "__main__":
    globals()[sys.argv[1].replace("-", "_")](sys.argv[2], sys.argv[3])
