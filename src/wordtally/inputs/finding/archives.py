"""Archives as trees: their members, under the same rules as the files of a folder."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from wordtally._native.core.tuples import NamedTuple
from wordtally.compression import codec_of
from wordtally.errors import InputError
from wordtally.inputs.choice import named_format
from wordtally.inputs.decoding import held_whole
from wordtally.inputs.finding import datasets
from wordtally.inputs.finding.rules import Place, Rules
from wordtally.inputs.finding.tar import tar_entries
from wordtally.inputs.finding.walk import ARCHIVE, FILE, FOLDER, LINK, Entry, Omissions, Tree, Walk
from wordtally.inputs.readers import Forward, Window
from wordtally.inputs.sources import (
    SMALL_MEMBER,
    Member,
    Opened,
    Source,
    carrying,
    check_expansion,
    cut_short,
    new_source,
    plain_chunks,
)
from wordtally.storage.files import Reader, RemoteReader

SHORT_ENDS = {"tgz": "gzip", "tbz": "bzip2", "tbz2": "bzip2", "txz": "xz", "tzst": "zstd"}
MOST_HOPS = 40  # links that may lead to further links, as on Linux


class Search(NamedTuple):
    """What is wanted of an archive."""

    rules: Rules
    place: Place
    above: str  # the archive's path, as the rules see it
    is_lenient: bool  # leave out a member that cannot be read, as --errors skip does


class Contents(NamedTuple):
    """What is known of a compressed tar: a list of the members that are wanted, or a search."""

    listed: tuple[Source, ...] = ()
    search: Search | None = None
    examples: tuple[Source, ...] = ()  # a member in each format that has been seen
    is_surveyed: bool = True  # no member has another format


def as_archive(source: Source) -> Source:
    return source._replace(codec=source.codec or SHORT_ENDS.get(source.path.lower().split(".")[-1]))


def is_zip(archive: Source) -> bool:
    return archive.path.lower().endswith(".zip")


class _Names:
    """A set of names in 8 bytes each, since an archive may stream millions of them."""

    def __init__(self) -> None:
        self.buckets: defaultdict[int, bytearray] = defaultdict(bytearray)

    def __contains__(self, name: str) -> bool:
        code = hash(name)
        return code.to_bytes(8, signed=True) in self.buckets[code & 0xFFF]

    def add(self, name: str) -> bool:
        """Add a name, and return whether it is new."""
        code = hash(name)
        digest, bucket = code.to_bytes(8, signed=True), self.buckets[code & 0xFFF]
        if digest in bucket:
            return False
        bucket += digest
        return True


class _ArchiveTree(Tree):
    """An archive's entries, all at once. The facts of each are (its own path, the archive's facts).

    With `aliases`, it holds only what lies at their keys, under the paths of the links to them.
    """

    def __init__(self, listing: Callable[[], Iterable[Entry]]) -> None:
        self.listing = listing
        self.targets: dict[str, str] = {}  # of the links
        self.aliases: dict[str, list[str]] = {}
        self.met: set[str] = set()  # the keys of aliases that exist

    def entries(self, folder: str, deep: bool) -> Iterator[Entry]:
        for path, kind, facts in self.listing():
            if kind is FOLDER:
                continue
            if path.startswith((".", "/")) or "/." in path or "//" in path:
                path = _normal(path)
            path = path or "unnamed"
            if kind is LINK:
                self.targets[path] = facts
            if not self.aliases:
                yield path, kind, (path, facts)
                continue
            target = path
            while target:
                for link in self.aliases.get(target, ()):
                    self.met.add(target)
                    yield link + path[len(target) :], kind, (path, facts)
                target = target.rpartition("/")[0]

    def resolve(self, path: str) -> str | None:
        """Return where a path leads, or None if that is out of the archive or round in a loop."""
        done: list[str] = []
        left, hops = path.split("/")[::-1], 0
        while left:
            if (name := left.pop()) == "..":
                if not done:
                    return None
                done.pop()
            elif name not in ("", "."):
                here = "/".join([*done, name])
                target = self.targets.get(here)
                if target is None or (target[:1] == "\0" and _normal(target[1:]) == here):
                    done.append(name)
                    continue
                if (hops := hops + 1) > MOST_HOPS or target.startswith("/"):
                    return None
                if target.startswith("\0"):  # a hard link
                    done, target = [], _normal(target[1:])
                left += target.split("/")[::-1]
        return "/".join(done)


def _normal(path: str) -> str:
    """Return the path at which a member would be unpacked: never above the archive's root."""
    return posixpath.normpath("/" + path).lstrip("/")


def _wanted(
    archive: Source, listing: Callable[[], Iterable[Entry]], search: Search, omissions: Omissions
) -> Iterator[tuple[str, Any]]:
    """Yield the name and the facts of each member that is read, once, in the archive's order.

    A member that only a link leads to comes last, and costs another pass.
    """
    tree, taken, followed = _ArchiveTree(listing), _Names(), {""}
    walk, expanded = Walk(tree, search.rules, omissions, search.above), 0
    while True:
        links: dict[str, str] = {}
        unmet = dict(tree.aliases)
        for path, kind, (own, facts), _ in walk.files(search.place):
            name = f"{archive.name}/{path}"
            if kind is LINK:
                links[path] = own
                continue
            problem = facts if isinstance(facts, str) else facts[5] if len(facts) > 3 else ""
            if kind is ARCHIVE:
                problem = "an archive within an archive is not read; unpack the outer one"
            if problem and kind in (FILE, ARCHIVE) and not search.is_lenient:
                raise InputError(f"{name}: {problem}, or leave this out with --exclude")
            if problem:
                omissions.left_out.append(f"{name} ({problem.partition(';')[0]})")
            elif taken.add(own):
                expanded += facts[1]
                check_expansion(name, expanded, archive.size or expanded)
                yield name, facts
            elif not tree.aliases:
                raise InputError(
                    f"{name}: the archive holds two members of this name;"
                    " unpack it, or leave them out with --exclude"
                )
        for target in unmet.keys() - tree.met:
            omissions.left_out += (f"{archive.name}/{it} (a broken link)" for it in unmet[target])
        followed |= {*unmet, *(folder for folder, place in walk.places.items() if place)}
        tree.aliases = {}
        for path, own in links.items():
            if (end := tree.resolve(own)) is None:
                omissions.left_out.append(f"{archive.name}/{path} (a link out of the archive)")
            elif end not in followed and end not in taken:
                tree.aliases.setdefault(end, []).append(path)
        if not tree.aliases:
            return
        walk = Walk(tree, search.rules, Omissions(), search.above)


def _source(archive: Source, name: str, facts: Sequence[Any], carried: Reader | None) -> Source:
    offset, size, stamp = facts[:3]
    extent, method = (facts[3], facts[4]) if len(facts) > 3 else (size, None)
    member = tuple.__new__(Member, (archive, offset, extent, method, carried))
    address, base = archive.address, archive.base
    return new_source(
        (name, address, size, stamp, codec_of(name), None, 0, None, base, member, None)
    )


@contextmanager
def _tar_reader(archive: Source, window: int) -> Iterator[Reader]:
    if not archive.is_seekable:
        with Forward(partial(plain_chunks, archive, window)) as stream:
            yield stream
        return
    with Opened(archive) as reader:
        if isinstance(reader, RemoteReader):
            reader.horizon = archive.size or 0
        yield reader


def listed_members(
    archive: Source,
    search: Search,
    omissions: Omissions,
    room: int,
    reserve: Callable[[int], object],
) -> Iterator[Source]:
    """Yield the members as sources that any worker can open.

    `room` is the memory that is left, and `reserve` is told of what listing is about to take.
    """
    if not is_zip(archive):
        with _tar_reader(archive, room) as reader:
            listing = partial(tar_entries, reader, archive.name)
            for name, facts in _wanted(archive, listing, search, omissions):
                yield _source(archive, name, facts, None)
        return
    from wordtally.inputs.finding.zip import zip_entries

    # A zip is listed at its end. So one from a server that gives no ranges must be held.
    held = None if archive.size is not None else held_whole(archive, room // 2).getvalue()
    sized = archive if held is None else archive._replace(size=len(held))
    with Opened(archive) if held is None else Reader(held) as reader:
        listing = partial(zip_entries, reader, sized.size or 0, archive.name, reserve)
        for name, facts in _wanted(sized, listing, search, omissions):
            carried = None if held is None else Reader(reader.read(facts[0], facts[3]))
            yield _source(archive, name, facts, carried)


class Pass:
    """One pass through a tar that has no ranges. Members are read as it comes to them."""

    def __init__(self, archive: Source, window: int) -> None:
        self.archive, self.omissions = archive._replace(contents=None), Omissions()
        self.fetched = 0
        self.reader = Forward(partial(plain_chunks, self.archive, window, self._advance))

    def _advance(self, size: int) -> None:
        self.fetched += size

    def _found(self, search: Search) -> Generator[tuple[str, Any], None, None]:
        archive = self.archive
        listing = partial(tar_entries, self.reader, archive.name)
        with self.reader:
            for name, facts in _wanted(archive, listing, search, self.omissions):
                if archive.size is None:  # then only the bytes that have come can be compared
                    check_expansion(name, facts[0], self.fetched)
                yield name, facts

    def survey(self, search: Search, reach: float) -> Contents | None:
        """Note the formats of the members that start within `reach` bytes, or of the first.

        Returns None if the archive must be listed: it has no member, or it holds a dataset.
        """
        examples: dict[str | None, Source] = {}
        with closing(self._found(search)) as found:
            for name, facts in found:
                if datasets.may_belong(name):
                    return None
                if (format := named_format(name)) not in examples:
                    examples[format] = Source(name, "", 0)
                if facts[0] + facts[1] > reach:
                    return Contents((), search, tuple(examples.values()), False)
        return Contents((), search, tuple(examples.values())) if examples else None

    def members(self, search: Search) -> Iterator[Source]:
        """Yield the members. A large one must be read before the next is asked for."""
        for name, facts in self._found(search):
            yield _source(self.archive, name, facts, self._carried(name, facts[0], facts[1]))

    def reached(self, members: Iterable[Source]) -> Iterator[Source]:
        """Yield members that were listed before, given in the archive's order, with their bytes."""
        with self.reader:
            for source in members:
                assert source.member
                yield carrying(source, self._carried(source.name, *source.member[1:3]))
            self.reader.finish()

    def _carried(self, name: str, offset: int, size: int) -> Reader:
        if size > SMALL_MEMBER:
            return Window(self.reader, offset, size)
        if len(data := self.reader.part(offset, size)) < size:
            raise cut_short(name)
        return Reader(data)
