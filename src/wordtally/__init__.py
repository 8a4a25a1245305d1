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

_HOMES = {
    "api.counting": ("count", "count_texts", "document_term_matrix", "hadoop_job", "map_reduce"),
    "api.pairs": ("collocations",),
    "api.tallies": ("compare", "load", "merge"),
    "api.training": ("train_bpe",),
    "table": ("Table",),
    "tally": ("Tally",),
    "training.vocabulary": ("Bpe",),
}

if TYPE_CHECKING:
    from wordtally.api.counting import (
        count,
        count_texts,
        document_term_matrix,
        hadoop_job,
        map_reduce,
    )
    from wordtally.api.pairs import collocations
    from wordtally.api.tallies import compare, load, merge
    from wordtally.api.training import train_bpe
    from wordtally.table import Table
    from wordtally.tally import Tally
    from wordtally.training.vocabulary import Bpe
else:

    def __getattr__(name):
        # Loaded on first use, so that a worker or a command imports only what it runs.
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"wordtally.{home}"), name)
        raise AttributeError(f"module 'wordtally' has no attribute {name!r}")

    def __dir__():
        return __all__


__all__ = [
    "Bpe",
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
    "collocations",
    "compare",
    "count",
    "count_texts",
    "document_term_matrix",
    "hadoop_job",
    "load",
    "map_reduce",
    "merge",
    "train_bpe",
]
