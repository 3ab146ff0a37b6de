"""Proxies to put in front of the service: one that is slow on demand, and nginx with https."""

import contextlib
import http.client
import shutil
import socket
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.doc_examples import examples
from tests.support.search_server import _free_port
from tests.support.site import wait_until

_NOT_FORWARDED = {"connection", "content-length", "date", "server", "transfer-encoding"}


class DelayingProxy:
    """Forwards to `upstream`, and records each request's path in `requests`.

    Requests whose path starts with `prefix` can be held back or dropped. A test says when a held
    answer goes on, so it never waits for a timer.
    """

    def __init__(self, upstream: str, prefix: str = "/api/") -> None:
        self.prefix = prefix
        self.requests: list[str] = []
        self.away = False  # whether connections are closed with no answer
        self._held_before = ""
        self._released = threading.Event()
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                proxy.requests.append(self.path)
                affected = self.path.startswith(proxy.prefix)
                if affected and proxy.away:
                    return
                held_before, released = affected and proxy._held_before, proxy._released
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                connection = http.client.HTTPConnection(upstream.removeprefix("http://"))
                with contextlib.closing(connection), contextlib.suppress(ConnectionError):
                    connection.request(self.command, self.path, sent or None, dict(self.headers))
                    answer = connection.getresponse()
                    body = answer.read()
                    if held_before == "headers":
                        released.wait()
                    self.send_response(answer.status)
                    for name, value in answer.getheaders():
                        if name.lower() not in _NOT_FORWARDED:
                            self.send_header(name, value)
                    self.send_header("Content-Length", str(len(body)))
                    self.end_headers()
                    if held_before == "body":
                        # Firefox shows a page the headers only with the body's first byte.
                        self.wfile.write(body[:1])
                        body = body[1:]
                        released.wait()
                    self.wfile.write(body)

            do_DELETE = do_HEAD = do_OPTIONS = do_POST = do_PUT = do_GET

            def log_message(self, *args) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def hold(self, before: str = "headers") -> None:
        """Stop each new answer before its "headers" or its "body", until `release`."""
        self.release()
        self._held_before, self._released = before, threading.Event()

    def release(self) -> None:
        self._held_before = ""
        self._released.set()

    def close(self) -> None:
        self.release()
        self._server.shutdown()
        self._server.server_close()


def https_proxy(upstream: str, *, inside: bool = True) -> contextlib.AbstractContextManager[str]:
    """Run nginx with the configuration in docs/operations.md, and give its address.

    With `inside` off, the tests' requests come from outside the owner's own network.
    """
    network = "127.0.0.1" if inside else "10.0.0.0/8"
    ours = {"/etc/ssl/search.example.com": "tls", "10.0.0.0/8": network}
    return documented_nginx("operations.md", upstream, ours)


@contextlib.contextmanager
def documented_nginx(page: str, upstream: str, replace: dict[str, str]) -> Iterator[str]:
    """Run nginx with the first configuration in docs/`page`, and give its address.

    `replace` maps the page's text to the test's, which has the files tls.crt and tls.key.
    """
    if not (nginx := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        pytest.skip("no nginx: apt-get install nginx-light")
    sample = examples(page, "nginx")[0].text
    port = _free_port()
    with tempfile.TemporaryDirectory(prefix="sitesearch-nginx-") as name:
        folder = Path(name)
        folder.chmod(0o755)  # started by root, its workers run as another user
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=t"
        files = ["-keyout", folder / "tls.key", "-out", folder / "tls.crt"]
        subprocess.run([*request.split(), *files], check=True, capture_output=True)
        for theirs, ours in {
            "127.0.0.1:8000": upstream.removeprefix("http://"),
            "listen 443": f"listen 127.0.0.1:{port}",
            **replace,
        }.items():
            assert theirs in sample
            sample = sample.replace(theirs, ours)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (folder / "nginx.conf").write_text(
            f"daemon off; pid pid; events {{}} http {{ access_log off; {paths}\n{sample} }}"
        )

        def is_listening() -> bool:
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "log"]) as process:
            try:
                assert wait_until(is_listening, 20), (folder / "log").read_text()
                yield f"https://127.0.0.1:{port}"
            finally:
                process.terminate()
