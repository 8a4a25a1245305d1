"""The -D settings: the ones that act, the ones that mean nothing here, and no others."""

from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from typing import Any

from wordtally._native.core.tuples import NamedTuple
from wordtally.errors import UsageError
from wordtally.options.values import whole_number

MAX_REDUCERS = 100_000
NAMES = {
    "mapreduce.job.reduces": "reducers",
    "mapred.reduce.tasks": "reducers",
    "mapreduce.output.textoutputformat.separator": "separator",
    "mapred.textoutputformat.separator": "separator",
    "mapreduce.input.fileinputformat.split.maxsize": "split_size",
    "mapred.max.split.size": "split_size",
    "mapreduce.input.fileinputformat.input.dir.recursive": "recursive",
    "mapred.input.dir.recursive": "recursive",
    "docwordcount.delimiter": "delimiter",
}
IGNORED = (
    "mapreduce.job.name mapred.job.name mapreduce.job.queuename mapred.job.queue.name"
    " mapreduce.job.priority mapred.job.priority mapreduce.job.maps mapred.map.tasks"
    " mapreduce.*.memory.mb mapred.job.*.memory.mb mapreduce.*.java.opts mapred.*child.java.opts"
    " mapreduce.*.cpu.vcores mapreduce.task.io.sort.* io.sort.mb io.sort.factor"
    " yarn.app.mapreduce.am.resource.* yarn.app.mapreduce.am.command-opts"
    " mapreduce.input.fileinputformat.split.minsize mapred.min.split.size"
)


class Settings(NamedTuple):
    reducers: int = 1
    separator: str = "\t"
    split_size: int | None = None
    recursive: bool = False
    delimiter: str = "#####"


def parse_reducers(text: str) -> int:
    if (reducers := whole_number(text)) > MAX_REDUCERS:
        raise ValueError(f"the limit is {MAX_REDUCERS:,}")
    return reducers


def _parse_switch(text: str) -> bool:
    if (word := text.strip().lower()) not in ("true", "false"):
        raise ValueError("give true or false")
    return word == "true"


def _parse_text(text: str) -> str:
    return text.encode().decode()  # refuses arguments that are not UTF-8


PARSERS: dict[str, Callable[[str], Any]] = {
    "reducers": parse_reducers,
    "split_size": whole_number,
    "recursive": _parse_switch,
}


def parse_settings(given: Mapping[str, object]) -> Settings:
    parsed: dict[str, Any] = {}
    for name, value in given.items():
        field, text = NAMES.get(name), str(value)
        if field is None and not any(fnmatchcase(name, pattern) for pattern in IGNORED.split()):
            raise UsageError(
                f"the setting {name} is not supported; docs/hadoop.md lists those that are"
            )
        if field and text:  # Hadoop takes an empty value for none
            try:
                parsed[field] = PARSERS.get(field, _parse_text)(text)
            except ValueError as error:
                raise UsageError(f"{name} cannot be {text!r}: {error}") from None
    return Settings(**parsed)
