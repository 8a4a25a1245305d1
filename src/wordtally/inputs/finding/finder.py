"""Collects the sources of a job: each real file once, in the order of their names."""

import os
import re
import stat
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from wordtally._native.core.tuples import NamedTuple
from wordtally.errors import InputError, ResourceError, UsageError
from wordtally.inputs.finding import datasets
from wordtally.inputs.finding.globs import divide
from wordtally.inputs.finding.guard import Guard, identity, resolved
from wordtally.inputs.finding.rules import Place, Rules, has_wildcard
from wordtally.inputs.finding.trees import (
    LocalSources,
    LocalTree,
    RemoteTree,
    file_key,
    remote_source,
    rooted,
)
from wordtally.inputs.finding.walk import ARCHIVE, OTHER, Omissions, Tree, Walk, is_archive
from wordtally.inputs.sources import STDIN, Source, new_source
from wordtally.options import Options
from wordtally.storage.files import unreadable
from wordtally.storage.remote import Listed, Missing, is_url, is_web, local_path, public, remote
from wordtally.system.machine import available_memory
from wordtally.system.paths import with_slashes

if TYPE_CHECKING:
    from wordtally.inputs.finding.archives import Search

MB = 1 << 20
LEAST_BUDGET = 128 * MB
OTHER_USES = 60 * MB  # the least that a job needs besides its list of files
REMOTE_USES = 40 * MB  # the libraries of a remote file system
PER_SOURCE, PER_MEMBER = 480, 160  # in the driver, besides the name and the URL
MOST_SOURCES = 1 << 24
# An ample budget has room for any format that may turn up in a compressed tar. A smaller one is
# divided for the formats that are there, which takes a pass to learn.
AMPLE_BUDGET = 1024 * MB
SURVEYED_ARCHIVES, SURVEYED_BYTES = 16, 4 * MB  # a few small archives are surveyed in any case
CHAINED_ARCHIVE = r"(?s)(?:zip|tar)://(.*?)::(.+)"


class Found(NamedTuple):
    sources: list[Source]
    left_out: list[str]  # names that could not be read, each with its cause
    skipped: int  # how many hidden names and bookkeeping files were passed over
    memory: int  # what the driver takes for the sources


class Input:
    """Something that the user named, and how many files it has led to."""

    __slots__ = ("matches", "name")

    def __init__(self, name: str) -> None:
        self.name, self.matches = name, 0


class Finder:
    """Call `add` for each input, and then `found`."""

    def __init__(
        self, options: Options, guard: Guard | None = None, dialect: type[Rules] = Rules
    ) -> None:
        self.options, self.guard = options, guard or Guard(options)
        self.dialect = dialect
        self.sources: list[Source] = []
        self.omissions, self.local = Omissions(), LocalSources()
        self.seen: set[Hashable] = set()
        self.linked: dict[Hashable, int] = {}  # where the walk's files with several names are
        self.outputs: list[tuple[Source, Hashable]] = []  # found, but written by this job
        self.archives: dict[Hashable, tuple[Source, list[tuple[Search, Input]]]] = {}
        self.web_names: Counter[str] = Counter()
        self.input, self.unmatched = Input(""), list[Input]()
        self.memory, self.budget = 0, options.memory
        self.room = MB  # the memory at which the budget is next looked at

    def rules(self, parts: list[str], root: str) -> Rules:
        return self.dialect(self.options.include, self.options.exclude, parts, root)

    def add(self, path: str) -> None:
        self.input = Input(public(path))
        try:
            if path == STDIN:
                self.guard.check_named(STDIN)
                self._take(Source(STDIN, STDIN, None), identity(0) or STDIN)
            elif "::" in path and (chained := re.fullmatch(CHAINED_ARCHIVE, path)):
                self._add_path(chained[2], [*filter(None, chained[1].split("/"))], True)
            else:
                self._add_path(path, [])
        except OSError as error:
            raise unreadable(self.input.name, error) from None
        if not self.input.matches:
            self.unmatched.append(self.input)

    def _add_path(self, path: str, parts: list[str], is_chained: bool = False) -> None:
        """Add what is at a path. If nothing is, it may be a glob, or lead into an archive."""
        is_remote = is_url(local_path(path))
        path = path if is_remote else with_slashes(path)
        try:
            (self._add_remote if is_remote else self._add_local)(path, parts, is_chained)
            return
        except (FileNotFoundError, NotADirectoryError, Missing):
            if not (divided := divide(path)):
                raise
        except OSError:
            # Windows has no names with wildcards, and a bucket may refuse to say what it lacks.
            if not has_wildcard(path) or is_web(path) or not (divided := divide(path)):
                raise
        try:
            self._add_path(divided[0], [*filter(None, divided[1]), *parts] if parts else divided[1])
        except (FileNotFoundError, NotADirectoryError):
            return  # so it matches no file

    def _add_local(self, name: str, parts: list[str], is_chained: bool) -> None:
        path = rooted(local_path(name))
        status = os.stat(path or ("." if parts else ""))
        if stat.S_ISDIR(status.st_mode):
            self.walk_local(_folder(name), self.rules(parts, _folder(name)))
        else:
            source = self.local.make(name, path, self.local.base_of(path), status)
            self._add_named(source, file_key(status), parts, is_chained)

    def _add_remote(self, url: str, parts: list[str], is_chained: bool) -> None:
        is_folder = url.endswith("/") and not is_web(url)  # an object may have the same name
        item = Listed("", True, 0, "") if is_folder else remote(url).describe()
        if not item.is_folder and not item.size and not is_web(url):
            # Some programs mark a folder with an empty object of its name.
            is_folder = RemoteTree(url).has_files()
        if is_folder or item.is_folder:
            self._walk_remote(RemoteTree(url), parts)
            return
        name, key = public(url), identity(url)
        if is_web(url) and key not in self.seen and key not in self.archives:
            self.web_names[name] += 1
            if self.web_names[name] > 1:  # URLs that differ only in what is not shown
                name += f"#{self.web_names[name]}"
        self._add_named(remote_source(name, url, item), key, parts, is_chained)

    def _add_named(self, source: Source, key: Hashable, parts: list[str], is_chained: bool) -> None:
        if output := self.guard.written.get(key):
            raise output.refusal(source.name)
        if self.dialect.opens_archives and (is_chained or is_archive(source.path)):
            rules = self.rules(parts, source.name + "/")
            is_included = rules.is_included(source.path.rpartition("/")[2], source.path)
            start = rules.start._replace(is_included=is_included)
            self._note_archive(source, key, rules, start, "")
        elif not parts:
            self._take(source, key)

    def _walk(self, tree: Tree, rules: Rules) -> Iterator[tuple[str, str, Any, Place]]:
        return Walk(tree, rules, self.omissions, charge=self._charge).files(rules.start)

    def walk_local(self, root: str, rules: Rules) -> None:
        """Add the files of a folder. `root` is empty, for the current one, or ends with a slash."""
        folder = _folder(rooted(local_path(root)))
        tree, make, written = LocalTree(folder), self.local.make, self.guard.written
        self._check_shard(folder or ".", rules)
        base, self.linked = self.local.base_of(folder), {}
        for path, kind, facts, place in self._walk(tree, rules):
            name = root + path
            if kind is OTHER:
                self.omissions.left_out.append(f"{name} ({facts})")
                continue
            address = name if folder == root else folder + path
            status = tree.status(address, facts)
            source, key = make(name, address, base, status), file_key(status)
            if key in written:
                self.outputs.append((source, key))
            elif kind is ARCHIVE:
                self._note_archive(source, key, rules, place, path + "/")
            else:
                if status.st_nlink > 1 and facts is not None:
                    self._choose_name(source, key)
                self._take(source, key)

    def _choose_name(self, source: Source, key: Hashable) -> None:
        """Give a file with several hard links the least name, whatever the order of listing."""
        if key not in self.seen:
            self.linked[key] = len(self.sources)
        elif (at := self.linked.get(key)) is not None and source.name < self.sources[at].name:
            self.sources[at] = source._replace(sample=self.sources[at].sample)

    def _walk_remote(self, tree: RemoteTree, parts: list[str]) -> None:
        rules, root = self.rules(parts, tree.root), resolved(tree.url(""))
        self._check_shard(tree.url(""), rules)
        for path, kind, item, place in self._walk(tree, rules):
            if kind is OTHER:
                self.omissions.left_out.append(f"{tree.name(path)} ({item})")
                continue
            source = remote_source(tree.name(path), tree.url(path), item)
            key = f"{root}/{path}" if is_url(root) else identity(source.address) or source.address
            key = source.name if key == source.name else key  # one string, and not two
            if key in self.guard.written:
                self.outputs.append((source, key))
            elif kind is ARCHIVE:
                self._note_archive(source, key, rules, place, path + "/")
            else:
                self._take(source, key)

    def _check_shard(self, folder: str, rules: Rules) -> None:
        """Refuse to write a shard's output where the shards that start later would find it."""
        for output in self.guard.outputs if self.options.shard else ():
            root, path = (with_slashes(resolved(it)) for it in (folder, output.path))
            relative = path.removeprefix(root.rstrip("/") + "/")
            if not output.is_redirected and relative != path and rules.reaches(relative):
                raise UsageError(
                    f"{public(output.path)} is in an input folder, where the other shards would"
                    " count it; write it elsewhere"
                )

    def _take(self, source: Source, key: Hashable) -> None:
        self.input.matches += 1
        if key in self.seen:
            return
        self.seen.add(key)
        self.sources.append(source)
        size = PER_SOURCE + source.name.__sizeof__()
        if member := source.member:
            size += PER_MEMBER + (member.extent if member.carried else 0)
        elif source.address is not source.name:
            size += 2 * source.address.__sizeof__()
        self._charge(size)

    def _charge(self, size: int) -> None:
        self.memory += size
        if self.memory > self.room:
            self._reserve(0)

    def _reserve(self, more: int) -> None:
        """Refuse the job if its list of files, with `more` bytes, would pass the budget."""
        if len(self.sources) > MOST_SOURCES:
            raise InputError(f"the input has more than {MOST_SOURCES:,} files; count it in parts")
        if self.memory + more > self._room():
            raise ResourceError(
                f"{self.input.name}: {self._budget() // MB}M of memory cannot hold a list of so"
                " many files; raise --memory by 1G for each million, or count them in parts"
            )
        self.room = min(self._room(), self.memory + MB)

    def _budget(self) -> int:
        self.budget = self.budget or available_memory() // 2
        return max(self.budget, LEAST_BUDGET)

    def _room(self) -> int:
        is_remote = is_url(self.input.name) and not is_web(self.input.name)
        return self._budget() - OTHER_USES - REMOTE_USES * is_remote

    def _note_archive(
        self, source: Source, key: Hashable, rules: Rules, place: Place, above: str
    ) -> None:
        """Keep an archive for the end, when it is known how many inputs lead into it."""
        from wordtally.inputs.finding.archives import Search, as_archive

        search = Search(rules, place, above, self.options.errors == "skip")
        self.archives.setdefault(key, (as_archive(source), []))[1].append((search, self.input))

    def _add_members(self, archive: Source, searches: "list[tuple[Search, Input]]") -> None:
        from wordtally.inputs.finding.archives import Pass, is_zip, listed_members

        search, self.input = searches[0]
        if archive.size is None and not is_url(archive.address):
            raise InputError(f"{archive.name}: an archive must be a file, not a pipe")
        # Documents are numbered in the order of their names, which only a listing can tell.
        needs_list = self.options.by_document or len(searches) > 1
        if not (archive.is_seekable or is_zip(archive) or needs_list):
            reach = SURVEYED_BYTES if len(self.archives) <= SURVEYED_ARCHIVES else 0
            is_tight = self._budget() < AMPLE_BUDGET and not self.options.input_format
            if contents := Pass(archive, self._room()).survey(
                search, float("inf") if is_tight else reach
            ):
                self._take(archive._replace(contents=contents), object())
                return
        earlier, self.seen = self.seen, set()
        for search, self.input in searches:
            room = self._room() - self.memory
            for source in listed_members(archive, search, self.omissions, room, self._reserve):
                assert source.member
                self._take(source, source.member.offset)
        self.seen = earlier

    def found(self) -> Found:
        self.seen.clear()
        for archive, searches in self.archives.values():
            self._add_members(archive, searches)
        sources, self.sources = datasets.data_only(all_sources := self.sources), []
        skipped = self.omissions.skipped + len(all_sources) - len(sources)
        del all_sources
        for source, key in self.outputs:
            self.guard.check_found(source, key, sources)
        if name := next((it.name for it in self.unmatched if not it.matches), None):
            filtered = self.options.include or self.options.exclude
            hint = "; check --include and --exclude" if filtered else ""
            raise InputError(f"{name}: it matches no file{hint}")
        sources.sort(key=itemgetter(0))
        for number, source in enumerate(sources):
            sources[number] = new_source((*source[:6], number, *source[7:]))
        return Found(sources, sorted(self.omissions.left_out), skipped, self.memory)


def _folder(path: str) -> str:
    return path if not path or path.endswith("/") else path + "/"


def find_sources(paths: Sequence[str], options: Options) -> Found:
    """Find the files that these paths, folders, globs and URLs, and --files-from, lead to."""
    finder = Finder(options)
    finder.guard.check_options()
    for path in _inputs(paths, options):
        finder.add(path)
    return finder.found()


def _inputs(paths: Sequence[str], options: Options) -> Iterator[str]:
    yield from paths
    if options.files_from is not None:
        from wordtally.inputs.finding.lists import listed_paths

        yield from listed_paths(options.files_from)
