"""The old names of `inputs.finding`, until their importers have moved."""

from collections.abc import Sequence

from wordtally.inputs import finding
from wordtally.inputs.finding.guard import identity
from wordtally.inputs.sources import Source
from wordtally.options import Options

__all__ = ["find_sources", "identity"]


def find_sources(paths: Sequence[str], options: Options) -> tuple[list[Source], list[str]]:
    return finding.find_sources(paths, options)[:2]
