"""wordtally merge: the sum of tallies."""

from typing import Any

from wordtally.cli.arguments import Parser
from wordtally.cli.report import run_command
from wordtally.engine.compatibility import combined
from wordtally.jobs.tallies import open_tallies
from wordtally.options import make_options
from wordtally.options.commands import MERGE_OPTIONS

EXAMPLES = """examples:
  wordtally merge monday.tally tuesday.tally -o total.tally
  wordtally merge shards/ --top 1000 -o words.csv"""


def configure(parser: Parser) -> None:
    parser.usage = "wordtally merge TALLY ... [-o FILE] [options]"
    parser.epilog = EXAMPLES
    parser.add_argument("tallies", nargs="+", metavar="TALLY", help="a file, folder, glob or URL")
    parser.add_options(MERGE_OPTIONS)


def execute(arguments: dict[str, Any]) -> None:
    paths = arguments.pop("tallies")
    options = make_options(arguments, MERGE_OPTIONS)
    tallies = list(open_tallies(paths, options, may_replace=True))
    counts = combined(tallies, assume_same=options.assume_same)
    run_command(options, None, lambda _: counts)
