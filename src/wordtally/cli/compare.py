"""wordtally compare: the words that set two corpora apart, or each group from the rest."""

import sys
from contextlib import redirect_stdout
from typing import Any

from wordtally.api.sides import Comparison
from wordtally.cli.arguments import Parser
from wordtally.cli.report import run_command
from wordtally.options import make_options
from wordtally.options.commands import COMPARE_OPTIONS

EXAMPLES = """examples:
  wordtally compare study.tally reference.tally --top 100
  wordtally compare essays/ frequencies.tsv --tokenizer words --lower --plot keywords.png
  wordtally compare by-source.tally --top 10"""


def configure(parser: Parser) -> None:
    parser.usage = "wordtally compare A [B] [-o FILE] [options]"
    parser.epilog = EXAMPLES
    parser.add_argument(
        "sides",
        nargs="+",
        metavar="A [B]",
        help="each a .tally, a corpus, or a .tsv list of words and counts; or one with groups",
    )
    parser.add_options(COMPARE_OPTIONS)


def execute(arguments: dict[str, Any]) -> None:
    sides = [[path] for path in arguments.pop("sides")]
    options = make_options(arguments, COMPARE_OPTIONS)
    with redirect_stdout(sys.stderr):  # a user's function may print
        comparison = Comparison(sides, options.replace(output=options.output or "-"), arguments)
    run_command(comparison.options.replace(output=options.output), None, comparison.rows)
