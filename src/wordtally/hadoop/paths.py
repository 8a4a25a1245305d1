"""Hadoop's input paths: comma lists, its own globs, and hidden names."""

import os
import re
from collections import Counter
from collections.abc import Iterator

from wordtally.errors import InputError, UsageError
from wordtally.inputs.finding import Finder, Found, Guard
from wordtally.inputs.finding.rules import Place, Rules, has_wildcard
from wordtally.inputs.sources import Source
from wordtally.options import Options
from wordtally.storage import remote
from wordtally.storage.scratch import PREFIX
from wordtally.system.paths import with_slashes

INNERMOST_BRACES = re.compile(r"(?<!\\)\{([^{}]*)\}")
HIDDEN = ("_", ".", PREFIX)


def local_path(path: str) -> str:
    if remote.is_url(path := remote.local_path(re.sub(r"^file:/(?!/)", "/", path))):
        raise UsageError(
            f"{remote.public(path)}: Hadoop jobs take local paths; wordtally count reads URLs"
        )
    return with_slashes(path)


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


def _as_glob(part: str) -> str:
    """Rewrite one name of Hadoop's glob as one of ours. There, ** is only *."""
    part = re.sub(r"\\(.)", lambda found: f"[{found[1]}]" if found[1] in "*?[" else found[1], part)
    return "*" if part == "**" else part.replace("[^", "[!")


class _HadoopRules(Rules):
    """Only the last name of a glob can be hidden. An archive is a file like any other."""

    opens_archives = False
    is_recursive = has_matched = False

    def is_skipped(self, name: str) -> bool:
        return name.startswith(HIDDEN)

    def spells_out(self, step: int, name: str) -> bool:
        return step + 1 < len(self.parts)

    def takes(self, place: Place, name: str, relative: str) -> bool:
        is_taken = super().takes(place, name, relative)
        self.has_matched |= is_taken
        return is_taken

    def enter(self, place: Place, name: str, relative: str, is_archive: bool) -> Place | None:
        if place.is_matched and self.is_skipped(name):
            return None
        if place.is_matched and not self.is_recursive:
            raise InputError(
                f"{self.root}{relative} is a folder within the input; read it with"
                " -D mapreduce.input.fileinputformat.input.dir.recursive=true"
            )
        entered = super().enter(place, name, relative, is_archive)
        self.has_matched |= bool(entered and entered.is_matched)
        return entered


def _add(finder: Finder, pattern: str, recursive: bool) -> bool:
    """Add what a glob without braces matches, and return whether there is any such thing."""
    parts = [_as_glob(part) for part in pattern.split("/") if part]
    plain = next((at for at, part in enumerate(parts) if has_wildcard(part)), len(parts))
    path, parts = "/" * pattern.startswith("/") + "/".join(parts[:plain]), parts[plain:]
    if not parts and os.path.basename(os.path.abspath(path)).startswith(HIDDEN):
        return False
    if not os.path.isdir(path or ("." if parts else "")):
        if is_file := not parts and os.path.lexists(path):
            finder.add(os.path.join(".", path) if path == "-" else path)
        return is_file
    root = path.rstrip("/") + "/" if path else ""
    rules = _HadoopRules(parts=parts, root=root)
    rules.is_recursive = recursive
    finder.walk_local(root, rules)
    return rules.has_matched or not parts


def find_files(paths: str, recursive: bool, options: Options, output: str) -> Found:
    """Find a job's input files. None of them may be a file that the job writes."""
    guard = Guard(options.replace(input_format="text"), also=[output])
    guard.check_options()
    finder = Finder(options, guard, _HadoopRules)
    for pattern in map(local_path, _split_list(paths)):
        if not sum(_add(finder, form, recursive) for form in _alternatives(pattern)):
            raise InputError(f"{pattern}: the input path does not exist, or its name is hidden")
    return finder.found()


def with_short_names(sources: list[Source]) -> list[Source]:
    """Name each file by as much of the end of its path as tells it from the others."""
    paths = [with_slashes(os.path.abspath(source.location)).split("/") for source in sources]
    names: dict[int, str] = {}
    for depth in range(1, max(map(len, paths), default=0) + 1):
        endings = {i: "/".join(path[-depth:]) for i, path in enumerate(paths) if i not in names}
        uses = Counter(endings.values())
        names |= {i: ending for i, ending in endings.items() if uses[ending] == 1}
    return [source._replace(name=names.get(i, source.name)) for i, source in enumerate(sources)]
