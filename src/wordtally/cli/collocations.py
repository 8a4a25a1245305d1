"""wordtally collocations"""

from typing import Any

from wordtally.cli import count
from wordtally.cli.arguments import Parser
from wordtally.options import COUNT_OPTIONS
from wordtally.options.measures import pair_options, with_window


def configure(parser: Parser) -> None:
    parser.usage = "wordtally collocations [INPUT ...] [--window N] [--word WORD] [options]"
    parser.add_argument(
        "inputs", nargs="*", metavar="INPUT", help="a file, folder, glob, URL, or - (the default)"
    )
    parser.add_options(pair_options(COUNT_OPTIONS))


def execute(arguments: dict[str, Any]) -> None:
    count.execute(with_window(arguments), pair_options(COUNT_OPTIONS))
