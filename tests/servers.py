"""A web server and an FTP server on this machine, for tests of remote storage."""

import re
import threading
import time
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site, name = self.server, self.path[1:].partition("?")[0]
        site.requests.append((self.path, dict(self.headers)))
        fault = site.faults.pop(0) if site.faults else None
        if callable(fault):
            fault = fault()
        if name in site.redirects:
            return self._answer(302, b"", {"Location": site.redirects[name]})
        if isinstance(fault, int) or name not in site.files:
            return self._answer(fault or 404, b"no", {})
        data = site.files[name]
        status, headers = 200, {"ETag": f'"{zlib.crc32(data)}"', **site.headers}
        span = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        if span and site.has_ranges:
            start, end = int(span[1]), min(int(span[2]) + 1, len(data))
            if start >= len(data):
                return self._answer(416, b"", {})
            end = min(end, start + site.longest_range)
            headers["Content-Range"] = f"bytes {start}-{end - 1}/{len(data)}"
            status, data = 206, data[start:end]
        return self._answer(status, data, headers, fault)

    def _answer(self, status, data, headers, fault=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        step = len(data) // 8 + 1
        if fault == "slow":
            for at in range(0, len(data), step):
                self.wfile.write(data[at : at + step])
                time.sleep(0.1)
        else:
            self.wfile.write(data[: len(data) // 2] if fault else data)
            time.sleep(1 if fault == "stall" else 0)
            self.close_connection = bool(fault)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """Serves `files`. Each request takes the next of `faults`: a status, cut, stall or slow."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.headers, self.redirects = {}, {}, {}
        self.faults, self.requests = [], []
        self.has_ranges, self.longest_range = True, 1 << 40
        self.host = f"127.0.0.1:{self.server_port}"

    def put(self, name, data):
        self.files[name] = data.encode() if isinstance(data, str) else data
        return f"http://{self.host}/{name}"

    def handle_error(self, *_):
        pass  # a client that has heard enough hangs up


@contextmanager
def web_server():
    with Site() as site:
        thread = threading.Thread(target=site.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield site
        finally:
            site.shutdown()
            thread.join()


@contextmanager
def ftp_server(folder, user, password):
    """Serve a folder, and give the host and its port."""
    pytest.importorskip("pyftpdlib")
    from pyftpdlib.authorizers import DummyAuthorizer
    from pyftpdlib.handlers import FTPHandler
    from pyftpdlib.ioloop import IOLoop
    from pyftpdlib.servers import FTPServer

    class Handler(FTPHandler):
        authorizer = DummyAuthorizer()
        auth_failed_timeout = 0

    Handler.authorizer.add_user(user, password, str(folder), perm="elradfmw")
    server, stopped = FTPServer(("127.0.0.1", 0), Handler, ioloop=IOLoop()), threading.Event()

    def serve():
        while not stopped.is_set():
            with suppress(OSError):
                server.serve_forever(0.01, blocking=False, handle_exit=False)
        server.close_all()

    thread = threading.Thread(target=serve)
    thread.start()
    try:
        yield f"127.0.0.1:{server.address[1]}"
    finally:
        stopped.set()
        thread.join()
