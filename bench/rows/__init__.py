"""Every comparison. Each module but `base` has `rows(main, others)`."""

from importlib import import_module
from pkgutil import iter_modules

from bench.rows.counting import hadoop_rows


def all_rows(folder, hadoop):
    for module in iter_modules(__path__):
        if module.name != "base":
            topic = import_module(f"bench.rows.{module.name}")
            yield from topic.rows(folder / "main", folder / "others")
    if hadoop:
        yield from hadoop_rows(folder / "main", hadoop)
