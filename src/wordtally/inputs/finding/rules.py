"""Which names a walk takes: hidden names, bookkeeping, --include, --exclude, and a glob."""

import re
from collections.abc import Callable, Sequence
from fnmatch import translate

from wordtally._native.core.tuples import NamedTuple
from wordtally.errors import InputError
from wordtally.storage.scratch import PREFIX

# What Spark, Hadoop, macOS, Windows and Office leave among the files that they write.
BOOKKEEPING = frozenset(
    [
        *("_SUCCESS", "_temporary", "_metadata", "_common_metadata", "_spark_metadata"),
        *("__MACOSX", "Thumbs.db", "thumbs.db", "desktop.ini", "Desktop.ini"),
    ]
)
SKIPPED_STARTS = (".", "_committed_", "_started_", "~$", PREFIX)
DELTA_LOG = "_delta_log"
ANY_DEPTH = "**"

Matcher = Callable[[str], object]


def has_wildcard(path: str) -> bool:
    return "*" in path or "?" in path or "[" in path


def _matcher(globs: Sequence[str]) -> Matcher | None:
    forms = {
        form
        for glob in globs
        for form in (glob, glob.replace("**/", "").removeprefix("./").removesuffix("/"))
    }
    return re.compile("|".join(map(translate, sorted(forms)))).match if forms else None


class Place(NamedTuple):
    """How far a folder has come through the rules."""

    steps: frozenset[int]  # the parts of the glob that the next name may match
    is_matched: bool  # the glob has matched this folder or one above it, or there is no glob
    is_included: bool = False  # it is within an archive that --include names


class Rules:
    """The rules for one input. `parts` are those of its glob, from the first with a wildcard."""

    opens_archives = True

    def __init__(
        self,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        parts: Sequence[str] = (),
        root: str = "",
    ) -> None:
        self.given = tuple(include), tuple(exclude), tuple(parts), root
        self.includes, self.excludes = _matcher(include), _matcher(exclude)
        self.parts, self.root = parts, root
        self.matchers = [re.compile(translate(part)).match for part in parts]
        self.places: dict[Place, Place] = {}  # so that many folders share one
        self.start = self._place({0}, False)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self.given

    def is_skipped(self, name: str) -> bool:
        """Whether a name is passed over unless the user spells it out."""
        return name.startswith(SKIPPED_STARTS) or name in BOOKKEEPING

    def is_deep(self, place: Place) -> bool:
        """Whether files at any depth below this place may be taken."""
        return place.is_matched or any(self.parts[step] == ANY_DEPTH for step in place.steps)

    def _place(self, steps: set[int], is_included: bool) -> Place:
        for step, part in enumerate(self.parts):
            if step in steps and part == ANY_DEPTH:
                steps.add(step + 1)
        # A glob that ends with a slash has an empty last part, which any folder matches.
        ends = {len(self.parts), *(step for step in steps if not any(self.parts[step:]))}
        place = Place(frozenset(steps - ends), bool(steps & ends), is_included)
        return self.places.setdefault(place, place)

    def _steps(self, place: Place, name: str, into_archive: bool = False) -> set[int]:
        """Return the parts of the glob that may follow this name."""
        is_skipped, steps = self.is_skipped(name), set()
        if place.is_matched and not is_skipped:
            steps.add(len(self.parts))
        for step in place.steps:
            part = self.parts[step]
            if is_skipped and not self.spells_out(step, name):
                continue
            if into_archive and part[-1] == "*" and step + 1 < len(self.parts):
                continue  # as in a shell, `*/` and `**/` look into folders alone
            if part == ANY_DEPTH:
                steps.add(step)
            elif part == name or self.matchers[step](name):
                steps.add(step + 1)
        return steps

    def spells_out(self, step: int, name: str) -> bool:
        """Whether a part of the glob asks for a name that would be skipped."""
        part = self.parts[step]
        return part == name or (part[0] == "." == name[0] and not name.startswith(".wordtally-"))

    def _is_named(self, matcher: Matcher, name: str, relative: str) -> bool:
        if matcher(name) or matcher(relative):
            return True
        return bool(self.parts and matcher(self.root + relative))  # as the glob spells it

    def is_passed_over(self, place: Place, name: str) -> bool:
        """Whether a name that was not taken is one that the summary counts as skipped."""
        if not self.is_skipped(name) or name.startswith((PREFIX, ".wordtally-")):
            return False
        return place.is_matched or any(self.matchers[step](name) for step in place.steps)

    def is_excluded(self, name: str, relative: str) -> bool:
        return self.excludes is not None and self._is_named(self.excludes, name, relative)

    def is_included(self, name: str, relative: str) -> bool:
        return self.includes is not None and self._is_named(self.includes, name, relative)

    def takes(self, place: Place, name: str, relative: str) -> bool:
        """Whether a file in the folder at `place` is read."""
        if place.steps:
            if len(self.parts) not in self._steps(place, name):
                return False
        elif not place.is_matched or self.is_skipped(name):
            return False
        if self.excludes and self._is_named(self.excludes, name, relative):
            return False
        if self.includes is None or place.is_included:
            return True
        return self._is_named(self.includes, name, relative)

    def enter(self, place: Place, name: str, relative: str, is_archive: bool) -> Place | None:
        """Return the place of a folder or an archive, or None if nothing in it is read."""
        if self.is_excluded(name, relative):
            return None
        if name == DELTA_LOG:
            raise InputError(
                f"{self.root}{relative}: this is a Delta table, whose folder also holds deleted"
                " rows; export the table, or name its live files with --files-from"
            )
        if not (steps := self._steps(place, name, is_archive)):
            return None
        is_included = is_archive and self.is_included(name, relative)
        return self._place(steps, place.is_included or is_included)

    def reaches(self, relative: str) -> bool:
        """Whether a file at this path would be read."""
        *folders, name = relative.split("/")
        place: Place | None = self.start
        for depth, folder in enumerate(folders, 1):
            place = place and self.enter(place, folder, "/".join(folders[:depth]), False)
        return place is not None and self.takes(place, name, relative)
