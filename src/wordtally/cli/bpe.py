"""wordtally bpe"""

from typing import Any

from wordtally.cli.arguments import Parser
from wordtally.cli.report import say, summary
from wordtally.display import counted
from wordtally.errors import UsageError
from wordtally.training.job import BPE_OPTIONS, train

EXAMPLES = """examples:
  wordtally bpe corpus/ --vocab-size 32000 --special '<|endoftext|>' -o tokenizer.json
  wordtally bpe en.tally fr.tally --weights 1,3 --vocab-size 32000 -o ranks.tiktoken"""


def configure(parser: Parser) -> None:
    parser.usage = "wordtally bpe INPUT ... --vocab-size N -o tokenizer.json [options]"
    parser.epilog = EXAMPLES
    parser.add_argument(
        "inputs", nargs="*", metavar="INPUT", help="tallies of pre-tokens, or a corpus"
    )
    parser.add_options(BPE_OPTIONS)


def execute(arguments: dict[str, Any]) -> None:
    inputs = arguments.pop("inputs")
    if not inputs and not arguments["files_from"]:
        raise UsageError("give a corpus or its tallies; - is standard input")
    if not arguments["output"]:
        raise UsageError("name the tokenizer's file with -o FILE.json or -o FILE.tiktoken")
    bpe, report = train(inputs, arguments)
    for message in report.left_out + report.remarks:
        say(f"wordtally: {message}")
    if not arguments["quiet"]:
        say(f"{counted(len(bpe.merges), 'merge')} learned from {summary(report)}")
