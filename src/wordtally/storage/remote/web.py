"""Files on web servers.

fsspec's own HTTP client is not used: it reports every failure as a missing file, ends any download
after five minutes, and takes the whole file for a range if a server ignores the request for one.
"""

import os
import re
import zlib
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing
from functools import cache, partial
from http.client import responses
from itertools import chain
from typing import Any
from urllib.parse import unquote

import urllib3
from urllib3.exceptions import HTTPError, MaxRetryError, NewConnectionError, ProtocolError

from wordtally.compression import decompress, split_extensions
from wordtally.errors import reason
from wordtally.storage.remote.base import Listed, Missing, Passing, Remote, RemoteError
from wordtally.storage.remote.urls import public
from wordtally.version import VERSION

CONNECT_SECONDS = 15.0
SILENT_SECONDS = 60.0  # a download may take any time, as long as bytes keep coming
PASSING_STATUSES = (408, 425, 429, 500, 502, 503, 504)
CONTENT_CODECS = {"gzip": "gzip", "x-gzip": "gzip", "deflate": "deflate", "zstd": "zstd"}
PARTIAL, PAST_THE_END = 206, 416
READ = 256 << 10


@cache
def _connections(_process: int) -> urllib3.PoolManager:
    """Return the open connections of a process. A forked worker must not share its parent's."""
    return urllib3.PoolManager(maxsize=8)


def _refusal(response: Any) -> RemoteError:
    cause = f"HTTP {response.status} {responses.get(response.status, '')}".strip()
    if response.status not in PASSING_STATUSES:
        return Missing(cause) if response.status in (404, 410) else RemoteError(cause)
    failure, asked = Passing(cause), response.headers.get("Retry-After", "")
    failure.pause = float(asked) if asked.isdecimal() else 0.0
    return failure


def _version(response: Any) -> str:
    return str(response.headers.get("ETag") or response.headers.get("Last-Modified") or "")


def _encoding(response: Any) -> str:
    return str(response.headers.get("Content-Encoding", "")).lower().replace("identity", "")


def _served_range(response: Any) -> tuple[int, int] | None:
    """Return where a partial answer starts and the size of the whole file, if it is one."""
    found = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
    if response.status != PARTIAL or not found or _encoding(response):
        return None
    return int(found[1]), int(found[2])


class Download(Remote):
    """A file on a web server. It has a size only if the server can give ranges of it."""

    def explained(self, error: Exception) -> RemoteError:
        if isinstance(error, MaxRetryError) and error.reason:
            error = error.reason
        if isinstance(error, NewConnectionError):
            return Passing(f"cannot connect: {reason(error.__cause__ or error)}")
        if isinstance(error, urllib3.exceptions.TimeoutError):
            return Passing("the server did not answer in time")
        if isinstance(error, ProtocolError):
            return Passing("the connection broke before the file had come")
        if isinstance(error, HTTPError) and isinstance(error, ValueError):
            return RemoteError("it is not a valid URL")
        return super().explained(error)

    def get(self, span: str = "") -> Any:
        """Send a request, and return the response with its body still to be read."""
        headers = urllib3.make_headers(user_agent=f"wordtally/{VERSION}")
        headers["Accept-Encoding"] = "identity"
        address = urllib3.util.parse_url(self.url)
        if address.auth:
            user, _, password = map(unquote, address.auth.partition(":"))
            headers["Authorization"] = "Basic " + b64encode(f"{user}:{password}".encode()).decode()
        if span:
            headers["Range"] = f"bytes={span}"
        response = _connections(os.getpid()).request(
            "GET",
            address._replace(auth=None).url,
            headers=headers,
            preload_content=False,
            decode_content=False,
            timeout=urllib3.Timeout(connect=CONNECT_SECONDS, read=SILENT_SECONDS),
            # It follows redirects, and keeps the login from other hosts. Retrying is left to us.
            retries=urllib3.Retry(
                None, connect=0, read=0, other=0, redirect=10, respect_retry_after_header=False
            ),
        )
        if response.status in (200, 203, 204) or (
            span and response.status in (PARTIAL, PAST_THE_END)
        ):
            return response
        response.close()
        raise _refusal(response)

    def describe(self) -> Listed:
        def ask() -> Listed:
            # Not HEAD, which a signed URL refuses, and which does not prove that ranges work.
            with closing(self.get("0-0")) as response:
                if response.status == PAST_THE_END:
                    return Listed("", False, 0, "")
                if served := _served_range(response):
                    response.read(2)  # so that the connection can be used again
                return Listed("", False, served[1] if served else None, _version(response))

        return self.retried(ask)

    def read(self, start: int, end: int) -> bytes:
        parts = []
        while start < end:  # a server may give less than was asked for
            part, size = self.retried(partial(self._fetch, start, end))
            parts.append(part)
            start, end = start + len(part), min(end, size)
        return b"".join(parts)

    def _fetch(self, start: int, end: int) -> tuple[bytes, int]:
        """Return the first bytes of a range, and the size of the whole file."""
        with closing(self.get(f"{start}-{end - 1}")) as response:
            if response.status == PAST_THE_END:
                return b"", 0
            served = _served_range(response)
            if served is None or served[0] != start:
                raise RemoteError("the server no longer gives ranges of it")
            data = response.read(end - start + 1)
            if not 0 < len(data) <= end - start:
                raise Passing("the server gave another range than was asked for")
            return data, served[1]

    def chunks(self) -> Iterator[bytes]:
        with closing(_Body(self)) as body:
            chunks: Iterator[bytes] = iter(lambda: self.retried(body.next), b"")
            first = next(chunks, b"")
            chunks = chain([first], chunks)
            if not first or not (codec := self._content_codec(body.encoding, first)):
                yield from filter(None, chunks)
                return
            try:
                yield from filter(None, decompress(chunks, codec))
            except (RemoteError, MemoryError):
                raise
            except Exception:
                raise RemoteError(f"the server sent damaged {codec} data") from None

    def _content_codec(self, encoding: str, head: bytes) -> str | None:
        """Return the codec that the server added, which is not that of a `.gz` sent as it is."""
        if not encoding:
            return None
        if not (codec := CONTENT_CODECS.get(encoding)):
            raise RemoteError(
                f"the server sends it in the encoding {encoding!r}, which is not read"
            )
        if codec != split_extensions(public(self.url))[1]:
            return codec
        if codec != "gzip":
            return None
        inner = self.once(lambda: zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(head, 2))
        return codec if inner == head[:2] else None  # it was compressed twice


class _Body:
    """The bytes of a download. If the connection breaks, it goes on from a new one."""

    def __init__(self, download: Download) -> None:
        self.download, self.encoding = download, ""
        self.response: Any = None
        self.given = self.checksum = 0

    def next(self) -> bytes:
        try:
            if self.response is None:
                self._connect()
            chunk: bytes = self.response.read(READ)
        except BaseException:
            self.close()
            raise
        self.given, self.checksum = self.given + len(chunk), zlib.crc32(chunk, self.checksum)
        return chunk

    def _connect(self) -> None:
        """Start again, and pass over what was already given, which must be the same."""
        self.response = self.download.get()
        self.encoding = _encoding(self.response)
        left, checksum = self.given, 0
        while left and (chunk := self.response.read(min(left, READ))):
            left, checksum = left - len(chunk), zlib.crc32(chunk, checksum)
        if left or checksum != self.checksum:
            raise RemoteError("it changed while it was being fetched")

    def close(self) -> None:
        if self.response is not None:
            self.response.close()
        self.response = None
