"""The library's functions on saved counts."""

import os
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from wordtally.api.running import collect, paths_of, tally_or_table
from wordtally.engine.compatibility import combined
from wordtally.engine.counts import Counts
from wordtally.errors import UsageError
from wordtally.jobs.tallies import open_tallies
from wordtally.options import (
    OUTPUT_OPTIONS,
    RESOURCE_OPTIONS,
    Options,
    make_options,
)
from wordtally.storage.held import Held
from wordtally.storage.remote import public
from wordtally.table import PathLike, Table
from wordtally.tally import Tally, WordTable


def load(path: PathLike) -> Any:
    """Open a .tally file. Gives a Tally or, if it holds document frequencies, a Table."""
    name = os.fsdecode(path)
    return tally_or_table(WordTable(Held.of_file(name), public(name), {}, {}))


def _tallies(given: Iterable[Tally | Table | PathLike], options: Options) -> list[Counts]:
    found: list[Counts] = []
    tables = (item.table if isinstance(item, Tally) else item for item in given)
    for are_paths, items in groupby(tables, lambda item: isinstance(item, str | os.PathLike)):
        group: list[Any] = list(items)
        if are_paths:
            found += open_tallies(paths_of(group), options, may_replace=True)
        elif all(isinstance(table, WordTable) for table in group):
            found += (table._counts for table in group)
        else:
            raise UsageError("give tallies, or the paths of .tally files")
    return found


def merge(tallies: Iterable[Tally | Table | PathLike] | PathLike, **options: Any) -> Any:
    """The exact sum of tallies, or of .tally files."""
    checked = make_options(options, OUTPUT_OPTIONS + RESOURCE_OPTIONS)
    # The list keeps alive the tallies of a generator, and so their files.
    items = [tallies] if isinstance(tallies, str | os.PathLike | Tally) else list(tallies)
    if not items:
        raise UsageError("give at least one tally")
    counts = combined(_tallies(items, checked))
    return collect(checked, None, lambda _: counts)


def compare(a: Tally | Table | PathLike, b: Tally | Table | PathLike, **options: Any) -> Table:
    """The words that set two corpora apart, by log-likelihood and log ratio."""
    from wordtally.analysis.keyness import COMPARE_OPTIONS, comparison

    checked = make_options(options, COMPARE_OPTIONS)
    tallies = _tallies([a, b], checked)
    table: Table = collect(checked, None, lambda job: comparison(tallies, job.driver))
    return table
