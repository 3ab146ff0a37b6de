"""A real HTTP server on loopback, whose routes a test declares."""

from __future__ import annotations

import contextlib
import hashlib
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from tests.support.pages import Reply


@dataclass
class Hit:
    path: str
    headers: Message
    at: float
    status: int = 0
    body: bytes | None = None  # that of a POST


Route = Reply | str | Callable[[Hit], "Reply | str"]


def wait_until(check: Callable[[], Any], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if check():
            return True
        time.sleep(0.1)
    return False


class Site:
    """A site whose `routes` map a path, with its query, to a reply. It records each request."""

    def __init__(self) -> None:
        self.routes: dict[str, Route] = {}
        self.fallback: Route = Reply("Not found", status=404)
        self.hits: list[Hit] = []
        site = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self) -> None:
                hit = Hit(self.path, self.headers, time.monotonic())
                if self.command == "POST":
                    hit.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                site.hits.append(hit)
                route = site.routes.get(self.path, site.fallback)
                answer = route(hit) if callable(route) else route
                reply = Reply(answer) if isinstance(answer, str) else answer
                body = reply.body.encode() if isinstance(reply.body, str) else reply.body
                headers = {"Content-Type": reply.type, **reply.headers}
                hit.status = reply.status
                if reply.etag:
                    headers["ETag"] = f'"{hashlib.sha1(body).hexdigest()}"'
                    if self.headers.get("If-None-Match") == headers["ETag"]:
                        hit.status, body = 304, b""
                with contextlib.suppress(ConnectionError):
                    self.send_response(hit.status)
                    for name, value in headers.items():
                        self.send_header(name, value)
                    self.send_header("Content-Length", str(len(body)))
                    self.end_headers()
                    if self.command != "HEAD":
                        self.wfile.write(body)

            do_HEAD = do_POST = do_GET

            def log_message(self, *args: Any) -> None:
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, request: Any, address: Any) -> None:
                if not isinstance(sys.exc_info()[1], ConnectionError):
                    super().handle_error(request, address)

        self.server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()

    @property
    def requested(self) -> set[str]:
        return {hit.path for hit in self.hits}

    def close(self) -> None:
        self.server.shutdown()
        self.server.server_close()
