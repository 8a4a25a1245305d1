"""The top words and the rank-frequency curve."""

import io
import warnings
from itertools import accumulate
from typing import Any

from wordtally.analysis.spectrum import Spectrum
from wordtally.display import printable
from wordtally.errors import import_extra

COLOUR = "#2a6f97"
LONGEST_LABEL = 32


def _fonts(characters: set[str]) -> tuple[list[str], set[str]]:
    """Installed families that together can draw the characters, and the ones that none can."""
    manager = import_extra("matplotlib.font_manager", "plot")
    families, missing = [], set(characters)
    usual = sorted(manager.fontManager.ttflist, key=lambda f: (f.name != "DejaVu Sans", f.fname))
    for font in usual:
        if font.name in families or font.style != "normal" or "Last Resort" in font.name:
            continue
        try:
            face = manager.get_font(font.fname)
        except (OSError, RuntimeError):
            continue
        if drawn := {character for character in missing if face.get_char_index(ord(character))}:
            families.append(font.name)
            missing -= drawn
        if not missing:
            break
    return families, missing


def _draw(figure: Any, labels: list[str], data: Spectrum, families: list[str]) -> None:
    bars, curve = figure.subplots(1, 2)
    places = range(len(labels))
    bars.barh(places, [count for _, count in data.top], color=COLOUR)
    bars.set_yticks(places, labels, fontfamily=families, parse_math=False)
    bars.invert_yaxis()
    bars.margins(y=0.01)
    bars.xaxis.set_major_formatter(import_extra("matplotlib.ticker", "plot").EngFormatter(sep=""))
    bars.set(title="Most frequent", xlabel="count")

    counts = sorted((count for count in data.frequencies if count > 0), reverse=True)
    ranks = [0, *accumulate(data.frequencies[count] for count in counts)]
    if counts:
        edges = [rank for i in range(len(counts)) for rank in (ranks[i] + 1, ranks[i + 1])]
        heights = [count for count in counts for _ in range(2)]
        curve.loglog(edges, heights, color=COLOUR, marker="o" if ranks[-1] < 30 else "")
    curve.set(title=f"Rank and frequency of {ranks[-1]:,} words", xlabel="rank", ylabel="count")
    curve.grid(alpha=0.3)
    for axes in (bars, curve):
        axes.spines[["top", "right"]].set_visible(False)


def render(data: Spectrum, format: str) -> tuple[bytes, list[str]]:
    """The picture, and anything that the user should know about it."""
    matplotlib = import_extra("matplotlib", "plot")
    labels = [printable(word) for word, _ in data.top]
    labels = [s if len(s) <= LONGEST_LABEL else s[: LONGEST_LABEL - 1] + "…" for s in labels]
    families, missing = _fonts({"0", *"".join(labels)})
    settings = {"svg.fonttype": "none", "svg.hashsalt": "wordtally", "text.usetex": False}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        figure = import_extra("matplotlib.figure", "plot").Figure((11, 5.5), layout="constrained")
        _draw(figure, labels, data, [*families, "sans-serif"])
        metadata = {"Date": None} if format == "svg" else None
        figure.savefig(picture := io.BytesIO(), format=format, dpi=130, metadata=metadata)
    if not missing:
        return picture.getvalue(), []
    effect = "they need one where the SVG is viewed" if format == "svg" else "they show as boxes"
    return picture.getvalue(), [
        f"no installed font has the characters {''.join(sorted(missing)[:8])}, so {effect};"
        " install a font that covers them, such as Noto, and clear matplotlib's cache"
    ]
