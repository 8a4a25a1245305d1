"""Time wordtally beside its peers: whole processes, output to a file, runs alternating."""

import argparse
import json
import re
import tempfile
from importlib.util import find_spec
from pathlib import Path
from subprocess import CalledProcessError

from bench import corpora, measure
from bench.rows import MODULES, all_rows, peers, word_count

SLOW = 15  # a peer that takes more seconds than this is run once


def compare(row, folder, repeats, memory):
    """{tool: {seconds, memory, agrees}}, with wordtally first."""
    commands = {"wordtally": row.ours, **row.peers, **peers(*row.others)}
    missing = [name for name in commands if not find_spec(MODULES.get(name.split("-")[0], "os"))]
    results, agreement = {}, measure.Agreement(folder / "wordtally")
    for name in [name for name in commands if name not in missing]:
        target = folder / ("wordtally" if name == "wordtally" else "peer")
        try:
            if memory:
                seconds, peak = measure.watched(commands[name], row.source, target, 0.02)
            else:
                seconds, peak = measure.seconds(commands[name], row.source, target), None
        except CalledProcessError:
            if name == "wordtally":
                raise
            print(f"  {name} failed on {row.name}")
            continue
        agrees = agreement.holds(target) if row.comparable and name != "wordtally" else None
        results[name] = {"seconds": seconds, "memory": peak, "agrees": agrees}
    fastest = min((results[name]["seconds"] for name in row.peers if name in results), default=0)
    for _ in range(repeats - 1 + memory):
        for name, result in results.items():
            contends = name in row.peers and result["seconds"] < min(SLOW, 1.3 * fastest)
            if name == "wordtally" or contends or result["seconds"] < 1:
                seconds = measure.seconds(commands[name], row.source, folder / "peer")
                result["seconds"] = min(result["seconds"], seconds)
    return results


def report(row, results):
    ours = results["wordtally"]["seconds"]
    best = min((results[name]["seconds"] for name in row.peers if name in results), default=None)
    verdict = f"{best / ours:.2f}x" if best else ""
    if best and row.goal:
        verdict += f", goal {row.goal:.2f}x: {'met' if best / ours >= row.goal else 'SHORT'}"
    print(f"{row.name} ({row.source.name})  {verdict}")
    for name, result in results.items():
        memory = f"{result['memory'] / 2**20:8,.0f} MiB" if result["memory"] else ""
        agrees = {None: "", True: "  agrees", False: "  DIFFERS"}[result["agrees"]]
        print(f"  {name:20}{result['seconds']:9.3f} s{memory}{agrees}", flush=True)


def plot(table, path):
    from matplotlib.figure import Figure

    figure = Figure((2.5 * len(table) + 1.2, 5), layout="constrained")
    grid = figure.subplots(2, len(table), sharey=True, squeeze=False)
    tools = list(dict.fromkeys(tool for results in table.values() for tool in results))
    for column, (name, results) in enumerate(table.items()):
        for line, (key, scale, unit) in enumerate(
            [("seconds", 1, "seconds"), ("memory", 2**20, "peak MiB")]
        ):
            axes, values = (
                grid[line][column],
                [results.get(t, {}).get(key, 0) / scale for t in tools],
            )
            bars = axes.barh(tools, values, color=["#d1495b"] + ["#8d99ae"] * (len(tools) - 1))
            axes.bar_label(
                bars,
                [f"{v:,.0f}" if v >= 20 else f"{v:.2g}" if v else "not run" for v in values],
                padding=3,
            )
            axes.set(xticks=[], xlim=(0, 1.25 * max(values)))
            axes.set_title(f"{name}: {unit}", loc="left", fontsize=10)
            axes.spines[["top", "right", "bottom"]].set_visible(False)
    grid[0][0].invert_yaxis()
    figure.savefig(path, dpi=100)
    print(f"The chart is in {path}")


def main():
    parser = argparse.ArgumentParser("python -m bench", description=__doc__)
    parser.add_argument(
        "--quick", nargs="?", const="", metavar="FILE", help="one file, or generated text"
    )
    parser.add_argument(
        "--corpora", type=Path, default=Path(tempfile.gettempdir(), "wordtally-corpora")
    )
    parser.add_argument("--only", default="", metavar="REGEX", help="the rows to run, by name")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--without", nargs="+", default=[], metavar="PEER", help="leave these out")
    parser.add_argument("--hadoop", metavar="COMMAND", help="runs JOB INPUT OUTPUT on real Hadoop")
    parser.add_argument(
        "--results", type=Path, default=Path("build/bench"), help="for the JSON and the chart"
    )
    arguments = parser.parse_args()
    arguments.results.mkdir(parents=True, exist_ok=True)
    saved = arguments.results / "results.json"  # a run of some rows keeps the others
    table = json.loads(saved.read_text()) if saved.exists() else {}
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.quick is None:
            corpora.build(arguments.corpora)
            rows = all_rows(arguments.corpora, arguments.hadoop)
        else:
            source = Path(arguments.quick or f"{scratch}/generated.txt")
            if not arguments.quick:
                corpora.zipf_text(source, 50)
            rows = [word_count(source.name, source, None)]
        for row in (row for row in rows if re.search(arguments.only, row.name)):
            row = row._replace(others=tuple(p for p in row.others if p not in arguments.without))
            memory = bool(row.others) or "--memory" in row.name
            table[row.name] = compare(row, Path(scratch), arguments.repeats, memory)
            report(row, table[row.name])
            saved.write_text(json.dumps(table, indent=1))
    charted = {name: results for name, results in table.items() if len(results) > 3}
    if charted and find_spec("matplotlib"):
        plot(charted, arguments.results / "chart.png")


if __name__ == "__main__":
    main()
