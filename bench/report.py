"""Results as text and as a chart. A row's results are {tool: {seconds, memory, agrees}}."""

from bench.rows.base import LIBRARY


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


def plot(table, path):
    from matplotlib.figure import Figure

    figure = Figure((2.5 * len(table) + 1.2, 5), layout="constrained")
    grid = figure.subplots(2, len(table), sharey=True, squeeze=False)
    tools = list(dict.fromkeys(tool for results in table.values() for tool in results))
    tools.remove(LIBRARY)
    for column, (name, results) in enumerate(table.items()):
        for line, (key, scale, unit) in enumerate(
            [("seconds", 1, "seconds"), ("memory", 2**20, "peak MiB")]
        ):
            axes = grid[line][column]
            values = [results.get(tool, {}).get(key, 0) / scale for tool in tools]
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
