"""The command line. Each command is a module with `configure(parser)` and `execute(arguments)`."""

import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

from wordtally.display import printable
from wordtally.errors import Error, FunctionError, UsageError
from wordtally.runtime.tuning import tune_process
from wordtally.version import VERSION

if TYPE_CHECKING:
    from wordtally.cli.arguments import Parser

COMMANDS = {
    "count": "count the words in files, folders, URLs or standard input",
    "merge": "add up .tally files",
    "show": "look words up in a .tally file, or convert it",
    "compare": "find the words that set two corpora apart, or each group from the rest",
    "collocations": "find the words that occur together more often than chance",
    "bpe": "train a byte-level BPE tokenizer on a corpus, or on its tallies",
    "hadoop": "run one of Hadoop's word-count jobs, byte for byte",
    "explain": "show each stage of MapReduce on a small input",
    "completion": "print a script that completes commands and options in your shell",
}
USAGE = "usage: wordtally COMMAND [options]\n\nExact word counts for corpora of any size.\n"


def parser_of(command: str) -> "Parser":
    from wordtally.cli.arguments import Parser

    parser = Parser(f"wordtally {command}", COMMANDS[command])
    import_module(f"wordtally.cli.{command}").configure(parser)
    return parser


def _dispatch(arguments: list[str]) -> None:
    command = arguments[0] if arguments else None
    if command == "--version":
        print(f"wordtally {VERSION}")
    elif command in ("-h", "--help", "help"):
        listing = "".join(f"\n  {name:14}{text}" for name, text in COMMANDS.items())
        print(f"{USAGE}{listing}\n\nwordtally COMMAND --help lists a command's options.")
    elif command not in COMMANDS:
        problem = f"there is no command {command!r}" if command else "give a command"
        raise UsageError(f"{problem}: {', '.join(COMMANDS)}; as in wordtally count FILE")
    else:
        given = parser_of(command).parse(arguments[1:])
        import_module(f"wordtally.cli.{command}").execute(given)


def main(arguments: list[str]) -> int:
    try:
        _dispatch(arguments)
        if sys.stdout:
            sys.stdout.flush()
    except Error as error:
        lines = str(error).split("\n") if isinstance(error, FunctionError) else [str(error)]
        print("wordtally:", "\n".join(map(printable, lines)), file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except BrokenPipeError:
        return 0  # whoever was reading, such as head, has all that it wants
    except KeyboardInterrupt:
        return 130
    return 0


def run() -> NoReturn:
    tune_process()
    status = main(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    # Everything is closed, and tearing the interpreter down takes as long as a small count.
    os._exit(status)
