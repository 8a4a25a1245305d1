"""WARC and WET files give a record for each page."""

import gzip
import zlib

import pytest
from documents import entry, response
from helpers import assert_refused, run, write

import wordtally as wt
from wordtally.compression import zstd_module

stream_io = pytest.importorskip("fastwarc.stream_io")


def words(*entries, **options):
    return dict(wt.count(write("a.warc", b"".join(entries)), **options).items())


def chunked(body):
    return b"3\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (body[:3], len(body) - 3, body[3:])


def test_only_pages_are_records():
    found = words(
        entry("warcinfo", b"software: x", "application/warc-fields"),
        entry("request", b"GET / HTTP/1.1\r\n\r\n", "application/http; msgtype=request"),
        response(b"<p>low<script>x</script>"),
        response(b"<b>\r\n\r\nWARC/1.0", kind="text/plain"),
        response(b"x", status=404),
        response(b"x", status=301),
        response(b"x", kind="image/png"),
        response(b"x", kind="text/plain", url="http://site.example/robots.txt"),
        entry("response", b"x", "text/dns", "dns:site.example"),
        entry("resource", b"x", "text/plain", "metadata://crawler/log"),
        entry("resource", b"<p>tide", "text/html"),
        entry("revisit", b"HTTP/1.1 200 OK\r\n\r\n", "application/http; msgtype=response"),
        entry("conversion", b"calm", "text/plain"),
    )
    assert found == dict.fromkeys(["low", "<b>", "WARC/1.0", "tide", "calm"], 1)


def test_the_fields():
    identified = "WARC-Identified-Content-Language: eng\r\n"
    pages = [
        entry("conversion", b"tide", "text/plain", "http://a.example/", identified),
        response(b"<html lang=fr>mer", "Content-Language: en", url="http://b.example/"),
        response(b"Meer", "Content-Language: de", url="http://c.example/"),
    ]
    assert words(*pages, field="language") == {"eng": 1, "fr": 1, "de": 1}
    assert words(*pages, field="date") == {"2020-01-02T03:04:05Z": 3}
    assert words(*pages, where="language=fr") == {"mer": 1}
    table = wt.count("a.warc", per_document=True, id_field="url")
    assert next(iter(table)) == ("http://a.example/", "tide", 1)
    assert_refused(run("count", "a.warc", "--field", "body"), 1, "url", "language")


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (chunked(b"<p>tide"), ["Transfer-Encoding: chunked"]),
        (gzip.compress(b"tide"), ["Content-Encoding: gzip"]),
        (chunked(gzip.compress(b"tide")), ["Transfer-Encoding: chunked", "content-encoding: gzip"]),
        (zlib.compress(b"tide"), ["Content-Encoding: deflate"]),
        (zlib.compress(b"tide", wbits=-15), ["Content-Encoding: deflate"]),
        (zstd_module().compress(b"tide"), ["Content-Encoding: zstd"]),
        (b"\x8b\x01\x80tide\x03", ["Content-Encoding: br"]),
        (b"<p>tide", ["Transfer-Encoding: chunked", "Content-Encoding: gzip"]),
        (b"tide", ["Content-Encoding: UTF-8"]),
    ],
    ids=range(9),
)
def test_bodies(body, headers):
    assert words(response(body, *headers)) == {"tide": 1}


def test_encodings():
    page = "<meta charset=koi8-r>море"
    found = words(
        response(page.encode("koi8-r")),
        response(page.encode("cp1251"), kind='text/html; charset="Windows-1251"'),
        response(page.encode("utf-8-sig"), kind="text/html; charset=latin1"),
    )
    assert found == {"море": 3}
    done = run("count", write("b.warc", response(b"caf\xe9")))
    assert done.stdout == "caf\ufffd\t1\n"
    assert "replaced" in done.stderr


def test_a_damaged_page():
    cut = gzip.compress(b"calm")[:-8], "Content-Encoding: gzip"
    pages = response(*cut, url="http://bad.example/"), response(b"tide")
    with pytest.raises(wt.InputError, match=r"a\.warc.*bad\.example.*--errors skip"):
        words(*pages)
    with pytest.warns(wt.LeftOutWarning, match=r"bad\.example"):
        assert words(*pages, errors="skip") == {"tide": 1}
    assert words(response(*cut, more="WARC-Truncated: length\r\n")) == {"calm": 1}


def test_a_cut_anywhere_in_the_last_record_is_refused():
    last = response(b"tide")
    for size in range(1, len(last) - 4, 7):
        with pytest.raises(wt.InputError, match=r"a\.warc.*cut short"):
            words(last, last[:size])
    with pytest.raises(wt.InputError, match=f"offset {len(last)}"):
        words(last, b"no record\r\n", last)


@pytest.mark.parametrize(("extension", "module"), [("gz", gzip), ("zst", zstd_module())])
def test_each_entry_compressed_apart(extension, module):
    pages = [entry("conversion", b"tide w%d" % number, "text/plain") for number in range(300)]
    name = write(f"a.warc.wet.{extension}", b"".join(map(module.compress, pages)))
    tally = wt.count(name, split_size=2000, jobs=2)
    assert (tally["tide"], len(tally), tally.stats["documents"]) == (300, 301, 300)


def test_a_large_entry_is_passed_over_unless_it_is_a_page():
    page, large = response(b"tide"), b"a " * (8 << 20)
    assert words(page, response(large, kind="video/mp4"), page, memory="128M") == {"tide": 2}
    with pytest.raises(wt.ResourceError, match="--memory"):
        words(page, response(large), memory="128M")
