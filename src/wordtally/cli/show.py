"""wordtally show"""

from typing import Any

from wordtally._native.core.columns import Numbers, Text
from wordtally.cli.arguments import Parser
from wordtally.cli.report import run_command
from wordtally.engine.counts import Counts
from wordtally.engine.words import count_measure
from wordtally.errors import UsageError
from wordtally.jobs.job import Job
from wordtally.jobs.tallies import open_tallies
from wordtally.options import OUTPUT_OPTIONS, RESOURCE_OPTIONS, make_options
from wordtally.options.words import as_counted
from wordtally.outputs.writer import Result, output_format
from wordtally.storage.lookup import Lookup


def configure(parser: Parser) -> None:
    parser.usage = "wordtally show X.tally [WORD ...] [-o FILE] [options]"
    parser.add_argument("tally", metavar="X.tally")
    parser.add_argument("words", nargs="*", metavar="WORD", help="look up only these")
    parser.add_options(OUTPUT_OPTIONS + RESOURCE_OPTIONS)


def _looked_up(counts: Counts, words: list[str], sort: str | None, job: Job) -> Result:
    """The words in the order asked, as the tally would have counted them; 0 if it did not."""
    lookup, options = Lookup(counts.runs[0], counts.width), job.options
    rows: list[tuple[Any, ...]] = []
    for typed in words:
        word = (
            typed
            if lookup.find(typed.encode(errors="replace"))
            else as_counted(typed, counts.facts.settings)
        )
        if (found := lookup.find(word.encode(errors="replace"))) is None and counts.facts.cut:
            job.left_out.append(f"{word} is not in this tally, which holds only its frequent words")
        rows.append((word.encode(errors="replace"), *(found or [0] * counts.width)))
    if options.top is not None:
        best = sorted(rows, key=lambda row: (-row[1], row[0]))[: options.top]
        rows = [row for row in rows if row in best]
    if sort:
        rows.sort(key=lambda row: (-row[1] * (sort == "count"), row[0]))
    columns = [Numbers.of([row[i + 1] for row in rows]) for i in range(counts.width)]
    measure = count_measure(counts.width, counts.facts.tokens, options)
    batches = [measure.extend(measure.select((Text.of(row[0] for row in rows), *columns)))]
    job.driver.counters.update(tokens=counts.facts.tokens)
    return Result(
        counts.fields(options), lambda layout: layout.format(batches) if layout else iter(batches)
    )


def execute(arguments: dict[str, Any]) -> None:
    path, words = arguments.pop("tally"), arguments.pop("words")
    options = make_options(arguments)
    counts, *others = open_tallies([path], options, may_replace=False)
    if others:
        raise UsageError(f"{path} names several tallies; wordtally merge adds them up")
    if not words:
        run_command(options, None, lambda _: counts)
    elif options.plot or output_format(options)[0] == "tally":
        raise UsageError("--plot and a .tally output need the whole tally, not single words")
    else:
        quiet = options.replace(quiet=True)
        run_command(quiet, None, lambda job: _looked_up(counts, words, arguments["sort"], job))
