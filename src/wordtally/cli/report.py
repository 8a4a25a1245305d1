"""Running a job for a command: where its rows go, and what is said about it."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout

from wordtally.display import counted, printable, size_text
from wordtally.engine.counts import Counts
from wordtally.engine.mapstage import Corpus
from wordtally.errors import UsageError
from wordtally.jobs.job import Job, Report, open_job
from wordtally.options import Options
from wordtally.outputs.writer import BINARY_FORMATS, Result, output_format
from wordtally.system.console import is_terminal
from wordtally.system.paths import STANDARD_OUTPUT


def say(message: str) -> None:
    """Tell the user something, on standard error."""
    if sys.stderr:
        print(printable(message), file=sys.stderr)


def summary(report: Report) -> str:
    """Return the line that ends a job: what it read, and what it did not take as it was."""
    stats = report.stats
    source = f" from {counted(stats['files'], 'file')}" if stats["files"] else ""
    size = f" ({size_text(stats['bytes'])})" if stats["bytes"] else ""
    parts = [
        f"{counted(stats['tokens'], 'token')}, {stats['distinct']:,} distinct{source}{size}"
        f" in {stats['seconds']:.2f} s"
    ]
    if skipped := stats.get("skipped"):
        parts.append(f"skipped {counted(skipped, 'name')}")
    if replaced := stats.get("replaced"):
        parts.append(f"invalid bytes were replaced in {counted(replaced, 'file')}")
    return "; ".join(parts)


def _for_an_excerpt(options: Options) -> Options:
    """Spare the job the sorting of rows that a terminal will not show."""
    from wordtally.cli.view import VIEW_ROWS

    if options.sort == "word" or options.per_document or options.totals or options.plot:
        return options
    return options.replace(top=VIEW_ROWS + 1)  # one more tells whether any follow


def run_command(
    options: Options,
    corpus: Corpus | None,
    produce: Callable[[Job], Counts | Result],
    abridge: bool = True,
) -> None:
    """Run a job. A terminal gets its first rows as a table; anything else gets all of them."""
    to_terminal = (options.output or "-") in STANDARD_OUTPUT and is_terminal(1)
    as_view = to_terminal and options.output is None and options.format is None
    if to_terminal and output_format(options)[0] in BINARY_FORMATS:
        raise UsageError(f"{options.format} is not text; name a file with -o")
    abridge = abridge and as_view and options.top is None
    if not as_view:
        options = options.replace(output=options.output or "-")
    elif abridge:
        options = _for_an_excerpt(options)
    with open_job(options, corpus) as job:
        with redirect_stdout(sys.stderr):  # a user's function may print
            produced, more = produce(job), False
        if to_terminal:
            from wordtally.cli import view

            if abridge:
                more = view.show_excerpt(job, job.rows(produced), is_whole=options.top is None)
            else:
                (view.show_rows if as_view else view.show_text)(job, job.rows(produced))
        else:
            job.write(produced)
        report = job.finish()
    for message in report.left_out + report.remarks:
        say(f"wordtally: {message}")
    if not options.quiet:
        say(summary(report))
        if more:
            say("For the rest, use -o FILE, --top N or a pipe.")
