"""The one walk over folders, whether they are local, remote or within an archive."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

from wordtally.inputs.finding.rules import Place, Rules

FILE, FOLDER, LINK, ARCHIVE, OTHER = "file", "folder", "link", "archive", "other"
ARCHIVE_ENDS = (
    *(".zip", ".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst"),
    *(".tar.gz", ".tar.bgz", ".tar.gzip", ".tar.zst", ".tar.zstd", ".tar.bz2", ".tar.xz"),
)
PER_WAITING = 260
MOST_PLACES = 20_000

# A name, its kind, and whatever else its tree knows of it. A tree that is listed all at once gives
# names with slashes.
Entry = tuple[str, str, Any]


def is_archive(name: str) -> bool:
    return name.lower().endswith(ARCHIVE_ENDS)


class Tree:
    """Folders and files under one root. Paths are relative to it, and a folder's ends with /."""

    root = ""  # what comes before a relative path in a name that the user sees

    def entries(self, folder: str, deep: bool) -> Iterable[Entry]:
        """List a folder. If `deep`, the files of its subfolders may come in their place."""
        raise NotImplementedError

    def identity(self, folder: str) -> Hashable:
        """Return what is equal for all the paths of one folder."""
        return folder

    def follow(self, path: str, facts: Any) -> tuple[str, Any]:
        """Return the kind and the facts of what a link leads to. LINK leaves it to the caller."""
        return LINK, facts


class Omissions:
    """What was not taken."""

    def __init__(self) -> None:
        self.skipped = 0  # hidden names and bookkeeping, which nobody expects to be counted
        self.left_out: list[str] = []  # each with its cause


class Walk:
    """Yields (relative path, kind, facts, place) for each file or archive that the rules take.

    Links come last, so that a file has its own name wherever it has one. Nothing is sorted, and so
    no folder's listing is held whole.
    """

    def __init__(
        self,
        tree: Tree,
        rules: Rules,
        omissions: Omissions,
        above: str = "",
        charge: Callable[[int], object] = lambda _: None,
    ) -> None:
        """`above` is the path of the tree's root as the rules see it, if that is an archive.

        `charge` is told of the memory that each folder or link takes while it waits its turn.
        """
        self.tree, self.rules, self.omissions, self.above = tree, rules, omissions, above
        self.charge = charge
        self.places: dict[str, Place | None] = {}  # of the folders that came within names

    def files(self, start: Place) -> Iterator[tuple[str, str, Any, Place]]:
        tree, rules, above = self.tree, self.rules, self.above
        folders, visited = [("", start)], set()
        links: list[tuple[str, Any, Place]] = []
        waiting: deque[tuple[str, Any, Place]] = deque()
        while folders or links or waiting:
            entries: Iterable[Entry]
            if folders:
                folder, place = folders.pop()
                if (key := (tree.identity(folder), place)) in visited:
                    continue
                visited.add(key)
                entries, may_wait = tree.entries(folder, rules.is_deep(place)), True
            else:
                waiting += sorted(links, key=lambda link: link[0])
                links.clear()
                path, facts, place = waiting.popleft()
                name = path.rpartition("/")[2]
                folder = path.removesuffix(name)
                entries, may_wait = [(name, *tree.follow(path, facts))], False
            inner = []
            for name, kind, facts in entries:
                path, here = folder + name, place
                if "/" in name:
                    within, _, name = name.rpartition("/")
                    if (found := self._descend(folder, place, within)) is None:
                        continue
                    here = found
                if kind is LINK and may_wait:
                    if self._may_lead_on(here, name, above + path):
                        links.append((path, facts, here))
                        self.charge(PER_WAITING + len(path))
                elif kind is FOLDER or (kind is FILE and is_archive(name) and rules.opens_archives):
                    if (entered := self._enter(here, name, path, kind is FILE)) is None:
                        continue
                    if kind is FOLDER:
                        inner.append((path + "/", entered))
                        self.charge(PER_WAITING + len(path))
                    else:
                        yield path, ARCHIVE, facts, entered
                elif kind is LINK or rules.takes(here, name, above + path):
                    yield path, kind, facts, here
                else:
                    self.omissions.skipped += rules.is_passed_over(here, name)
            folders += sorted(inner, key=lambda item: item[0], reverse=True)

    def _may_lead_on(self, place: Place, name: str, relative: str) -> bool:
        """Whether a link could be taken, as a file or as a folder."""
        rules = self.rules
        if rules.takes(place, name, relative) or rules.enter(place, name, relative, False):
            return True
        self.omissions.skipped += rules.is_passed_over(place, name)
        return False

    def _enter(self, place: Place, name: str, path: str, is_archive: bool) -> Place | None:
        entered = self.rules.enter(place, name, self.above + path, is_archive)
        if entered is None:
            self.omissions.skipped += self.rules.is_passed_over(place, name)
        return entered

    def _descend(self, folder: str, place: Place, within: str) -> Place | None:
        """Return the place of a subfolder that came within a name, or None if it is not read."""
        if (path := folder + within) in self.places:
            return self.places[path]
        if len(self.places) > MOST_PLACES:
            self.places.clear()
        here: Place | None = place
        path = folder
        for name in within.split("/"):
            path += name
            if path not in self.places:
                self.places[path] = here and self._enter(here, name, path, False)
            if (here := self.places[path]) is None:
                break
            path += "/"
        return here
