"""Results as text, and as a chart. A row's results are {tool: {seconds, memory, agrees}}."""

from bench.rows.base import COMMAND, LIBRARY

NAMES = {
    "clickhouse": "ClickHouse",
    "duckdb": "DuckDB",
    "polars": "Polars",
    "coreutils": "tr | sort | uniq -c",
    "counter": "Python's Counter",
    "naive": "A loop in Python",
}


def ratios(row, results):
    """The fastest peer's time over each of ours."""
    times = [results[name]["seconds"] for name in row.peers if name in results]
    return {name: min(times) / results[name]["seconds"] for name in row.ours if times}


def verdict(row, results):
    found = ratios(row, results)
    text = ", ".join(f"{name} {ratio:.2f}x" for name, ratio in found.items())
    if found and row.goal:
        text += f"; goal {row.goal:.2f}x: {'met' if reached(row, results) >= 1 else 'SHORT'}"
    return text


def reached(row, results):
    """The share of its goal that a row reaches. One with no goal is held to twice the peer."""
    return next(iter(ratios(row, results).values()), 0) / (row.goal or 2)


def print_row(row, results):
    print(f"{row.name} ({row.source.name})  {verdict(row, results)}")
    for name, result in results.items():
        memory = f"{result['memory'] / 2**20:8,.0f} MiB" if result["memory"] else ""
        agrees = {None: "", True: "  agrees", False: "  DIFFERS"}[result["agrees"]]
        print(f"  {name:20}{result['seconds']:9.3f} s{memory}{agrees}", flush=True)


def print_gaps(rows, table):
    print("\nFrom the widest gap to the widest lead:")
    for row in sorted(rows, key=lambda row: reached(row, table[row.name])):
        print(f"  {row.name:34}{verdict(row, table[row.name])}")


def plot(results, title, path):
    """Draw how long each tool took for one row."""
    from matplotlib.figure import Figure

    tools = sorted(results.keys() - {LIBRARY}, key=lambda tool: -results[tool]["seconds"])
    seconds = [results[tool]["seconds"] for tool in tools]
    figure = Figure((8, 0.42 * len(tools) + 0.9), layout="constrained")
    axes = figure.subplots()
    colours = ["#d1495b" if tool == COMMAND else "#8d99ae" for tool in tools]
    bars = axes.barh([NAMES.get(tool, tool) for tool in tools], seconds, color=colours)
    axes.bar_label(bars, [f"{value:.2f} s" for value in seconds], padding=4)
    axes.set(xticks=[], xlim=(0, 1.12 * max(seconds)))
    axes.tick_params(left=False)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.suptitle(title, x=0.01, ha="left", fontsize=11)
    figure.savefig(path, dpi=110)
    print(f"The chart is in {path}")
