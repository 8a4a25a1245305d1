"""Memory against the budget, and how time grows. Usage: python -m bench.limits [CORPORA]"""

import json
import os
import sys
import tempfile
from pathlib import Path

from bench import corpora, measure
from bench.rows.base import WORDTALLY

BUDGETS = [
    *[
        (f"main/{name}.txt", "256M", f"--sort {sort}")
        for name in ("ids", "code")
        for sort in ("count", "word")
    ],
    ("main/code.txt", "128M", ""),
    ("main/tree", "128M", "--errors replace --input-format text"),
    ("main/code.txt", "1G", "--tokenizer words --lower"),
    ("main/prose.txt", "512M", "--ngram 5"),
    ("main/docs.jsonl.gz", "256M", "--tfidf"),
    ("main/tree", "256M", "--errors replace --input-format text --doc-freq"),
    ("others/once.txt", "128M", "--documents lines --per-document"),
    ("others/prose.parquet", "256M", "--format parquet"),
]
SCALING = [
    *[(f"main/{name}.txt", "") for name in ("prose", "code", "ids")],
    ("main/prose.txt", "--ngram 2"),
    ("main/docs.jsonl", "--tfidf"),
    ("main/docs.jsonl.gz", ""),
    ("main/tree", "--errors replace --input-format text"),
]
# Inputs that defeat simple designs, each as a function from a number of units to its lines.
SHAPES = {
    "long common prefix": lambda n: (f"{'p' * 200}{i * 7919 % n}\n" for i in range(n // 10)),
    "one word repeated": lambda n: ["word " * 10] * n,
    "sorted": lambda n: (f"{i:012}\n" for i in range(n)),
}


def count(options):
    return f'{WORDTALLY} count "$IN" -q -o "$OUT" --stats "$OUT.json" {options}'


def timed(options, source, out):
    seconds = measure.seconds(count(options), source, out)
    return {"wall": seconds, **json.loads(Path(f"{out}.json").read_text())}


def best(options, source, out):
    return min((timed(options, source, out) for _ in range(3)), key=lambda stats: stats["wall"])


def many_workers(folder, target):
    """Print how much more CPU time 32 workers take than one."""
    for name in ("prose", "code"):
        spent = {1: [], 32: []}
        for jobs in [*spent] * 3:
            before = sum(os.times()[2:4])
            line = f'{WORDTALLY} count "$IN" -q --sort word -o "$OUT" -j {jobs}'
            measure.seconds(line, folder / f"main/{name}.txt", target)
            spent[jobs].append(sum(os.times()[2:4]) - before)
        print(f"{name}.txt with -j 32: {min(spent[32]) / min(spent[1]):.2f} times the CPU time")


def main(folder, scratch):
    corpora.build(folder)
    out = scratch / "out"
    for name, budget, options in BUDGETS:
        seconds, peak = measure.watched(count(f"--memory {budget} {options}"), folder / name, out)
        spills = json.loads(Path(f"{out}.json").read_text())["spills"]
        print(
            f"{name} --memory {budget} {options}:"
            f" {peak / 2**20:.0f} MiB, {seconds:.1f} s, {spills} spills"
        )
    corpora.write(scratch / "line", ["one long line of the same few words " * 1000] * 60_000)
    seconds, peak = measure.watched(count("--memory 256M"), scratch / "line", out)
    print(f"one 2 GB line --memory 256M: {peak / 2**20:.0f} MiB, {seconds:.1f} s")

    pairs = {
        "input": (folder / "others/once.txt", folder / "main/prose.txt"),
        "input and vocabulary": (folder / "others/ids-tenth.txt", folder / "main/ids.txt"),
    }
    for name, lines in SHAPES.items():
        pairs[name] = scratch / f"{name} 1", scratch / f"{name} 10"
        for path, units in zip(pairs[name], (2_000_000, 20_000_000), strict=True):
            corpora.write(path, lines(units))
    for name, (small, large) in pairs.items():
        short, long = (best("", source, out)["wall"] for source in (small, large))
        print(f"ten times, {name}: {short:.2f} s to {long:.2f} s, {long / short:.1f}x")

    many_workers(folder, out)
    for name, options in SCALING:
        one, two = (best(f"--sort word -j {jobs} {options}", folder / name, out) for jobs in (1, 2))
        serial, alone = two["driver_cpu_seconds"], one["wall"]
        print(
            f"{name} {options}: one worker {alone:.2f} s, two {two['wall']:.2f} s;"
            f" the driver's main thread takes {serial:.3f} s, {serial / alone:.1%} of the first"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(
            Path(sys.argv[1] if sys.argv[1:] else f"{tempfile.gettempdir()}/wordtally-corpora"),
            Path(temporary),
        )
