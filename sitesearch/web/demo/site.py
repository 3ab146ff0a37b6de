"""Serving the demo site on loopback."""

import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from string import Template


@contextmanager
def demo_site(search_box: str) -> Iterator[str]:
    """Serve the demo site, and yield its URL. Every page carries the embed code `search_box`."""
    folder = files(__package__)
    layout = Template(folder.joinpath("layout.html").read_text(encoding="utf-8"))
    pages = tomllib.loads(folder.joinpath("pages.toml").read_text(encoding="utf-8"))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if not (page := pages.get(self.path.partition("?")[0])):
                self.send_error(404)
                return
            body = layout.substitute(page, search_box=search_box).encode()
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Log nothing, because the crawl prints its own progress."""

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
