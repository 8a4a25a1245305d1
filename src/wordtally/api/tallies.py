"""The library's functions on saved counts."""

import os
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import TYPE_CHECKING, Any, Unpack

from wordtally.api.running import Inputs, collect, paths_of, tally_or_table
from wordtally.engine.compatibility import combined
from wordtally.engine.counts import Counts
from wordtally.errors import UsageError
from wordtally.jobs.tallies import open_tallies
from wordtally.options import Options, make_options
from wordtally.options.commands import COMPARE_OPTIONS, MERGE_OPTIONS
from wordtally.options.signatures import takes
from wordtally.storage.held import Held
from wordtally.storage.remote import public
from wordtally.table import PathLike, Table
from wordtally.tally import Tally, WordTable

if TYPE_CHECKING:
    from wordtally.api import keywords

Summand = Mapping[str, int] | Table | PathLike
Side = Summand | Inputs


def load(path: PathLike) -> Any:
    """Open a .tally file. Gives a Tally or, with groups or document frequencies, a Table."""
    name = os.fsdecode(path)
    return tally_or_table(WordTable(Held.of_file(name), public(name), {}, {}))


def _tallies(tables: Iterable[object], options: Options) -> list[Counts]:
    found: list[Counts] = []
    for are_paths, items in groupby(tables, lambda item: isinstance(item, str | os.PathLike)):
        group: list[Any] = list(items)
        if are_paths:
            found += open_tallies(paths_of(group), options, may_replace=True)
        elif all(isinstance(table, WordTable) for table in group):
            found += (table._counts for table in group)
        else:
            raise UsageError("give tallies, or the paths of .tally files")
    return found


@takes(MERGE_OPTIONS)
def merge(
    tallies: Iterable[Summand] | PathLike, **options: "Unpack[keywords.MergeKeywords]"
) -> Any:
    """Return the exact sum of tallies, of other mappings, or of .tally files."""
    checked = make_options(options, MERGE_OPTIONS)
    given = [tallies] if isinstance(tallies, str | os.PathLike | Mapping | Table) else tallies
    tables = [*map(_table_of, given)]  # the list keeps them alive, and so their files
    if not tables:
        raise UsageError("give at least one tally")
    counts = combined(_tallies(tables, checked), assume_same=checked.assume_same)
    return collect(checked, None, lambda job: job.rows(counts) if checked.totals else counts)


def _table_of(item: object) -> object:
    """Return the table behind a tally or a mapping, and anything else as it is."""
    if isinstance(item, Mapping):
        return (item if isinstance(item, Tally) else Tally(item)).table
    return item


@takes(COMPARE_OPTIONS)
def compare(a: Side, b: Side | None = None, **options: "Unpack[keywords.CompareKeywords]") -> Table:
    """Find the words that set two corpora apart, or each group of one from the rest.

    A side is a tally or another mapping; or the path of a .tally file, of a .tsv list of words and
    counts, or of a corpus, which is counted with the token options.
    """
    from wordtally.api.sides import Comparison

    checked = make_options(options, COMPARE_OPTIONS)
    items: list[Any] = [_table_of(side) for side in (a, b) if side is not None]
    if any(isinstance(item, Table) and not isinstance(item, WordTable) for item in items):
        raise UsageError("compare takes counts of words, and not rows of another kind")
    sides = [item._counts if isinstance(item, WordTable) else paths_of(item) for item in items]
    if [] in sides:
        raise UsageError("give at least one input for each side")
    comparison = Comparison(sides, checked, options)
    table: Table = collect(comparison.options, None, comparison.rows)
    return table
