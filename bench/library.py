"""Our side of each comparison, through the library.

Usage: python -m bench.library FUNCTION INPUT OUTPUT [OPTIONS AS JSON]
"""

import sys

import wordtally as wt


def count(source, target, **options):
    wt.count(source, output=target, **options)


def collocations(source, target, **options):
    wt.collocations(source, output=target, **options)


def merge(source, target, **options):
    wt.merge(source, output=target, **options)


def show(source, target, **options):
    wt.load(source).save(target, **options)


def hadoop(source, target, job):
    wt.hadoop_job(job, source, target)


def matrix(source, target):
    counts = wt.document_term_matrix(source, pattern=r"\b\w\w+\b", lower=True)[0]
    from scipy.sparse import save_npz

    with open(target, "wb") as out:
        save_npz(out, counts, compressed=False)


def count_texts(source, target):
    from bench.peers.counting import timed_on_lines

    timed_on_lines(source, wt.count_texts).save(target, sort="word")


if __name__ == "__main__":
    import json

    name, source, target, *given = sys.argv[1:]
    globals()[name](source, target, **json.loads(given[0] if given else "{}"))
