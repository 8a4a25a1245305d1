"""Finds the versions of the libraries that shape words, without importing them."""

import os
from functools import cache
from importlib.util import find_spec

MODULES = {"PyStemmer": "Stemmer"}  # where a library's module has another name


@cache
def version_of(library: str) -> str:
    """Return a library's name and version, such as "icu4py 1.2.0".

    The version is in the name of a folder beside it. importlib.metadata finds the same, but takes
    longer to import than a small job takes to run.
    """
    spec = find_spec(MODULES.get(library, library))
    folder = os.path.dirname(spec.origin or "") if spec else ""
    if spec and spec.submodule_search_locations:
        folder = os.path.dirname(folder)
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        stem, suffix = os.path.splitext(name)
        project, _, version = stem.partition("-")
        if suffix == ".dist-info" and project.lower() == library.lower():
            return f"{library} {version}"
    return library
