"""Time wordtally beside its peers: whole processes, output to a file, runs alternating."""

import argparse
import json
import os
import re
import tempfile
from importlib.util import find_spec
from pathlib import Path
from subprocess import CalledProcessError

from bench import corpora, measure, report
from bench.rows import all_rows
from bench.rows.base import MODULES, peers, word_count

SLOW = 15  # a peer that takes more seconds than this is run once


def compare(row, folder, repeats, memory):
    """{tool: {seconds, memory, agrees}}. Every output is compared with the first of ours."""
    commands = {**row.ours, **row.peers, **peers(*row.others)}
    missing = [name for name in commands if not find_spec(MODULES.get(name.split("-")[0], "os"))]
    results, agreement = {}, measure.Agreement(folder / "first")
    for name in [name for name in commands if name not in missing]:
        target = folder / ("later" if results else "first")
        try:
            if memory:
                seconds, peak = measure.watched(commands[name], row.source, target, 0.02)
            else:
                seconds, peak = measure.seconds(commands[name], row.source, target), None
        except CalledProcessError:
            if name in row.ours:
                raise
            print(f"  {name} failed on {row.name}")
            continue
        comparable = results and (row.comparable or name in row.ours)
        agrees = agreement.holds(target) if comparable else None
        results[name] = {"seconds": seconds, "memory": peak, "agrees": agrees}
    fastest = min((results[name]["seconds"] for name in row.peers if name in results), default=0)
    for _ in range(repeats - 1 + memory):
        for name, result in results.items():
            contends = name in row.peers and result["seconds"] < min(SLOW, 1.3 * fastest)
            if name in row.ours or contends or result["seconds"] < 1:
                seconds = measure.seconds(commands[name], row.source, folder / "later")
                result["seconds"] = min(result["seconds"], seconds)
    return results


def parse_arguments():
    parser = argparse.ArgumentParser("python -m bench", description=__doc__)
    parser.add_argument(
        "--quick", nargs="?", const="", metavar="FILE", help="one file, or generated text"
    )
    parser.add_argument(
        "--corpora", type=Path, default=Path(tempfile.gettempdir(), "wordtally-corpora")
    )
    parser.add_argument("--only", default="", metavar="REGEX", help="the rows to run, by name")
    parser.add_argument("--small", action="store_true", help="on the first 4 MB of each corpus")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--without", nargs="+", default=[], metavar="PEER", help="leave these out")
    parser.add_argument("--hadoop", metavar="COMMAND", help="runs JOB INPUT OUTPUT on real Hadoop")
    parser.add_argument(
        "--results", type=Path, default=Path("build/bench"), help="for the JSON and the chart"
    )
    return parser.parse_args()


def chosen_rows(arguments, scratch):
    if arguments.quick is not None:
        source = Path(arguments.quick or scratch / "generated.txt")
        if not arguments.quick:
            corpora.zipf_text(source, 50)
        rows = [word_count(source.name, source, None)]
    else:
        corpora.build(arguments.corpora)
        rows = all_rows(arguments.corpora / ("small" * arguments.small), arguments.hadoop)
    for row in rows:
        if arguments.small:
            row = row._replace(name=f"{row.name}, small", goal=None, others=())
        if re.search(arguments.only, row.name):
            yield row._replace(others=tuple(p for p in row.others if p not in arguments.without))


def main():
    arguments = parse_arguments()
    arguments.results.mkdir(parents=True, exist_ok=True)
    saved = arguments.results / "results.json"  # a run of some rows keeps the others
    table = json.loads(saved.read_text()) if saved.exists() else {}
    with tempfile.TemporaryDirectory() as scratch:
        rows = list(chosen_rows(arguments, Path(scratch)))
        for row in rows:
            memory = bool(row.others) or "--memory" in row.name
            table[row.name] = compare(row, Path(scratch), arguments.repeats, memory)
            report.print_row(row, table[row.name])
            saved.write_text(json.dumps(table, indent=1))
    if len(rows) > 1:
        report.print_gaps(rows, table)
    for row in [row for row in rows if row.others and find_spec("matplotlib")]:
        text = "English that does not repeat" if row.name == "once" else row.source.name
        title = (
            f"Time to count the words in {row.source.stat().st_size / 1e6:,.0f} MB of {text},"
            f" on {os.cpu_count()} cores (shorter is better)"
        )
        report.plot(table[row.name], title, arguments.results / "chart.png")


if __name__ == "__main__":
    main()
