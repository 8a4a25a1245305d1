"""wordtally completion"""

from argparse import ArgumentParser
from typing import Any

from wordtally.cli import COMMANDS, parser_of
from wordtally.cli.arguments import Parser
from wordtally.errors import import_extra
from wordtally.options import DECLARED

PATHS = ("INPUT", "FILE", "TALLY", "X.tally", "OUTPUT", "A", "B")


def configure(parser: Parser) -> None:
    parser.usage = "wordtally completion SHELL"
    parser.add_argument("shell", choices=["bash", "zsh", "tcsh"])
    parser.epilog = """examples:
  eval "$(wordtally completion bash)"
  wordtally completion zsh > ~/.zfunc/_wordtally"""


def execute(arguments: dict[str, Any]) -> None:
    shtab = import_extra("shtab", "completion")
    root = ArgumentParser("wordtally")
    commands = root.add_subparsers()
    for name, purpose in COMMANDS.items():
        parser = commands.add_parser(name, help=purpose, parents=[parser_of(name)], add_help=False)
        action: Any
        for action in parser._actions:
            if (
                action.dest in DECLARED
                and DECLARED[action.dest].choices
                and action.dest != "escape"
            ):
                action.choices = DECLARED[action.dest].choices
            elif action.metavar in (*PATHS, "DIR"):
                action.complete = shtab.DIRECTORY if action.metavar == "DIR" else shtab.FILE
    print(shtab.complete(root, arguments["shell"]))
