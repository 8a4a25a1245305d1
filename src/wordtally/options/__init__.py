"""The settings of a job: declared once, checked once, then frozen and passed whole.

Each module here declares one group of options. Its `settled` refuses what cannot go together and
fills in what is implied, and its `recorded` says what a tally must remember of them.
"""

import os
from collections.abc import Collection, Mapping
from typing import Any, NoReturn, Self

from wordtally.errors import Error, UsageError
from wordtally.options import (
    finding,
    measures,
    output,
    reading,
    tallies,
    tokenizers,
    training,
    words,
)
from wordtally.options.declaration import Group, flag
from wordtally.options.resources import ResourceOptions

__all__ = ["DECLARED", "GROUPS", "Options", "flag", "make_options", "settings_of"]


class Options(
    finding.FindingOptions,
    reading.ReadingOptions,
    tokenizers.TokenizerOptions,
    words.WordOptions,
    measures.MeasureOptions,
    measures.PairOptions,
    training.TrainingOptions,
    tallies.TallyOptions,
    output.OutputOptions,
    ResourceOptions,
):
    """Not a dataclass, since importing that module takes as long as counting a small file."""

    paths_read: tuple[str, ...] = ()  # the files that options named, such as a stop list

    def __init__(self, **values: Any) -> None:
        vars(self).update(values)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("options are frozen; use replace()")

    def replace(self, **changes: Any) -> Self:
        return type(self)(**{**vars(self), **changes})

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in DECLARED}


GROUPS: tuple[type[Group], ...] = Options.__bases__
DECLARED = {name: item for group in GROUPS for name, item in group.declared.items()}

FILE_OPTIONS = (
    *finding.FindingOptions.names,
    *(name for name in reading.ReadingOptions.names if name != "errors"),
    "resume",
    "shard",
)
TOKEN_OPTIONS = tokenizers.TokenizerOptions.names + words.WordOptions.names
OUTPUT_OPTIONS = (*(n for n in output.OutputOptions.names if n not in ("stats", "quiet")),)
OUTPUT_OPTIONS += measures.ROW_OPTIONS
RESOURCE_OPTIONS = ("jobs", "memory", "scratch", "progress", "quiet", "stats")
HADOOP_OPTIONS = (*RESOURCE_OPTIONS, "errors", "split_size", "scheduler", "resume")
COUNT_OPTIONS = tuple(
    name
    for group in GROUPS
    if group not in (measures.PairOptions, training.TrainingOptions, tallies.TallyOptions)
    for name in group.names
)


def _paths_in(value: Any, adds: bool) -> list[str]:
    items = value if adds and isinstance(value, list | tuple) else [value]
    return [os.fsdecode(item) for item in items if isinstance(item, str | os.PathLike)]


def make_options(given: Mapping[str, Any], allowed: Collection[str] = COUNT_OPTIONS) -> Options:
    """Check what a user gave. None stands for the default."""
    checked: dict[str, Any] = {}
    paths: list[str] = []
    for name, value in given.items():
        if name not in allowed:
            raise UsageError(f"there is no option {name!r} here; choose from {', '.join(allowed)}")
        if value is None:
            continue
        option = DECLARED[name]
        try:
            checked[name] = option.parse(value)
        except Error:
            raise
        except (TypeError, ValueError, LookupError, OverflowError) as error:
            raise UsageError(f"{flag(name)} cannot be {value!r}: {error}") from None
        paths += _paths_in(value, option.adds) if option.role == "reads" else []
    options = Options(**checked, paths_read=tuple(paths))
    for module in (reading, training, words, tokenizers, measures, output):
        options = module.settled(options, checked)
    return options


def settings_of(options: Options) -> dict[str, Any]:
    """What decided a tally's keys. Two tallies can be added up only if these are equal."""
    return tokenizers.recorded(options) | words.recorded(options) | measures.recorded(options)
