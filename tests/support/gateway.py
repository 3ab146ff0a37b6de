"""A proxy in front of the search server, for tests of what is sent and of refusals."""

import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Gateway(ThreadingHTTPServer):
    """A proxy in front of the real server. It records requests, and `rule` may answer them."""

    def __init__(self, upstream):
        self.requests, self.rule = [], lambda path, body: None
        gateway = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                gateway.requests.append((self.path, self.headers, body))
                status, reply = gateway.rule(self.path, body) or self.forward(body)
                self.send_response(status)
                self.send_header(
                    "Content-Type", "text/html" if reply[:1] == b"<" else "application/json"
                )
                self.end_headers()
                self.wfile.write(reply)

            do_POST = do_PUT = do_DELETE = do_GET

            def forward(self, body):
                kind = {"Content-Type": self.headers.get("Content-Type", "application/json")}
                request = urllib.request.Request(
                    upstream + self.path, body or None, kind, method=self.command
                )
                try:
                    with urllib.request.urlopen(request) as reply:
                        return reply.status, reply.read()
                except urllib.error.HTTPError as error:
                    return error.code, error.read()

            def log_message(self, *args):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
