"""Each native stage alone. Usage: pytest bench"""

import random

import pytest

from bench.corpora import zipf_text
from wordtally._native.core.columns import Numbers, Text
from wordtally._native.core.kernel import choose_kernel, kernels
from wordtally._native.reduce.merge import Merge
from wordtally._native.reduce.sort import ascending
from wordtally._native.tokenize.scanner import Scanner
from wordtally.batches import cut
from wordtally.options import Options
from wordtally.tokens.mappers import Mappers
from wordtally.tokens.scheme import SPACES


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    zipf_text(path := tmp_path_factory.mktemp("text") / "text", 16)
    return path.read_bytes()


@pytest.fixture(scope="module")
def keys():
    rng = random.Random(0)
    return list({b"%x" % rng.getrandbits(rng.choice([24, 48, 96])) for _ in range(1_000_000)})


@pytest.fixture(params=kernels())
def kernel(request, monkeypatch):
    monkeypatch.setenv("WORDTALLY_KERNEL", request.param)
    choose_kernel()
    yield
    monkeypatch.undo()
    choose_kernel()


def test_tokenizer(benchmark, text, kernel):
    found = benchmark(Scanner(SPACES).count, text + b" " * 64, 0, len(text))
    assert found == len(text.split())


def test_combiner(benchmark, text, kernel):
    """This includes the scan, which test_tokenizer times alone."""
    totals, padded = [], text + b" " * 64
    mapper = Mappers(Options()).mapper(
        1 << 30, lambda _, batches: totals.extend(counts.sum() for _, counts in batches)
    )
    benchmark(mapper.feed, padded, 0, len(text))
    mapper.flush()
    assert sum(totals) and sum(totals) % len(text.split()) == 0


def test_sort(benchmark, keys, kernel):
    order = benchmark(ascending, Text.of(keys))
    assert [keys[row] for row in order.tolist()] == sorted(keys)


@pytest.mark.parametrize("ways", [2, 16, 128])
def test_merge(benchmark, keys, ways):
    runs = []
    for way in range(ways):
        run = Text.of(sorted(keys[way::ways]))
        batch = run, Numbers.repeat(1, len(run))
        runs.append([cut(batch, at, at + 4096) for at in range(0, len(run), 4096)])
    assert benchmark(lambda: sum(len(batch[0]) for batch in Merge(runs, 1))) == len(keys)
