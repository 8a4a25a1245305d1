"""wordtally compare"""

from typing import Any

from wordtally.analysis.keyness import COMPARE_OPTIONS, comparison
from wordtally.cli.arguments import Parser
from wordtally.cli.report import run_command
from wordtally.jobs.tallies import open_tallies
from wordtally.options import make_options


def configure(parser: Parser) -> None:
    parser.usage = "wordtally compare A.tally B.tally [-o FILE] [options]"
    parser.add_argument("tallies", nargs=2, metavar="TALLY", help="a positive ratio favours A")
    parser.add_options(COMPARE_OPTIONS)


def execute(arguments: dict[str, Any]) -> None:
    paths = arguments.pop("tallies")
    options = make_options(arguments)
    tallies = list(open_tallies(paths, options, may_replace=False))
    run_command(options, None, lambda job: comparison(tallies, job.driver))
