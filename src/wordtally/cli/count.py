"""wordtally count"""

from collections.abc import Collection
from typing import Any

from wordtally.cli.arguments import Parser
from wordtally.cli.report import run_command, say
from wordtally.jobs.job import find_corpus
from wordtally.options import COUNT_OPTIONS, make_options
from wordtally.system.console import is_terminal


def configure(parser: Parser) -> None:
    parser.usage = "wordtally count [INPUT ...] [-o FILE] [options]"
    parser.add_argument(
        "inputs", nargs="*", metavar="INPUT", help="a file, folder, glob, URL, or - (the default)"
    )
    parser.add_options(COUNT_OPTIONS)
    parser.epilog = """examples:
  wordtally count books/ --language en --lower -o words.xlsx
  wordtally count shards/ --ngram 5 --min-count 2 --memory 512M -o grams.parquet
  wordtally count posts.csv --field title --field body --where lang=en --by year --top 10
  wordtally count corpus.zip --tokenizer gpt2 -o pieces.tally"""


def execute(arguments: dict[str, Any], allowed: Collection[str] = COUNT_OPTIONS) -> None:
    inputs = arguments.pop("inputs")
    options = make_options(arguments, allowed)
    if not inputs and not options.files_from:
        inputs = ["-"]
        if is_terminal(0) and not options.quiet:
            say("Reading standard input. Ctrl-D ends it.")
            options = options.replace(progress=False)
    corpus = find_corpus(inputs, options.replace(output=options.output or "-"))
    run_command(options, corpus, lambda job: job.count(corpus))
