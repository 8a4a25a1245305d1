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
    parser.epilog = """examples:
  wordtally collocations books/ --language en --lower --stop-words builtin --min-count 5
  wordtally collocations books/ --lower --window 4 --word whale --top 20
  wordtally collocations posts.jsonl --by year --break-at punctuation --top 10 -o pairs.csv"""


def execute(arguments: dict[str, Any]) -> None:
    count.execute(with_window(arguments), pair_options(COUNT_OPTIONS))
