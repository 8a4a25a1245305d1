"""The remote component by itself. tests/inputs/test_urls.py has whole jobs."""

import gzip
import os
import random
import socket
from pathlib import Path

import fsspec
import pytest
from fsspec.implementations.local import LocalFileSystem
from servers import ftp_server, web_server

from wordtally.storage.remote import (
    Missing,
    RemoteError,
    base,
    is_url,
    public,
    remote,
    stored,
    upload,
    uploads,
    web,
)
from wordtally.storage.remote.systems import canonical

DATA = random.Random(0).randbytes(700_000)


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(base, "PAUSES", (0, 0, 0))
    monkeypatch.setattr(web, "SILENT_SECONDS", 0.5)
    with web_server() as server:
        yield server


def test_what_is_a_url():
    assert all(map(is_url, ["s3://b/k", "zip://*.txt::c.zip", "simplecache::s3://b/k"]))
    assert not any(map(is_url, ["C:\\x", "C://x", "a/b://c", "://x", "a b://c", "-"]))


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("http://user:SECRET@h:80/a.txt?sig=TOKEN#x", "http://h:80/a.txt"),
        ("https://TOKEN@h/a?TOKEN", "https://h/a"),
        ("http://user:SE/CR@ET@h/a", "http://h/a"),
        ("ftp://user:S@CRET@h/a@b", "ftp://h/a@b"),
        ("s3://KEY:SE/CRET@b/k?versionId=1", "s3://b/k"),
        ("zip://a.txt::https://u:SECRET@h/c.zip?a=b", "zip://a.txt::https://h/c.zip"),
        *((url, url) for url in ["s3://b/a?.txt", "abfs://box@account/a", "hdfs://h:80/a@b"]),
        *((url, url) for url in ["http://[::1]:80/a@b", "a?b=c"]),
    ],
)
def test_the_public_form_of_a_url(url, shown):
    assert public(url) == shown


def test_the_spellings_of_one_file():
    assert canonical("s3a://b/k") == canonical("simplecache::s3://b/k/") != canonical("s3://b/K")
    assert canonical("ftp://u:p@HOST:21/a/../b") == canonical("ftp://host/b")
    assert canonical("ftp://host/b") != canonical("ftp://other/b")
    assert canonical("zip://a::c.zip") == canonical("simplecache::file://c.zip") == "c.zip"


@pytest.mark.parametrize("fault", [None, 503, 429, "cut", "stall", "slow"])
def test_a_passing_failure_is_retried(site, fault):
    file = remote(site.put("a", DATA))
    site.faults[:] = [fault]
    assert file.read(5, 600_000) == DATA[5:600_000]
    site.faults[:] = [fault]
    assert b"".join(file.chunks()) == DATA


def test_ranges(site):
    file, site.longest_range = remote(site.put("a", DATA)), 100_000
    assert file.describe().size == len(DATA)
    assert file.read(1, 10**7) == DATA[1:]
    assert file.read(10**7, 10**8) == b""
    site.has_ranges = False
    assert file.describe().size is None
    with pytest.raises(RemoteError, match="no longer"):
        file.read(1, 9)


@pytest.mark.parametrize(("status", "requests"), [(401, 1), (403, 1), (404, 1), (503, 4)])
def test_the_real_cause(site, status, requests):
    site.faults[:] = [status] * 9
    with pytest.raises(RemoteError, match=f"^HTTP {status} "):
        remote(site.put("a", "a")).describe()
    assert len(site.requests) == requests


@pytest.mark.usefixtures("site")
def test_a_refused_connection():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(RemoteError, match="cannot connect"):
            remote(f"http://127.0.0.1:{closed.getsockname()[1]}/a").describe()


def test_a_file_that_changes_between_attempts(site):
    site.faults[:] = ["cut", lambda: site.put("a", DATA[::-1]) and None]
    with pytest.raises(RemoteError, match="changed"):
        list(remote(site.put("a", DATA)).chunks())


@pytest.mark.parametrize(("name", "layers"), [("a.txt", 0), ("a.gz", 0), ("a.gz", 1)])
def test_content_encoding(site, name, layers):
    stored_bytes = gzip.compress(DATA) if name == "a.gz" else DATA
    sent = gzip.compress(stored_bytes) if layers or name == "a.txt" else stored_bytes
    site.headers["Content-Encoding"] = "gzip"
    file = remote(site.put(name, sent))
    assert file.describe().size is None
    assert b"".join(file.chunks()) == stored_bytes


def test_a_login_follows_a_redirect_only_to_the_same_server(site):
    with web_server() as other:
        site.redirects.update(a="/b", b=other.put("c", "c"))
        assert b"".join(remote(f"http://me:p%40ss@{site.host}/a").chunks()) == b"c"
        assert [headers["Authorization"] for _, headers in site.requests] == [
            "Basic bWU6cEBzcw=="
        ] * 2
        assert "Authorization" not in other.requests[0][1]


def test_the_parts_of_an_upload_hold_two_tebibytes():
    sizes = [uploads.part_size(number) for number in range(uploads.MOST_PARTS)]
    assert min(sizes) >= 5 << 20
    assert max(sizes) <= 5 << 30
    assert sum(sizes) >= 2 << 40
    assert sum(size for size in sizes if size <= 16 << 20) >= 100 << 30


@pytest.mark.parametrize("is_scratch", [False, True])
def test_parts_grow(s3, monkeypatch, is_scratch):
    monkeypatch.setattr(uploads, "part_size", lambda number: 5 + number << 20)
    file = upload("s3://bucket/grown", is_scratch)
    for _ in range(24):
        file.write(DATA)
    file.commit()
    info = stored("s3://bucket/grown").describe()
    assert (info.size, info.version[-2:]) == (24 * len(DATA), "-3")  # and not four of 5 MiB
    assert remote("s3://bucket/grown").read(23 * len(DATA), 10**9) == DATA
    assert remote("s3://bucket/grown").read(10**8, 10**9) == b""


def test_a_missing_bucket_is_found_before_any_write(s3):
    with pytest.raises(Missing, match="no such bucket"):
        upload("s3://absent/out")


class NoCommit(LocalFileSystem):
    """Like HDFS: it ignores `autocommit`, and renames only to a name that is free."""

    protocol = "nocommit"

    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(path.removeprefix("nocommit://"))

    def _open(self, path, mode="rb", **_):
        return open(path, mode)

    def mv(self, old, new):
        if not os.path.exists(new):
            os.rename(old, new)


@pytest.fixture(params=["s3", "nocommit", "ftp", "memory"])
def folder(request):
    os.mkdir("served")
    if request.param == "ftp":
        with ftp_server(Path("served").resolve(), "me", "SECRET") as host:
            yield f"ftp://me:SECRET@{host}"
    elif request.param == "nocommit":
        fsspec.register_implementation("nocommit", NoCommit, clobber=True)
        yield "nocommit://served"
    else:
        request.getfixturevalue("s3")
        yield f"{request.param}://bucket/{os.urandom(4).hex()}"


def test_a_file_is_whole_or_untouched(folder):
    for content, is_committed, expected in [
        (b"old", True, b"old"),
        (DATA * 9, False, b"old"),
        (DATA * 9, True, DATA * 9),
        (b"", True, b""),
    ]:
        file = upload(f"{folder}/out")
        file.write(content)
        if is_committed:
            file.commit()
        file.discard()
        assert b"".join(remote(f"{folder}/out").chunks()) == expected
        assert [item.name for item in stored(folder).listing(deep=False)] == ["out"]
    if folder.startswith("s3"):
        pending = stored(folder).system.call_s3("list_multipart_uploads", Bucket="bucket")
        assert not pending.get("Uploads")
