"""Serving the demo site on loopback."""

import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from string import Template

Reply = tuple[str, bytes]  # the content type and the body


@contextmanager
def demo_site(search_box: str) -> Iterator[str]:
    """Serve the demo site, and yield its URL. Every page carries the embed code `search_box`."""
    replies = dict(_pages(search_box)) | dict(_files())

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if not (reply := replies.get(self.path.partition("?")[0])):
                self.send_error(404)
                return
            content_type, body = reply
            self.send_response(200)
            self.send_header("Content-Type", content_type)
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


def _pages(search_box: str) -> Iterator[tuple[str, Reply]]:
    folder = files(__package__)
    layout = Template(folder.joinpath("layout.html").read_text(encoding="utf-8"))
    for name in ("pages.toml", "shop.toml", "news.toml"):
        for path, page in tomllib.loads(folder.joinpath(name).read_text(encoding="utf-8")).items():
            tags = {"og:image": "/files/logo.svg"} | page.get("meta", {})
            metadata = "".join(f'<meta property="{k}" content="{v}">' for k, v in tags.items())
            html = layout.substitute(page, metadata=metadata, search_box=search_box)
            yield path, ("text/html; charset=utf-8", html.encode())


def _files() -> Iterator[tuple[str, Reply]]:
    for file in files(__package__).joinpath("files").iterdir():
        content_type = "application/pdf" if file.name.endswith(".pdf") else "image/svg+xml"
        yield f"/files/{file.name}", (content_type, file.read_bytes())
