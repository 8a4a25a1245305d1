"""A warm Dask cluster of two workers, beside a local run and dask.bag.

Usage: python -m bench.cluster FILE
"""

import sys
import time

import dask.bag
from distributed import Client, LocalCluster

import wordtally as wt


def timed(function):
    start = time.perf_counter()
    return function(), time.perf_counter() - start


def main(source):
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        near, far = [], []
        for _ in range(5):
            tally, seconds = timed(lambda: wt.count(source, jobs=2))
            near.append(seconds)
            same, seconds = timed(lambda: wt.count(source, scheduler=client))
            far.append(seconds)
        assert tally.to_dict() == same.to_dict()
        print(f"local {min(near):.2f} s; cluster {min(far):.2f} s", flush=True)
        words = dask.bag.read_text(source, blocksize="32MB").map(str.split).flatten()
        counts, bag = timed(lambda: words.frequencies().compute())
        assert abs(sum(count for _, count in counts) / tally.total() - 1) < 1e-6
    print(f"dask.bag {bag:.1f} s: {bag / min(far):.0f}x the cluster's time")
    print(f"shuffled {same.stats['shuffled_bytes']:,} bytes of {same.stats['bytes']:,}")


if __name__ == "__main__":
    main(sys.argv[1])
