"""Running a job for a command: where its rows go, and what is said about it."""

import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout

from wordtally.display import counted, printable, size_text
from wordtally.engine.counts import Counts
from wordtally.engine.mapstage import Corpus
from wordtally.errors import UsageError
from wordtally.jobs.job import Job, Report, open_job
from wordtally.options import Options
from wordtally.outputs.target import STANDARD_OUTPUT
from wordtally.outputs.writer import Result, output_format

VIEW_ROWS = 20


def say(message: str) -> None:
    if sys.stderr:
        print(printable(message), file=sys.stderr)


def summary(report: Report) -> str:
    stats = report.stats
    source = f" from {counted(stats['files'], 'file')}" if stats["files"] else ""
    size = f" ({size_text(stats['bytes'])})" if stats["bytes"] else ""
    return (
        f"{counted(stats['tokens'], 'token')}, {stats['distinct']:,} distinct{source}{size}"
        f" in {stats['seconds']:.2f} s"
    )


def run_command(
    options: Options, corpus: Corpus | None, produce: Callable[[Job], Counts | Result]
) -> None:
    """On a terminal, rows are shown for reading. Anywhere else they are written whole."""
    to_terminal = (options.output or "-") in STANDARD_OUTPUT and os.isatty(1)
    as_view = to_terminal and options.output is None and options.format is None
    if to_terminal and output_format(options)[0] in ("parquet", "tally"):
        raise UsageError(f"{options.format} is not text; name a file with -o")
    abridged = as_view and options.top is None
    if not as_view:
        options = options.replace(output=options.output or "-")
    elif abridged and not options.per_document:
        options = options.replace(top=VIEW_ROWS)
    with open_job(options, corpus) as job:
        with redirect_stdout(sys.stderr):  # a user's function may print
            produced, more = produce(job), False
        if as_view:
            from wordtally.cli.view import show_rows

            shown, more = show_rows(job, job.rows(produced), VIEW_ROWS if abridged else None)
            more = abridged and (more or shown == VIEW_ROWS < job.driver.counters["distinct"])
        elif to_terminal:
            from wordtally.cli.view import show_text

            show_text(job, job.rows(produced))
        else:
            job.write(produced)
        report = job.finish()
    for message in report.left_out + report.remarks:
        say(f"wordtally: {message}")
    if not options.quiet:
        say(summary(report))
        if more:
            say(f"These are {VIEW_ROWS} rows. For the rest, use -o FILE, --top N or a pipe.")
