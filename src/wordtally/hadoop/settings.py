"""The -D settings: the ones that act, the ones that mean nothing here, and no others."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from wordtally.errors import UsageError
from wordtally.values import whole_number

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


def parse_settings(given: Mapping[str, object]) -> Settings:
    settings = Settings()
    for name, value in given.items():
        field, text = NAMES.get(name), str(value)
        if field is None:
            if not any(fnmatchcase(name, pattern) for pattern in IGNORED.split()):
                raise UsageError(
                    f"the setting {name} is not supported; docs/hadoop.md lists those that are"
                )
            continue
        if not text:  # Hadoop takes an empty value for none
            continue
        try:
            if field == "reducers":
                settings = settings._replace(reducers=whole_number(text))
                if settings.reducers > MAX_REDUCERS:
                    raise ValueError(f"the limit is {MAX_REDUCERS:,}")
            elif field == "split_size":
                settings = settings._replace(split_size=whole_number(text))
            elif field == "recursive":
                if text.strip().lower() not in ("true", "false"):
                    raise ValueError("give true or false")
                settings = settings._replace(recursive=text.strip().lower() == "true")
            else:
                text.encode()
                settings = settings._replace(**{field: text})  # type: ignore[arg-type]
        except ValueError as error:
            raise UsageError(f"{name} cannot be {text!r}: {error}") from None
    return settings
