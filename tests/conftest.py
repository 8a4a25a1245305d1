import os
import socket
import subprocess
import sys

import pytest
from helpers import wait_for

from wordtally.engine import budget, driver
from wordtally.system import machine


@pytest.fixture(autouse=True)
def workspace(tmp_path, tmp_path_factory, monkeypatch):
    """Each test runs in its own folder, and must leave nothing in the default scratch folder."""
    temporary = tmp_path_factory.mktemp("scratch")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(machine, "is_in_ram", lambda _: False)
    yield
    assert not list(temporary.glob("wordtally-*"))


@pytest.fixture
def cramped(monkeypatch):
    """Let a tiny budget keep several workers, and a tiny result take several reducers."""
    monkeypatch.setattr(budget, "LEAST_SHARE", 1 << 20)
    monkeypatch.setattr(budget, "ARROW_WRITER", 0)
    monkeypatch.setattr(driver, "SMALL_REDUCE", 100_000)
    monkeypatch.setattr(driver, "RANGE_BYTES", 10_000)
    monkeypatch.setattr(driver, "MAX_FAN_IN", 3)


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="session")
def s3():
    """The file system of an S3 server on this machine. It has a bucket named `bucket`."""
    import fsspec

    port = _free_port()
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with pytest.MonkeyPatch.context() as patch, open(os.devnull, "w") as quiet:
        for name, value in settings.items():
            patch.setenv(name, value)
        with subprocess.Popen(command, stdout=quiet, stderr=quiet) as server:
            try:
                wait_for(lambda: _is_listening(port), 90)
                system = fsspec.filesystem("s3")
                system.mkdir("bucket")
                yield system
            finally:
                server.kill()
