"""The few rows of a tally that `repr` and a notebook show. They are found with no workers."""

from itertools import islice

from wordtally._native.core.columns import Numbers, Text
from wordtally._native.reduce.prefixes import join_keys, split_keys, tagged_rows
from wordtally.analysis.leaders import GroupLeaders, Leaders, Row
from wordtally.batches import take
from wordtally.engine.counts import Counts
from wordtally.storage.lookup import Lookup
from wordtally.storage.runs import read_run, run_in_memory

PREVIEW_ROWS, PREVIEW_GROUPS = 20, 5
MOST_SCANNED_ROWS, MOST_SCANNED_BYTES = 10_000_000, 256 << 20  # more would make the user wait
FIRST_BLOCKS = 500


def can_scan(counts: Counts) -> bool:
    """Whether a tally is small enough for its most frequent words to be found at once."""
    return counts.runs[0].rows <= MOST_SCANNED_ROWS and counts.runs[0].size <= MOST_SCANNED_BYTES


def _first_groups(counts: Counts, by_count: bool) -> list[Row]:
    run = counts.runs[0]
    leaders = GroupLeaders(PREVIEW_GROUPS, PREVIEW_ROWS, 2 if by_count else None)
    for batch in islice(read_run(run), None if by_count else FIRST_BLOCKS):
        batch = take(batch, tagged_rows(batch[0])[1])
        leaders.add((split_keys(batch[0])[0], *batch))
        if leaders.has_more:
            break
    rows = [(key.encode(), *values) for _, key, *values in leaders.sharing(PREVIEW_ROWS)]
    lookup = Lookup(run, counts.width)
    heads = (join_keys(Text.of([name]))[0] for name in leaders.groups)
    return rows + [(head, *values) for head in heads if (values := lookup.find(head))]


def _first_words(counts: Counts, by_count: bool) -> list[Row]:
    leaders = Leaders(PREVIEW_ROWS, 1 if by_count else None)
    for batch in islice(read_run(counts.runs[0]), None if by_count else PREVIEW_ROWS):
        leaders.add(batch)
    return [(word.encode(), *values) for word, *values in leaders.rows]


def preview_of(counts: Counts, by_count: bool) -> Counts:
    """Return the first rows of a tally, or of each of its first groups, as a small tally."""
    rows = sorted((_first_groups if counts.is_grouped else _first_words)(counts, by_count))
    columns = [Numbers.of([row[1 + i] for row in rows]) for i in range(counts.width)]
    return counts._replace(runs=[run_in_memory([(Text.of(row[0] for row in rows), *columns)])])


def distinct_rows(counts: Counts) -> int:
    """Return how many rows a tally has, apart from the head rows of its groups."""
    run = counts.runs[0]
    if not counts.is_grouped:
        return run.rows
    return sum(len(tagged_rows(batch[0])[1]) for batch in read_run(run))
