"""Many files, long paths and large archives stay within the budget."""

import gzip
import io
import os
import tarfile
import zipfile

import pytest
from helpers import assert_within, plain_text, write

pytestmark = pytest.mark.memory
TEXT = plain_text(0, 200_000, 10**6).encode()


def make_files(folder, count, width):
    os.makedirs(folder)
    for number in range(count):
        os.mknod(f"{folder}/{number:0{width}}")


def write_tar(name, members):
    with gzip.open(name, "wb", 1) as file, tarfile.open(fileobj=file, mode="w") as archive:
        for path, content in members:
            info = tarfile.TarInfo(path)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return name


def test_long_paths():
    make_files("c", 90_000, 198)
    assert_within(128, "count", "c")
    assert_within(160, "count", "c", "--per-document", "--resume")
    make_files("d", 60_000, 198)
    assert_within(128, "count", "c", "d", refused="raise --memory")


def test_a_long_list_is_refused_before_it_is_held():
    with zipfile.ZipFile("c.zip", "w") as archive:
        for number in range(200_000):
            archive.writestr(zipfile.ZipInfo(str(number)), b"")
    assert_within(128, "count", "c.zip", refused="raise --memory")
    assert_within(320, "count", "c.zip")


def test_a_tar_of_many_members_streams():
    name = write_tar("c.tar.gz", ((f"d/{number}", b"a") for number in range(200_000)))
    assert_within(128, "count", name)
    assert_within(128, "count", name, "--doc-freq", refused="raise --memory")


@pytest.mark.parametrize("megabytes", [128, 256])
def test_large_members_stream(megabytes):
    members = [("large", TEXT * 150), *((str(number), TEXT[:900_000]) for number in range(60))]
    assert_within(megabytes, "count", write_tar("c.tar.gz", members))
    with zipfile.ZipFile("c.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, content in members:
            archive.writestr(path, content)
    assert_within(megabytes, "count", "c.zip")


def test_an_archive_that_expands_too_far():
    info = tarfile.TarInfo("zeros")
    info.size = 8 << 30
    write("c.tar.gz", gzip.compress(info.tobuf()) + gzip.compress(bytes(16 << 20)) * 512)
    assert_within(128, "count", "c.tar.gz", refused="expands past")
