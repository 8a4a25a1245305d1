"""Adding and subtracting tallies as a Counter does: only counts above zero stay."""

from functools import partial

from wordtally._native.reduce.contrast import difference
from wordtally.batches import Batches, where_at_least
from wordtally.engine.compatibility import combined
from wordtally.engine.counts import Counts
from wordtally.engine.driver import Driver
from wordtally.engine.reducetask import Stage
from wordtally.storage.blobs import Store
from wordtally.storage.runs import Run, write_run


def _positive(subtract: bool, batches: Batches, store: Store) -> list[Run]:
    rows = ((words, difference(a, b) if subtract else a.plus(b)) for words, a, b in batches)
    return write_run(store, (where_at_least(batch, batch[1], 1) for batch in rows))


def positive_part(driver: Driver, a: Counts, b: Counts, subtract: bool) -> Counts:
    """Return the words whose count in a + b, or in a - b, is above zero."""
    facts = combined([a, b], "subtract" if subtract else "add").facts
    if sum(abs(run.total) for run in a.runs + b.runs) >= 2**63:
        raise OverflowError
    stage = Stage(partial(_positive, subtract), width=2, side_by_side=True)
    runs = driver.rerun(a.runs + b.runs, stage)
    facts = facts._replace(tokens=sum(run.total for run in runs))
    if subtract:
        # What is left is no corpus, so its running words are only those that are counted.
        documents = max(a.facts.documents - b.facts.documents, 0)
        facts = facts._replace(documents=documents, running=facts.tokens)
    return Counts(runs, facts)
