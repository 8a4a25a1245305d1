"""wordtally show: a tally's rows, or those of chosen words."""

from functools import partial
from typing import Any

from wordtally.cli.arguments import Parser
from wordtally.cli.report import run_command
from wordtally.engine.counts import Counts
from wordtally.errors import UsageError
from wordtally.jobs.job import Job
from wordtally.jobs.tallies import open_tallies
from wordtally.options import flag, make_options
from wordtally.options.commands import SHOW_OPTIONS
from wordtally.options.declaration import refuse_any
from wordtally.outputs.writer import Result, output_format
from wordtally.storage.remote import public

EXAMPLES = """examples:
  wordtally show books.tally harbour tide
  wordtally show books.tally --prefix harb --top 10
  wordtally show by-year.tally war peace --per-million --plot years.png
  wordtally show books.tally --min-count 5 -o words.csv"""


def configure(parser: Parser) -> None:
    parser.usage = "wordtally show X.tally [WORD ...] [-o FILE] [options]"
    parser.epilog = EXAMPLES
    parser.add_argument("tally", metavar="X.tally", help="a file or a URL")
    parser.add_argument("words", nargs="*", metavar="WORD", help="look up these words or phrases")
    parser.add_options(SHOW_OPTIONS)


def _looked_up(counts: Counts, words: list[str], as_asked: bool, job: Job) -> Result:
    from wordtally.analysis.asking import Asker
    from wordtally.analysis.filtering import held_keys, looked_up

    held = partial(held_keys, job.driver, counts)
    keys = Asker(counts.facts.settings).keys(words, held)
    if cut := counts.facts.cut or ["only"] * bool(counts.facts.settings["only"]):
        job.left_out += [
            f"{key.decode()} is not in this tally, but may be in its corpus: {flag(cut[0])} cut it"
            for key in sorted({*keys} - held({*keys}))
        ]
    return looked_up(job.driver, counts, keys, as_asked)


def _filtered(counts: Counts, job: Job) -> Counts:
    from wordtally.analysis.asking import Asker
    from wordtally.analysis.filtering import only_listed, with_prefix

    options, asker = job.options, Asker(counts.facts.settings)
    if options.prefix is not None:
        counts = with_prefix(job.driver, counts, asker.prefixes(options.prefix))
    if options.only is not None:
        counts = only_listed(job.driver, counts, asker.listed(options.only, job.left_out))
    return counts


def execute(arguments: dict[str, Any]) -> None:
    path, words = arguments.pop("tally"), arguments.pop("words")
    options = make_options(arguments, SHOW_OPTIONS)
    has_filter = options.prefix is not None or options.only is not None
    refuse_any(
        (words and has_filter, "give either words, or --prefix and --only"),
        (words and options.totals, "--totals needs the whole tally, not single words"),
        (
            words and output_format(options)[0] == "tally",
            "a .tally cannot be made of single words; list them in a file for --only",
        ),
    )
    counts, *others = open_tallies([path], options, may_replace=False)
    if others:
        raise UsageError(f"{public(path)} names several tallies; wordtally merge adds them up")
    if words:
        produce = partial(_looked_up, counts, words, arguments["sort"] is None)
        run_command(options.replace(quiet=True), None, produce, abridge=False)
    else:
        run_command(options, None, partial(_filtered, counts) if has_filter else lambda _: counts)
