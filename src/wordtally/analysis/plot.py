"""Turning a chart into PNG or SVG, with fonts for its labels, which always stay text."""

import io
import warnings
from collections.abc import Callable
from typing import Any

from wordtally.errors import import_extra

Chart = Callable[[Any], None]  # draws on an empty matplotlib Figure
SETTINGS = {
    "svg.fonttype": "none",
    "svg.hashsalt": "wordtally",
    "text.usetex": False,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "legend.frameon": False,
}


def _fonts(characters: set[str]) -> tuple[list[str], set[str]]:
    """Return installed families that together draw the characters, and those that none can."""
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


def render(chart: Chart, format: str) -> tuple[bytes, list[str]]:
    """Return the picture, and anything that the user should know about it."""
    matplotlib = import_extra("matplotlib", "plot")
    with matplotlib.rc_context(SETTINGS), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        figure = import_extra("matplotlib.figure", "plot").Figure((11, 5.5), layout="constrained")
        chart(figure)
        texts = figure.findobj(import_extra("matplotlib.text", "plot").Text)
        families, missing = _fonts({"0", *"".join(text.get_text() for text in texts)} - {"\n"})
        for text in texts:
            text.set_fontfamily([*families, "sans-serif"])
        metadata = {"Date": None} if format == "svg" else None
        figure.savefig(picture := io.BytesIO(), format=format, dpi=130, metadata=metadata)
    if not missing:
        return picture.getvalue(), []
    effect = "they need one where the SVG is viewed" if format == "svg" else "they show as boxes"
    return picture.getvalue(), [
        f"no installed font has the characters {''.join(sorted(missing)[:8])}, so {effect};"
        " install a font that covers them, such as Noto, and clear matplotlib's cache"
    ]
