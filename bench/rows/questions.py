"""Groups, phrases, repeated n-grams and collocations."""

from functools import partial

from bench.peers.questions import WINDOW
from bench.rows.base import Row, command, library, ours, peers

NGRAM_GOALS = {5: 5, 13: 4}


def rows(main, _others):
    articles, peer = main / "articles.jsonl", partial(peers, topic="questions")
    yield Row("--by", articles, ours(by="source"), peer("clickhouse-groups"), 4)
    yield Row("--only", articles, ours(only=str(main / "phrases.txt")), peer("clickhouse-only"), 4)
    for n, goal in NGRAM_GOALS.items():
        repeated = ours(ngram=n, min_count=2)
        yield Row(f"repeated {n}-grams", articles, repeated, peer(f"clickhouse-{n}-grams"), goal)
    pairs = command("collocations", window=WINDOW) | library("collocations", window=WINDOW)
    yield Row("collocations", main / "once.txt", pairs, peer("nltk"), 30, comparable=False)
