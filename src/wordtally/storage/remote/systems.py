"""Files and folders on the file systems of fsspec, such as S3, HDFS and FTP."""

import os
import posixpath
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from wordtally.errors import UsageError, import_extra, missing_extra, reason
from wordtally.storage.remote.base import STEP, Listed, Missing, Passing, Remote, RemoteError
from wordtally.storage.remote.urls import is_url, links, local_path, public, without_secrets

VERSION_KEYS = ("ETag", "etag", "generation", "mtime", "LastModified", "modify", "created")
USUAL_PORTS = {"ftp": ":21", "sftp": ":22", "hdfs": ":8020"}

# fsspec opens a new connection for each use of some file systems, such as FTP. We keep them here.
_kept = threading.local()


def _system_class(link: str) -> Any:
    fsspec = import_extra("fsspec", "remote")
    scheme = link.partition("://")[0]
    try:
        return fsspec.get_filesystem_class(scheme)
    except (ImportError, ValueError) as error:
        if isinstance(error, ImportError) and scheme in ("s3", "s3a"):
            raise missing_extra("s3fs", "s3") from None
        raise UsageError(f"{public(link)}: {without_secrets(reason(error), link)}") from None


def _protocols(system: Any) -> tuple[str, ...]:
    return (system.protocol,) if isinstance(system.protocol, str) else tuple(system.protocol)


def canonical(url: str) -> str:
    """Return the one spelling that all URLs of a file share; its path, if it is a local file."""
    named = [link for link in links(url) if "://" in link or "." in link or "/" in link]
    link = local_path(named[-1])
    if not is_url(link):
        return link
    system, link = _system_class(link), public(link)
    protocol, path = _protocols(system)[0], system._strip_protocol(link)
    host = link.partition("://")[2].partition("/")[0]
    if path.lstrip("/").startswith(host):  # an object store, where each spelling is another key
        return f"{protocol}://{path.strip('/')}"
    host = host.rpartition("@")[2].lower().removesuffix(USUAL_PORTS.get(protocol, ""))
    return f"{protocol}://{host}{posixpath.normpath('/' + path.lstrip('/'))}".rstrip("/")


def _listed(name: str, info: dict[str, Any]) -> Listed:
    version = next((str(info[key]).strip('"') for key in VERSION_KEYS if info.get(key)), "")
    size = info.get("size", info.get("Size"))
    kind = info.get("type", "file")
    is_special = kind not in ("file", "directory")
    return Listed(
        name, kind == "directory", None if size is None else int(size), version, is_special
    )


class Stored(Remote):
    """A file or a folder on a file system."""

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self._opened: tuple[Any, str] | None = None
        found = re.match(r"[^:/]+://[^/]*", url) if len(links(url)) == 1 else None
        self._server = found and f"{os.getpid()} {found[0]}"

    def _open(self) -> tuple[Any, str]:
        if self._opened is None:
            kept = vars(_kept)
            if system := kept.get(self._server or ""):
                self._opened = system, system._strip_protocol(self.url)
            else:
                for link in filter(is_url, links(self.url)):
                    _system_class(link)
                self._opened = import_extra("fsspec", "remote").core.url_to_fs(self.url)
                if self._server and not self._opened[0].cachable:
                    kept[self._server] = self._opened[0]
        return self._opened

    @property
    def system(self) -> Any:
        """The file system. Reaching it may fail, so use it within `once` or `retried`."""
        return self._open()[0]

    @property
    def path(self) -> str:
        return self._open()[1]

    @property
    def is_s3(self) -> bool:
        return "s3" in _protocols(self.system) and hasattr(self.system, "call_s3")

    def explained(self, error: Exception) -> RemoteError:
        if isinstance(error, RemoteError):
            return error
        kind, answer = type(error).__name__, getattr(error.__cause__, "response", None)
        code = answer.get("Error", {}).get("Code") if isinstance(answer, dict) else None
        if code == "NoSuchBucket":
            return Missing("there is no such bucket")
        if kind == "NoCredentialsError":
            return RemoteError(
                "no credentials were found; set AWS_PROFILE or AWS_ACCESS_KEY_ID,"
                " or FSSPEC_S3_ANON=true for a public bucket"
            )
        failure = super().explained(error)
        if kind in ("error_temp", "error_reply"):  # FTP's, after which the connection is unsure
            failure = Passing(*failure.args)
        if isinstance(failure, Passing):
            vars(_kept).pop(self._server or "", None)
            self._opened = None
        return failure

    def inside(self, name: str) -> str:
        """Return the URL of something in this folder, with the same login, query and chain."""
        chain = links(self.url)
        at = next(index for index, link in enumerate(chain) if "://" in link)
        folder, *query = re.split(r"(?=\?[\w.-]+=)", chain[at], maxsplit=1)
        chain[at] = "".join([folder, "" if folder.endswith("/") else "/", name, *query])
        return "::".join(chain)

    def describe(self) -> Listed:
        def ask() -> Listed:
            self.system.invalidate_cache()
            return _listed("", self.system.info(self.path))

        if (item := self.retried(ask)).is_special:
            raise RemoteError("it is a link or a device, which this file system does not follow")
        return item

    def exists(self) -> bool:
        try:
            self.describe()
        except Missing:
            return False
        return True

    def read(self, start: int, end: int) -> bytes:
        def fetch() -> bytes:
            try:
                return bytes(self.system.cat_file(self.path, start=start, end=end))
            except OSError as error:
                if "InvalidRange" in str(error.__cause__):  # S3's answer past the end of a file
                    return b""
                raise

        return self.retried(fetch) if start < end else b""

    def chunks(self) -> Iterator[bytes]:
        file = self.retried(lambda: self.system.open(self.path, "rb", block_size=STEP))
        try:
            while chunk := self.once(partial(file.read, STEP)):
                yield chunk
        finally:
            with suppress(Exception):
                file.close()

    def listing(self, deep: bool) -> Iterator[Listed]:
        """List this folder. If `deep`, the files of its subfolders may come in their place."""
        if self.retried(lambda: self.is_s3):
            yield from self._pages(deep)
            return

        def ask() -> Any:
            self.system.invalidate_cache()
            return self.system.ls(self.path, detail=True)

        for info in self.retried(ask):
            name = info["name"].rstrip("/")
            if name.lstrip("/") != self.path.strip("/"):  # some list the folder's own marker
                yield _listed(name.rpartition("/")[2], info)

    def _pages(self, deep: bool) -> Iterator[Listed]:
        """List S3 a page at a time. s3fs would hold the whole listing, at a kilobyte for each."""
        bucket, _, prefix = self.path.partition("/")
        prefix = prefix.rstrip("/") + "/" if prefix else ""
        request = {"Bucket": bucket, "Prefix": prefix, **self.system.req_kw}
        request |= {} if deep else {"Delimiter": "/"}
        while True:
            page = self.retried(partial(self.system.call_s3, "list_objects_v2", **request))
            for folder in page.get("CommonPrefixes", ()):
                if name := folder["Prefix"][len(prefix) : -1]:
                    yield Listed(name, True, 0, "")
            for item in page.get("Contents", ()):
                if not item["Key"].endswith("/"):  # the marker of a folder
                    yield _listed(item["Key"][len(prefix) :], item)
            if not page.get("IsTruncated"):
                return
            request["ContinuationToken"] = page["NextContinuationToken"]

    def make_folder(self) -> None:
        """Make this folder, on a file system that has folders. No bucket is ever made."""

        def make() -> None:
            if not self.system.async_impl:  # the object stores are those that are asynchronous
                self.system.makedirs(self.path, exist_ok=True)

        self.retried(make)

    def write(self, data: bytes) -> None:
        """Write a small file of our own in one step."""
        self.retried(lambda: self.system.pipe_file(self.path, data))

    def remove(self, recursive: bool = False) -> None:
        """Remove a file or a folder of our own, if that can be done."""
        with suppress(Exception):
            self.system.invalidate_cache()
            if recursive:
                self.system.rm(self.path, recursive=True)
            else:
                self.system.rm_file(self.path)
