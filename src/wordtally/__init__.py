"""Exact word counts for corpora of any size, in bounded memory."""

from importlib import import_module
from typing import TYPE_CHECKING

from wordtally.errors import (
    Error,
    FunctionError,
    InputError,
    LeftOutWarning,
    OutputError,
    ResourceError,
    UsageError,
)
from wordtally.version import VERSION as __version__

if TYPE_CHECKING:
    from wordtally.api import (
        compare,
        count,
        count_texts,
        document_term_matrix,
        hadoop_job,
        load,
        map_reduce,
        merge,
    )
    from wordtally.table import Table
    from wordtally.tally import Tally
else:

    def __getattr__(name):
        # Loaded on first use, so that a worker or a command imports only what it runs.
        if name not in __all__:
            raise AttributeError(f"module 'wordtally' has no attribute {name!r}")
        return getattr(import_module("wordtally.api"), name)

    def __dir__():
        return __all__


__all__ = [
    "Error",
    "FunctionError",
    "InputError",
    "LeftOutWarning",
    "OutputError",
    "ResourceError",
    "Table",
    "Tally",
    "UsageError",
    "__version__",
    "compare",
    "count",
    "count_texts",
    "document_term_matrix",
    "hadoop_job",
    "load",
    "map_reduce",
    "merge",
]
