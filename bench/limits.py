"""Memory against the budget, and how time grows. Usage: python -m bench.limits [CORPORA]"""

import json
import sys
import tempfile
from pathlib import Path

from bench import corpora, measure
from bench.rows import WORDTALLY

BUDGETS = [
    *[
        (f"main/{name}.txt", "256M", f"--sort {sort}")
        for name in ("ids", "code")
        for sort in ("count", "word")
    ],
    ("main/code.txt", "128M", ""),
    ("main/code.txt", "1G", "--tokenizer words --lower"),
    ("main/prose.txt", "512M", "--ngram 5"),
    ("main/docs.jsonl.gz", "256M", "--tfidf"),
    ("main/tree", "256M", "--errors replace --input-format text --doc-freq"),
    ("others/once.txt", "128M", "--documents lines --per-document"),
    ("others/prose.parquet", "256M", "--format parquet"),
]
# Inputs that defeat simple designs, each as a function from a number of units to its lines.
SHAPES = {
    "long common prefix": lambda n: (f"{'p' * 200}{i * 7919 % n}\n" for i in range(n // 10)),
    "one word repeated": lambda n: ["word " * 10] * n,
    "sorted": lambda n: (f"{i:012}\n" for i in range(n)),
}


def count(options):
    return f'{WORDTALLY} count "$IN" -q -o "$OUT" --stats "$OUT.json" {options}'


def best(options, source, out):
    return min(measure.seconds(count(options), source, out) for _ in range(3))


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
        short, long = best("", small, out), best("", large, out)
        print(f"ten times, {name}: {short:.2f} s to {long:.2f} s, {long / short:.1f}x")

    for name in ("prose", "code"):
        source = folder / f"main/{name}.txt"
        one, two = (best(f"--sort word -j {jobs}", source, out) for jobs in (1, 2))
        stats = json.loads(Path(f"{out}.json").read_text())
        serial = stats["driver_cpu_seconds"]
        print(
            f"{name}: one worker {one:.2f} s, two {two:.2f} s;"
            f" the driver's own CPU time, which is serial,"
            f" is {serial:.2f} s: {serial / one:.1%} of one worker's time"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(
            Path(sys.argv[1] if sys.argv[1:] else f"{tempfile.gettempdir()}/wordtally-corpora"),
            Path(temporary),
        )
