"""Which picture --plot draws of a result."""

from collections.abc import Callable
from functools import partial

from wordtally.analysis.plot import render
from wordtally.analysis.spectrum import spectrum
from wordtally.engine.counts import Counts
from wordtally.engine.driver import Driver
from wordtally.outputs.writer import Result

# From "png" or "svg" to the picture, and anything that the user should know about it.
Render = Callable[[str], tuple[bytes, list[str]]]


def watched(driver: Driver, counts: Counts | Result) -> tuple[Counts | Result, Render]:
    """The result to go on with, and what draws it once its rows have been read."""
    assert isinstance(counts, Counts)
    return counts, partial(render, spectrum(driver, counts))
