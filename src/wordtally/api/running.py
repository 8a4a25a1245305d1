"""What the library's functions share: taking paths, running a job and keeping its result."""

import os
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from wordtally.engine.counts import Counts
from wordtally.engine.mapstage import Corpus
from wordtally.errors import LeftOutWarning, UsageError
from wordtally.jobs.job import Job, Report, find_corpus, open_job
from wordtally.options import (
    Options,
)
from wordtally.outputs.writer import Result
from wordtally.storage.held import Held
from wordtally.storage.remote import is_url
from wordtally.table import PathLike, Rows, Table, hold_result
from wordtally.tally import Tally, WordTable

Inputs = PathLike | Iterable[PathLike]


def paths_of(inputs: Inputs) -> list[str]:
    if hasattr(inputs, "readline"):
        raise UsageError("give a path, not an open file; count_texts takes the lines of one")
    try:
        many = [inputs] if isinstance(inputs, str | bytes | os.PathLike) else inputs
        paths = [os.fsdecode(path) for path in many]
    except TypeError:
        raise UsageError("give a path or a list of paths; count_texts takes strings") from None
    if any("\0" in path for path in paths):
        raise UsageError("a path cannot hold a NUL")
    return paths


def corpus_of(inputs: Inputs, options: Options) -> Corpus:
    if not (paths := paths_of(inputs)) and not options.files_from:
        raise UsageError("give at least one input")
    return find_corpus(paths, options)


def warned(report: Report) -> dict[str, Any]:
    """Return a job's statistics, after warning of what it left out."""
    for message in report.left_out:
        warnings.warn(message, LeftOutWarning, stacklevel=4)
    return report.stats


def tally_or_table(table: WordTable) -> Any:
    return Tally(table) if len(table.columns) == 2 else table


def collect(
    options: Options, corpus: Corpus | None, produce: Callable[[Job], Counts | Result]
) -> Any:
    """Run a job, keep its result in an object, and write it if there is an `output`."""
    scratch = None if is_url(options.scratch or "") else options.scratch
    with open_job(options, corpus) as job:
        produced = produce(job)
        if isinstance(produced, Result) or options.totals:
            rows = Rows(job.rows(produced), scratch)
            job.write_kept(Result(rows.fields, rows))
            return Table(rows, warned(job.finish()))
        held = Held(scratch)
        stored = job.rows(produced, sort="word", per_million=False, output=None, format="tally")
        hold_result(held, stored, as_tally=True)
        kept = {name: getattr(options, name) for name in ("sort", "per_million", "jobs", "memory")}
        table = WordTable(held, "the tally", {**kept, "scratch": scratch}, {})
        job.write_kept(table._counts)
        table.stats = warned(job.finish())
        return tally_or_table(table)
