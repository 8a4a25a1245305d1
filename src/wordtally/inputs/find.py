"""From paths, folders, globs and URLs to the list of sources."""

import errno
import os
import stat
from collections import deque
from collections.abc import Sequence
from fnmatch import fnmatchcase

from wordtally.compression import split_extensions
from wordtally.errors import Error, InputError, UsageError
from wordtally.inputs.blocks import MARK
from wordtally.inputs.sources import STDIN, Source, local_source, raw_chunks, remote_stamp
from wordtally.options import Options
from wordtally.storage.files import filesystem, is_url, unreadable
from wordtally.storage.marks import may_be_output
from wordtally.storage.scratch import PREFIX


def _file_key(status: os.stat_result) -> int:
    return status.st_dev << 64 | status.st_ino  # one number, since a job may hold millions


def identity(path: str | int) -> int | None:
    """What makes a regular file the same file, whatever its name."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return _file_key(status) if stat.S_ISREG(status.st_mode) else None


def _has_wildcard(path: str) -> bool:
    return any(character in path for character in "*?[")


def _matches(relative: str, globs: Sequence[str]) -> bool:
    name = relative.rpartition("/")[2]
    return any(
        fnmatchcase(text, form)
        for glob in globs
        for form in {glob, glob.replace("**/", "").removeprefix("./").removesuffix("/")}
        for text in (name, relative)
    )


class Finder:
    """Collects each real file once."""

    def __init__(self, options: Options) -> None:
        self.options, self.here = options, ""
        self.sources: list[Source] = []
        self.left_out: list[str] = []
        self.seen: set[object] = set()
        self.matched = 0
        written = [path for path in (options.output, options.stats, options.plot) if path]
        files = (identity(1 if path == "-" else path) for path in written)
        self.written = {*written, *files} - {None, "-"}
        self.replaced = {identity(path) for path in written if path != "-"}

    def is_wanted(self, relative: str, is_folder: bool = False) -> bool:
        if self.options.exclude and _matches(relative, self.options.exclude):
            return False
        return is_folder or not self.options.include or _matches(relative, self.options.include)

    def add(self, path: str) -> None:
        before = self.matched
        try:
            if path == STDIN:
                self._add(Source(STDIN, STDIN, None), identity(0) or STDIN, named=True)
            elif is_url(path):
                self._add_url(path)
            elif _has_wildcard(path) and not os.path.lexists(path):
                import glob

                for match in sorted(glob.glob(path, recursive=True)):
                    if PREFIX not in match and self.is_wanted(match, os.path.isdir(match)):
                        self.add_local(match, named=False)
            else:
                self.add_local(path, named=True)
        except OSError as error:
            raise unreadable(error.filename or path, error) from None
        if self.matched == before:
            filtered = self.options.include or self.options.exclude
            hint = "; check --include and --exclude" if filtered else ""
            raise InputError(f"{path}: it matches no file{hint}")

    def add_local(self, path: str, named: bool) -> None:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            self._walk(path)
        else:
            self._add_file(path, status, named)

    def _add_file(self, path: str, status: os.stat_result, named: bool) -> None:
        if not named and not stat.S_ISREG(status.st_mode):
            self.left_out.append(f"{path} (not a regular file)")
            return
        if not path.startswith("/"):
            self.here = self.here or os.getcwd()
        location = path if path.startswith("/") else f"{self.here}/{path}"
        source = local_source(path, location, status, len(self.sources))
        self._add(source, _file_key(status), named)

    def _add(self, source: Source, key: object, named: bool) -> None:
        if key in self.written:
            if named:
                raise UsageError(f"{source.label} is an input, so it cannot also be the output")
            if key in self.replaced and not may_be_output(source.location):
                raise UsageError(
                    f"{source.label} is among the inputs, so it cannot also be the output;"
                    " to replace it, remove it first or leave it out with --exclude"
                )
            return
        self.matched += 1
        if key not in self.seen:
            self.seen.add(key)
            self.sources.append(source)

    def _walk(self, root: str) -> None:
        """Links come last, so that a file has its own name wherever it has one."""
        folders, links = [(root, "")], deque[tuple[str, str]]()
        visited = set()
        while folders or links:
            path, relative = folders.pop() if folders else links.popleft()
            try:
                status = os.stat(path)
            except OSError as error:
                if error.errno == errno.ELOOP:
                    self.left_out.append(f"{path} (a loop of links)")
                elif self.is_wanted(relative):
                    raise InputError(
                        f"{unreadable(path, error)}; leave it out with --exclude"
                    ) from None
                continue
            if not stat.S_ISDIR(status.st_mode):
                if self.is_wanted(relative):
                    self._add_file(path, status, named=False)
            elif _file_key(status) not in visited:
                visited.add(_file_key(status))
                self._check_shard_output(path, relative)
                for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
                    inner = f"{relative}/{entry.name}" if relative else entry.name
                    if entry.name.startswith((".", PREFIX)) or not self.is_wanted(inner, True):
                        continue
                    if entry.is_symlink():
                        links.append((entry.path, inner))
                    elif entry.is_dir():
                        folders.append((entry.path, inner))
                    elif self.is_wanted(inner):
                        self._add_file(entry.path, entry.stat(), named=False)

    def _check_shard_output(self, folder: str, relative: str) -> None:
        if self.options.shard and (output := self.options.output or "-") != "-":
            parent, name = os.path.split(os.path.realpath(output))
            is_read = not name.startswith(".") and self.is_wanted(os.path.join(relative, name))
            if is_read and parent == os.path.realpath(folder):
                raise UsageError(
                    f"{output} is in an input folder, where the other shards would count it;"
                    " write it elsewhere"
                )

    def _add_url(self, url: str) -> None:
        system, path = filesystem(url)
        is_web = url.startswith("http")
        try:
            system.invalidate_cache()
            named = is_web or not _has_wildcard(path)
            roots = {path: system.info(path)} if named else system.glob(path, detail=True)
            for root, info in sorted(roots.items()):
                if info["type"] != "directory":
                    name = root.rpartition("/")[2]
                    if named or (not name.startswith(".") and self.is_wanted(name)):
                        self._add_remote(
                            url if named else system.unstrip_protocol(root), info, named
                        )
                    continue
                for inner, details in sorted(system.find(root, detail=True).items()):
                    parts = inner[len(root) :].removeprefix("/").split("/")
                    if all(
                        part
                        and not part.startswith((".", PREFIX))
                        and self.is_wanted("/".join(parts[:depth]), depth < len(parts))
                        for depth, part in enumerate(parts, 1)
                    ):
                        self._add_remote(system.unstrip_protocol(inner), details, False)
        except Error:
            raise
        except Exception as error:
            raise unreadable(url, error) from None

    def _add_remote(self, url: str, info: dict[str, object], named: bool) -> None:
        is_web = url.startswith("http")  # a web server need not serve ranges
        size = None if is_web else int(str(info["size"]))
        codec = split_extensions(url.partition("?")[0] if is_web else url)[1]
        self._add(Source(url, url, size, remote_stamp(info), codec), url, named)


def _listed(options: Options) -> list[str]:
    if options.files_from is None:
        return []
    text = b"".join(raw_chunks(Source(options.files_from, options.files_from, None), 1 << 20))
    if text.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise InputError(f"{options.files_from}: the list of files is UTF-16; save it as UTF-8")
    text = text.removeprefix(MARK)
    names = text.split(b"\0") if b"\0" in text else text.splitlines()
    paths = [os.fsdecode(name) for name in names if name.strip()]
    if not paths:
        raise InputError(f"{options.files_from}: it lists no file")
    return [path if os.path.lexists(path) else path.strip() for path in paths]


def in_order(sources: list[Source]) -> list[Source]:
    sources.sort(key=lambda source: source.name)
    for number, source in enumerate(sources):
        sources[number] = Source(*source[:6], number)
    return sources


def find_sources(paths: Sequence[str], options: Options) -> tuple[list[Source], list[str]]:
    """The sources in order, and what was passed over."""
    finder = Finder(options)
    if options.files_from and identity(options.files_from) in finder.written:
        raise UsageError(f"{options.files_from} is an input, so it cannot also be the output")
    for path in [*paths, *_listed(options)]:
        finder.add(path)
    return in_order(finder.sources), finder.left_out
