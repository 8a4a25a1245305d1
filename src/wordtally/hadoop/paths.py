"""Hadoop's input paths: comma lists, its own globs, and hidden names."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase

from wordtally.errors import InputError, UsageError
from wordtally.inputs.find import Finder, in_order
from wordtally.inputs.sources import Source
from wordtally.options import Options
from wordtally.storage.files import is_url, unreadable
from wordtally.storage.scratch import PREFIX

INNERMOST_BRACES = re.compile(r"(?<!\\)\{([^{}]*)\}")
HIDDEN = ("_", ".", PREFIX)


def local_path(path: str) -> str:
    if is_url(path := re.sub(r"^file:(//)?(?=/)", "", path)):
        raise UsageError(f"{path}: Hadoop jobs take local paths; wordtally count reads URLs")
    return path


def _split_list(paths: str) -> list[str]:
    parts, depth = [""], 0
    for character in paths:
        depth += (character == "{") - (character == "}")
        if character == "," and depth <= 0:
            parts.append("")
        else:
            parts[-1] += character
    return parts


def _alternatives(pattern: str) -> Iterator[str]:
    if not (braces := INNERMOST_BRACES.search(pattern)):
        yield pattern
        return
    for choice in braces[1].split(","):
        yield from _alternatives(pattern[: braces.start()] + choice + pattern[braces.end() :])


def _glob(pattern: str) -> list[str]:
    found = ["/" if pattern.startswith("/") else ""]
    for part in filter(None, pattern.split("/")):
        if not re.search(r"[*?\[\\]", part):
            found = [os.path.join(folder, part) for folder in found]
            continue
        wanted = re.sub(r"\\(.)", lambda m: f"[{m[1]}]" if m[1] in "*?[" else m[1], part)
        found = [
            os.path.join(folder, name)
            for folder in found
            if os.path.isdir(folder or ".")
            for name in sorted(os.listdir(folder or "."))
            if fnmatchcase(name, wanted.replace("[^", "[!"))
        ]
    return [path for path in found if os.path.lexists(path)]


def _is_hidden(path: str) -> bool:
    return os.path.basename(os.path.abspath(path)).startswith(HIDDEN)


def _files(folder: str, recursive: bool, visited: set[str]) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in visited:
        return
    visited.add(real)
    for name in sorted(os.listdir(folder)):
        path = os.path.join(folder, name)
        if name.startswith(HIDDEN):
            continue
        if not os.path.isdir(path):
            yield path
        elif recursive:
            yield from _files(path, recursive, visited)
        else:
            raise InputError(
                f"{path} is a folder within the input; read it with"
                " -D mapreduce.input.fileinputformat.input.dir.recursive=true"
            )


def find_inputs(paths: str, recursive: bool) -> tuple[list[Source], list[str]]:
    """The sources in order, and what was passed over."""
    finder = Finder(Options())
    for pattern in map(local_path, _split_list(paths)):
        try:
            matches = [path for form in _alternatives(pattern) for path in _glob(form)]
            if not (matches := [path for path in matches if not _is_hidden(path)]):
                raise InputError(f"{pattern}: the input path does not exist, or its name is hidden")
            for match in matches:
                if not os.path.isdir(match):
                    finder.add_local(match, named=True)
                    continue
                for path in _files(match, recursive, set()):
                    finder.add_local(path, named=False)
        except OSError as error:
            raise unreadable(error.filename or pattern, error) from None
    return in_order(finder.sources), finder.left_out


def with_short_names(sources: list[Source]) -> list[Source]:
    """Name each file by as much of the end of its path as tells it from the others."""
    paths = [os.path.abspath(source.location).split("/") for source in sources]
    names: dict[int, str] = {}
    for depth in range(1, max(map(len, paths), default=0) + 1):
        endings = {i: "/".join(path[-depth:]) for i, path in enumerate(paths) if i not in names}
        uses = Counter(endings.values())
        names |= {i: ending for i, ending in endings.items() if uses[ending] == 1}
    return [source._replace(name=names.get(i, source.name)) for i, source in enumerate(sources)]
