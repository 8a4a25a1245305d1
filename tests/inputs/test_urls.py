"""Whole jobs on web servers, FTP and S3."""

import gzip
import io
import os
import socket
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import assert_refused, run, write
from servers import ftp_server, web_server

import wordtally as wt
from wordtally.storage.remote import base, web


@pytest.fixture(params=["ranges", "no ranges"])
def site(request, monkeypatch):
    monkeypatch.setattr(base, "PAUSES", (0, 0, 0))
    with web_server() as server:
        server.has_ranges = request.param == "ranges"
        yield server


def test_formats_over_http(site):
    pq.write_table(pa.table({"text": ["low tide", "low"]}), parquet := io.BytesIO())
    with zipfile.ZipFile(zipped := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", "low tide")
        archive.writestr("b.txt.gz", gzip.compress(b"low"))
    for name, data in {
        "d.jsonl": '{"text": "low tide low"}',
        "d.parquet": parquet.getvalue(),
        "d.txt.gz": gzip.compress(b"low tide low"),
        "d.zip": zipped.getvalue(),
    }.items():
        assert wt.count(site.put(name, data) + "?download=true") == {"low": 2, "tide": 1}
    assert wt.count(site.put("empty", "")) == {}


@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz"])
def test_a_file_sent_with_content_encoding(site, name):
    site.headers["Content-Encoding"] = "gzip"
    assert wt.count(site.put(name, gzip.compress(b"a a"))) == {"a": 2}


def test_a_download_may_take_longer_than_any_time_out(site, monkeypatch):
    monkeypatch.setattr(web, "SILENT_SECONDS", 0.5)
    site.faults[:] = [None, "slow"]
    assert wt.count(site.put("a", "a " * 999)) == {"a": 999}
    assert len(site.requests) <= 3


def test_passing_failures_leave_the_count_exact(site):
    site.faults[:] = [503, None, "cut", 502, "cut", None, 429]
    assert wt.count(site.put("a", "low tide " * 99_999), jobs=1) == {"low": 99_999, "tide": 99_999}


@pytest.mark.parametrize("status", [401, 403, 404, 503])
def test_a_failure_has_its_cause_and_no_secret(site, status):
    site.faults[:] = [status] * 9
    with pytest.raises(wt.InputError) as raised:
        wt.count(f"http://user:SECRET@{site.host}/a?sig=TOKEN")
    assert str(raised.value).startswith(f"http://{site.host}/a: cannot read it: HTTP {status} ")


def test_no_secret_is_shown_or_stored(site):
    site.put("a.txt", "a")
    site.put("bad.txt", b"\xff")
    url = f"http://user:SECRET@{site.host}/%s?sig=TOKEN"
    good, kept = url % "a.txt", ["--scratch", "kept", "--resume"] * site.has_ranges
    runs = [
        run("count", good, good + "2", "--per-document", "--stats", "stats.json"),
        run("count", good, "-o", "a.tally", *["--shard", "0/2"] * site.has_ranges),
        run("count", url % "bad.txt", *kept),
        run("count", "--files-from", url % "missing"),
        run("count", good, "-o", url % "out"),
        run("count", good, "--scratch", url % "scratch"),
        run("count", good, "--stop-words", url % "missing"),
        run("count", "nosuch://user:SECRET@host/a?sig=TOKEN"),
        run("merge", good),
        run("show", good),
    ]
    assert runs[0].stdout == f"http://{site.host}/a.txt\ta\t1\nhttp://{site.host}/a.txt#2\ta\t1\n"
    assert [done.returncode > 0 for done in runs] == [False] * 2 + [True] * 8
    seen = "".join(done.stdout + done.stderr for done in runs).encode()
    seen += b"".join(path.read_bytes() for path in Path().rglob("*") if path.is_file())
    assert not [word for word in (b"SECRET", b"TOKEN", b"Traceback") if word in seen], seen


def test_a_folder_on_ftp():
    write("served/in/a.txt", "a " * 999)
    write("served/in/sub/b.txt", "b")
    with ftp_server(Path("served").resolve(), "me", "SECRET") as host:
        rows = wt.count(f"ftp://me:SECRET@{host}/in", per_document=True, split_size=999, jobs=2)
        assert list(rows) == [
            (f"ftp://{host}/in/a.txt", "a", 999),
            (f"ftp://{host}/in/sub/b.txt", "b", 1),
        ]
        assert wt.count(f"ftp://me:SECRET@{host}/*/sub/*.txt") == {"b": 1}
        with pytest.raises(wt.InputError, match="530") as raised:
            wt.count(f"ftp://me:WRONG@{host}/in")
        assert "WRONG" not in str(raised.value)


def test_names_on_s3(s3):
    keys = {"a[1].txt": "exact", "a1.txt": "glob", "both": "", "both/a": "under"}
    keys |= {"m/": "", "m/sub/": "", "m/sub/a.txt": "a", "m/skip/b.txt": "b"}
    for key, text in keys.items():
        s3.call_s3("put_object", Bucket="bucket", Key=f"names/{key}", Body=text.encode())
    for path, options, expected in [
        ("a[1].txt", {}, "exact"),
        ("a[12].txt", {}, "glob"),
        ("both/", {}, "under"),
        ("both", {}, "under"),
        ("m/**", {}, "a b"),
        ("m/*/a.txt", {}, "a"),
        ("m/**/*.txt", {"exclude": "skip"}, "a"),
    ]:
        assert list(wt.count(f"s3://bucket/names/{path}", **options)) == expected.split()


@pytest.mark.usefixtures("s3")
@pytest.mark.parametrize("lacking", ["bucket", "endpoint", "credentials"])
def test_an_output_that_cannot_be_written_is_refused_before_counting(lacking):
    settings = {**os.environ, "AWS_MAX_ATTEMPTS": "1"}
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        if lacking == "endpoint":
            settings["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{closed.getsockname()[1]}"
        elif lacking == "credentials":
            kept = ("AWS_ENDPOINT_URL", "AWS_EC2_METADATA_DISABLED")
            settings = {k: v for k, v in settings.items() if k in kept or not k.startswith("AWS_")}
            for name in ("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "BOTO_CONFIG"):
                settings[name] = os.devnull
        # Counting this input would fail in another way.
        done = run("count", write("a", b"\xff"), "-o", "s3://absent/out.tsv", env=settings)
    assert_refused(done, 1, "s3://absent/out.tsv: cannot write", lacking)
