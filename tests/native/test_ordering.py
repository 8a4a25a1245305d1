"""The sort and the merge, against sorted() and a Counter."""

import random
from collections import Counter

import pytest

from wordtally._native.core.columns import Numbers, Text
from wordtally._native.reduce.merge import Merge
from wordtally._native.reduce.sort import ascending


def keys_like(rng, count):
    """Return keys with many repeats, shared prefixes of all lengths, and NULs."""
    stems = [b"", *(bytes(rng.choices(b"a\0\xff", k=size)) for size in (6, 7, 31, 32, 64, 150))]
    ends = (bytes(rng.choices(b"01\0\x80", k=rng.randrange(12))) for _ in range(count))
    return [rng.choice(stems) + end for end in ends]


def in_batches(rng, rows):
    start = 0
    while start < len(rows):
        part = rows[start : start + rng.choice([0, 1, 50, 5000])]
        yield Text.of([key for key, _ in part]), Numbers.of([value for _, value in part])
        start += len(part)


def rows_of(batches):
    return [(keys[i], values[i]) for keys, values in batches for i in range(len(keys))]


@pytest.mark.parametrize("count", [0, 1, 3, 64, 65, 4096, 4097, 60_000])
def test_the_sort_is_stable(count):
    keys = keys_like(random.Random(count), count)
    assert ascending(Text.of(keys)).tolist() == sorted(range(count), key=keys.__getitem__)


@pytest.mark.parametrize("unique", [True, False])
@pytest.mark.parametrize("ways", [0, 1, 2, 3, 17])
def test_the_merge_sums_equal_keys(ways, unique):
    rng, runs, expected = random.Random(ways), [], Counter()
    for way in range(ways):
        keys = keys_like(rng, [12_000, 9000, 30, 0][way % 4])
        runs.append([(key, rng.randrange(-9, 99)) for key in sorted({*keys} if unique else keys)])
        for key, value in runs[-1]:
            expected[key] += value
    merge = Merge([in_batches(rng, run) for run in runs], 1, unique, [len(run) for run in runs])
    assert rows_of(merge) == sorted(expected.items())


@pytest.mark.parametrize("unique", [True, False])
def test_a_sum_past_64_bits_is_refused(unique):
    batch = Text.of([b"a"]), Numbers.of([2**62])
    with pytest.raises(OverflowError):
        list(Merge([[batch], [batch]] if unique else [[batch, batch]], 1, unique))
