"""wordtally merge"""

from typing import Any

from wordtally.cli.arguments import Parser
from wordtally.cli.report import run_command
from wordtally.engine.compatibility import combined
from wordtally.jobs.tallies import open_tallies
from wordtally.options import OUTPUT_OPTIONS, RESOURCE_OPTIONS, make_options


def configure(parser: Parser) -> None:
    parser.usage = "wordtally merge TALLY ... [-o FILE] [options]"
    parser.add_argument("tallies", nargs="+", metavar="TALLY", help="a file, folder, glob or URL")
    parser.add_options(OUTPUT_OPTIONS + RESOURCE_OPTIONS)


def execute(arguments: dict[str, Any]) -> None:
    paths = arguments.pop("tallies")
    options = make_options(arguments)
    counts = combined(list(open_tallies(paths, options, may_replace=True)))
    run_command(options, None, lambda _: counts)
