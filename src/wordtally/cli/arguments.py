"""Flags and their help, made from the declarations in wordtally.options."""

import argparse
import sys
from collections.abc import Collection
from typing import Any, NoReturn

from wordtally.errors import UsageError
from wordtally.options import GROUPS, flag
from wordtally.options.stoplists import Names
from wordtally.system.console import is_terminal


class _Once(argparse.Action):
    """Stores a value, and refuses a second one, which would silently replace the first."""

    def __call__(self, parser: Any, given: Any, value: Any, flag: str | None = None) -> None:
        if getattr(given, self.dest) is not None:
            parser.error(f"{flag} is given twice, and takes only one value")
        setattr(given, self.dest, value)


class Parser(argparse.ArgumentParser):
    def __init__(self, name: str, purpose: str) -> None:
        super().__init__(
            name,
            description=f"{purpose[0].upper()}{purpose[1:]}.",
            allow_abbrev=False,
            formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, 2, 30, 100),
        )

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")

    def add_options(self, names: Collection[str]) -> None:
        for group in GROUPS:
            section = self.add_argument_group(group.title)
            for name, option in group.declared.items():
                if name not in names or not option.help:
                    continue
                flags = [option.short, flag(name)] if option.short else [flag(name)]
                if option.value is None:
                    section.add_argument(*flags, action="store_const", const=True, help=option.help)
                    continue
                text = f"{option.help}; repeatable" if option.adds else option.help
                action: Any = "append" if option.adds else _Once
                section.add_argument(*flags, action=action, metavar=option.value, help=text)

    def parse(self, arguments: list[str]) -> dict[str, Any]:
        # What follows -- is never an option. Marking it keeps argparse from reading it as one.
        cut = arguments.index("--") if "--" in arguments else len(arguments)
        marked = [*arguments[:cut], *("\0" + word for word in arguments[cut + 1 :])]
        given = {
            name: _unmarked(value)
            for name, value in vars(self.parse_intermixed_args(marked)).items()
        }
        if "quiet" in given:
            given["progress"] = not given["quiet"] and bool(sys.stderr) and is_terminal(2)
        return given


def _unmarked(value: Any) -> Any:
    if isinstance(value, list):
        return Names(map(_unmarked, value))
    return value.removeprefix("\0") if isinstance(value, str) else value
