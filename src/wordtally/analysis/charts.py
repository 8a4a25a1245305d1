"""The charts that --plot draws. Each takes its data and then an empty matplotlib Figure."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from wordtally._native.core.tuples import NamedTuple
from wordtally.display import counted, shortened, visible
from wordtally.errors import import_extra

BLUE, ORANGE = "#2a6f97", "#d9822b"
COLOURS = (BLUE, ORANGE, *(f"C{index}" for index in range(2, 10)))  # and matplotlib's usual ones
LONGEST_LABEL = 32
BAR_INCHES = 0.2
MOST_TICKS, MOST_MARKED, MOST_BARRED_GROUPS = 25, 60, 12


class Bars(NamedTuple):
    """Labelled values. Negative ones point left, in another colour."""

    title: str
    unit: str
    labels: Sequence[str]
    values: Sequence[float]
    sides: Sequence[str] = ()  # what positive and negative values mean, if their sign is a side


def label_of(text: str, room: int = LONGEST_LABEL) -> str:
    """Return a user's text as a chart shows it."""
    return shortened(visible(text), room)


def _number(value: float, _place: object = None) -> str:
    for size, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:g}{suffix}"
    return f"{value:g}"


def _number_ticks(axis: Any, values: Sequence[float], signed: bool = True, most: int = 8) -> None:
    whole = all(isinstance(value, int) for value in values)
    ticker = import_extra("matplotlib.ticker", "plot")
    axis.set_major_locator(ticker.MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole))
    axis.set_major_formatter(_number if signed else lambda value, _: _number(abs(value)))


def _legend(figure: Any, colours: Sequence[str], labels: Sequence[str], **place: Any) -> None:
    patch = import_extra("matplotlib.patches", "plot").Patch
    legend = figure.legend([patch(color=colour) for colour in colours], "x" * len(labels), **place)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)  # given at once, one that starts with _ could be left out


def _draw_bars(axes: Any, bars: Bars, slots: int = 0, room: int = LONGEST_LABEL) -> None:
    places = range(len(bars.labels))
    axes.barh(places, bars.values, color=[BLUE if value >= 0 else ORANGE for value in bars.values])
    axes.set_yticks(places, [label_of(label, room) for label in bars.labels])
    axes.set(title=bars.title, xlabel=bars.unit, ylim=(max(len(places), slots, 5) - 0.4, -0.6))
    _number_ticks(axes.xaxis, bars.values, signed=not bars.sides, most=4 if slots else 8)
    axes.grid(axis="x", alpha=0.3)


def _fit_height(figure: Any, bars: Bars) -> None:
    figure.set_figheight(max(4, 1.2 + BAR_INCHES * len(bars.labels)))


def _sides_legend(figure: Any, bars: Bars) -> None:
    if bars.sides:
        _legend(figure, [ORANGE, BLUE], bars.sides[::-1], loc="outside lower center", ncols=2)


def bar_chart(bars: Bars, figure: Any) -> None:
    """Draw one list of bars."""
    figure.set_figwidth(8)
    _fit_height(figure, bars)
    _draw_bars(figure.subplots(), bars)
    _sides_legend(figure, bars)


def spectrum_chart(bars: Bars, frequencies: Counter[int], figure: Any) -> None:
    """Draw bars beside the rank-frequency curve. `frequencies` has the words for each count."""
    _fit_height(figure, bars)
    left, curve = figure.subplots(1, 2)
    _draw_bars(left, bars)
    counts = sorted((count for count in frequencies if count > 0), reverse=True)
    ranks = [0, *accumulate(frequencies[count] for count in counts)]
    if counts:
        edges = [rank for i in range(len(counts)) for rank in (ranks[i] + 1, ranks[i + 1])]
        heights = [count for count in counts for _ in range(2)]
        curve.loglog(edges, heights, color=BLUE, marker="o" if ranks[-1] < 30 else "")
        ticker = import_extra("matplotlib.ticker", "plot")
        for axis, most in ((curve.xaxis, ranks[-1]), (curve.yaxis, counts[0])):
            axis.set_major_formatter(_number)
            axis.set_minor_formatter(_number if most < 10 else ticker.NullFormatter())
    title = f"Rank and frequency of {counted(ranks[-1], 'word')}"
    curve.set(title=title, xlabel="rank", ylabel="count")
    curve.grid(alpha=0.3)


def panel_chart(title: str, panels: Sequence[Bars], figure: Any) -> None:
    """Draw a small list of bars for each group."""
    columns = 2 if len(panels) in (2, 4) else min(len(panels), 3)
    rows, slots = -(-len(panels) // columns), max(len(panel.labels) for panel in panels)
    figure.set_size_inches(max(8, 4 * columns), 0.8 + rows * (1.1 + BAR_INCHES * max(slots, 5)))
    figure.suptitle(title, fontweight="bold")
    for index, panel in enumerate(panels):
        _draw_bars(figure.add_subplot(rows, columns, index + 1), panel, slots, room=24)
    _sides_legend(figure, panels[0])


def _natural(name: str) -> list[Any]:
    """Return a key that puts 9 before 10."""
    parts = re.split(r"([0-9]{1,18})", name)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def _places(groups: Sequence[str]) -> list[float]:
    """Place distinct whole numbers, such as years, to scale, and other names evenly."""
    numbers = [float(name) for name in groups if re.fullmatch(r"[0-9]{1,15}", name)]
    if len({*numbers}) < max(2, len(groups) - ("" in groups)):
        return [*map(float, range(len(groups)))]
    return [numbers[0] - max(1, (numbers[-1] - numbers[0]) / 12)] * ("" in groups) + numbers


def across_chart(
    title: str,
    unit: str,
    groups: Sequence[str],
    words: Mapping[str, Mapping[str, float]],
    absent: float,
    figure: Any,
) -> None:
    """Draw each word's value in each group: as lines if the groups look like times, or as bars."""
    axes, groups = figure.subplots(), sorted(groups, key=_natural)
    timed = len(groups) > 2 and all(re.search("[0-9]|^$", name) for name in groups)
    as_lines = timed or len(groups) > MOST_BARRED_GROUPS
    places = _places(groups) if as_lines else [*map(float, range(len(groups)))]
    for index, (values, colour) in enumerate(zip(words.values(), COLOURS, strict=False)):
        heights = [values.get(name, absent) for name in groups]
        if as_lines:
            apart = int(groups[0] == "")  # the records with no value are no part of the series
            marker = "o" if len(groups) <= MOST_MARKED or not timed else ""
            style = {"color": colour, "markersize": 4, "clip_on": False}
            line = "-" if timed else ""
            axes.plot(places[apart:], heights[apart:], marker=marker, linestyle=line, **style)
            axes.plot(places[:apart], heights[:apart], "o", **style)
        else:
            width = 0.8 / len(words)
            shift = (index + 0.5) * width - 0.4
            axes.bar([place + shift for place in places], heights, width, color=colour)
    ticks: dict[float, str] = {}
    for place, name in zip(places, groups, strict=True):
        if not ticks or (place - max(ticks)) * MOST_TICKS > places[-1] - places[0]:
            ticks[place] = label_of(name)
    slanted = len(ticks) * (max(map(len, ticks.values())) + 1) > 100
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    axes.set_xticks([*ticks], [*ticks.values()], **slant)
    everything = [value for values in words.values() for value in values.values()]
    _number_ticks(axes.yaxis, everything)
    axes.set_ylim(bottom=min(0, *everything))
    axes.set(title=title, ylabel=unit)
    axes.grid(axis="y", alpha=0.3)
    _legend(figure, COLOURS[: len(words)], [*map(label_of, words)], loc="outside right upper")
