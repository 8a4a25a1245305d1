"""Groups, phrases, repeated n-grams and collocations."""

from functools import partial

from bench.peers.questions import WINDOW
from bench.rows.base import Row, command, library, ours, peers

NGRAM_GOALS = {5: 5, 13: 4}


def rows(main, _others):
    articles, peer = main / "articles.jsonl", partial(peers, topic="questions")
    # ClickHouse neither normalizes nor cuts at Unicode spaces, so a few of its rows are not ours.
    groups, phrases = ours(by="source"), ours(only=str(main / "phrases.txt"))
    yield Row("--by", articles, groups, peer("clickhouse-groups"), 4, comparable=False)
    yield Row("--only", articles, phrases, peer("clickhouse-only"), 4, comparable=False)
    for n, goal in NGRAM_GOALS.items():
        repeated = ours(ngram=n, min_count=2)
        yield Row(f"repeated {n}-grams", articles, repeated, peer(f"clickhouse-{n}-grams"), goal)
    pairs = command("collocations", window=WINDOW) | library("collocations", window=WINDOW)
    yield Row("collocations", main / "once.txt", pairs, peer("nltk"), 30, comparable=False)
