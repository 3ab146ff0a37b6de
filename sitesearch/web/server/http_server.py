"""Listening on a port, and running uvicorn until a signal stops it."""

import errno
import ipaddress
import signal
import socket
from collections.abc import Iterable

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from sitesearch.model.errors import ConfigError
from sitesearch.web.app import create_app
from sitesearch.web.service import Service

MAX_HEAD_BYTES = 64 * 1024
_LOOPBACK = ("127.0.0.0/8", "::1")
_GRACE_SECONDS = 5


def listen(host: str, port: int) -> socket.socket:
    """Open a listening socket, or raise a ConfigError that says why it cannot be opened."""
    host = host.strip("[]")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:  # TypeError: the name cannot be encoded
        cause = {
            errno.EADDRINUSE: "another program has that port. Stop it, or choose another --port",
            errno.EACCES: "that port needs privileges. Choose a --port above 1023",
        }.get(getattr(error, "errno", 0), "that is no address of this machine. Check --host")
        raise ConfigError(f"Cannot listen on {host}, port {port}: {cause}.") from error


def local_url(listener: socket.socket) -> str:
    """The URL that reaches the service from this machine."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def create_server(service: Service, trusted_proxies: Iterable[str] = ()) -> uvicorn.Server:
    """Create the server, which `run([listener])` starts. SIGTERM and Ctrl-C stop it cleanly.

    The signal handlers are installed at once, so they also cover the time before it runs.
    """
    config = uvicorn.Config(
        create_app(service),
        http=_HeadLimitProtocol,
        ws="none",
        lifespan="on",
        log_config=None,
        log_level="error",  # uvicorn's warnings are about visitors' malformed requests
        access_log=False,  # the log would hold keys, queries and visitors' addresses
        server_header=False,
        forwarded_allow_ips=[*_LOOPBACK, *_parse_networks(trusted_proxies)],
        # This must outlast a proxy's own keep-alive, or the proxy would send requests into a
        # closing connection.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    # Once it has stopped, uvicorn raises the signal again, which would fail the process.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    return server


def _parse_networks(proxies: Iterable[str]) -> list[str]:
    names = [name for given in proxies for name in given.replace(",", " ").split()]
    try:
        return [str(ipaddress.ip_network(name, strict=False)) for name in names]
    except ValueError as error:
        raise ConfigError(
            f"--trusted-proxy: {error}. Give an address or a network, such as 10.0.0.0/8."
        ) from None


class _HeadLimitProtocol(HttpToolsProtocol):
    """Limits a request's line and headers, which httptools would buffer at any length."""

    _head_bytes: int | None = 0  # None while a body is being read

    def data_received(self, data: bytes) -> None:
        was_in_head = self._head_bytes is not None
        cycle = self.cycle
        super().data_received(data)
        if was_in_head and self._head_bytes is not None and self.cycle is cycle:
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_BYTES and not self.transport.is_closing():
                self.send_400_response(f"Keep the URL and headers to {MAX_HEAD_BYTES} bytes.")

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()
