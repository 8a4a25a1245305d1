"""How an option is declared. Its flag, its help, its check and its keyword all follow from that."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from wordtally._native.core.tuples import NamedTuple
from wordtally.errors import UsageError
from wordtally.options.values import parse_switch, parse_text

PATH = "str | PathLike[str]"


class Option(NamedTuple):
    default: Any
    value: str | None  # what --help calls its value; None for a switch
    help: str  # empty if the command line has no such flag
    parse: Callable[[Any], Any]  # raises ValueError with what to give instead
    takes: str | None  # the type of its keyword in Python; None if it has no keyword
    adds: bool = False  # given twice, its values add up; otherwise that is refused
    choices: tuple[str, ...] = ()
    short: str | None = None
    role: str | None = None  # "reads" or "writes", if its value is a path of the job


def option(
    default: Any,
    value: str,
    help: str,
    parse: Callable[[Any], Any] = parse_text,
    takes: str = "str",
    **more: Any,
) -> Any:
    """Declare an option that has a value."""
    return Option(default, value, help, parse, takes, **more)


def switch(help: str, **more: Any) -> Any:
    """Declare an option that is on or off."""
    return Option(False, None, help, parse_switch, "bool", **more)


def choice(default: str | None, choices: Iterable[str], help: str) -> Any:
    """Declare an option whose value is one of a few words."""
    allowed = tuple(choices)

    def parse(value: str) -> str:
        if value not in allowed:
            raise ValueError(f"choose from {', '.join(allowed)}")
        return value

    takes = f"Literal[{', '.join(map(repr, allowed))}]"
    return Option(default, "|".join(allowed), help, parse, takes, choices=allowed)


def internal(default: Any) -> Any:
    """Declare a setting that follows from other options, and that no user gives."""
    return Option(default, None, "", parse_switch, None)


class Group:
    """Options that --help lists under one title. An attribute that is not set has its default."""

    title: ClassVar[str]
    declared: ClassVar[dict[str, Option]]
    names: ClassVar[tuple[str, ...]]  # those that a user can give

    def __init_subclass__(cls, title: str = "") -> None:
        cls.title = title
        cls.declared = {name: item for name, item in vars(cls).items() if isinstance(item, Option)}
        cls.names = tuple(name for name, item in cls.declared.items() if item.takes)
        for name, item in cls.declared.items():
            setattr(cls, name, item.default)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def refuse_any(*conflicts: tuple[object, str]) -> None:
    """Raise the message of the first condition that holds."""
    for is_wrong, message in conflicts:
        if is_wrong:
            raise UsageError(message)
