"""Options that say where a job runs and what it may use. None of them changes the result."""

from collections.abc import Callable
from functools import partial
from typing import Any

from wordtally.options.declaration import PATH, Group, option, switch
from wordtally.options.values import parse_size, parse_switch, whole_number


def parse_shard(value: Any) -> tuple[int, int]:
    parts = [whole_number(n, 0) for n in (value.split("/") if isinstance(value, str) else value)]
    if len(parts) != 2 or parts[0] >= parts[1]:
        raise ValueError("give I/N, with I from 0 to N - 1")
    return parts[0], parts[1]


def parse_progress(value: Any) -> Any:
    return value if callable(value) else parse_switch(value)


class ResourceOptions(Group, title="resources"):
    jobs: int | None = option(
        None, "N", "worker processes (one for each core)", whole_number, "int", short="-j"
    )
    memory: int | None = option(
        None,
        "SIZE",
        "for all processes together, such as 256M (half of what is free)",
        partial(parse_size, least=1 << 20),
        "int | str",
    )
    scratch: str | None = option(
        None, "DIR", "where runs spill (a temporary folder on disk)", takes=PATH
    )
    split_size: int | None = option(
        None, "SIZE", "how much a mapper takes at a time", parse_size, "int | str"
    )
    resume: bool = switch("keep finished work, and pick it up when this command runs again")
    scheduler: Any = option(None, "ADDRESS", "run on this Dask cluster", lambda it: it, "Any")
    shard: tuple[int, int] | None = option(
        None, "I/N", "count share I, from 0, of N", parse_shard, "str | tuple[int, int]"
    )
    progress: bool | Callable[[Any], object] = option(
        False, "", "", parse_progress, "bool | Callable[[Any], object]"
    )
