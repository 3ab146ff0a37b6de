"""What the benchmarks share: a web server, a fresh installation, a clock and a memory gauge."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from tests.support.product import Product
from tests.support.site import wait_until

CACHE = Path(tempfile.gettempdir()) / "sitesearch-docsites"


def unpacked(package: str, folder: str) -> Path:
    """A folder under /usr/share/doc in a Debian package, which is downloaded on first use."""
    target = CACHE / package
    if not target.exists():
        CACHE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run(["apt-get", "-qq", "download", package], cwd=scratch, check=True)
            subprocess.run(["dpkg", "-x", next(Path(scratch).glob("*.deb")), target], check=True)
    return target / "usr/share/doc" / folder


@contextmanager
def served(root: Path, withheld: str = "") -> Iterator[str]:
    """From nginx on loopback. Paths that match `withheld` answer 404."""
    if not shutil.which("nginx"):
        sys.exit("The benchmarks need nginx: apt-get install nginx-light")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    hidden = f'location ~ "{withheld}" {{ return 404; }}' if withheld else ""
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch) / "nginx.conf"
        config.write_text(
            f"daemon off; pid {scratch}/pid; error_log /dev/null; events {{}}"
            "http { include /etc/nginx/mime.types; access_log off; keepalive_requests 100000;"
            f"server {{ listen 127.0.0.1:{port}; root {root}; {hidden} }} }}"
        )
        with subprocess.Popen(["nginx", "-c", config]) as server:
            try:
                if not wait_until((Path(scratch) / "pid").exists, 10):
                    sys.exit("nginx did not start.")
                yield f"http://127.0.0.1:{port}/"
            finally:
                server.terminate()


@contextmanager
def installation(server: str = "") -> Iterator[Product]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Product(Path(scratch), server)) as product,
    ):
        yield product


def seconds(command: Sequence[object], **options: object) -> float:
    began = time.perf_counter()
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
    return time.perf_counter() - began


def crawl(product: Product, url: str, spider: str = "site") -> tuple[float, float, int]:
    """Wall seconds, CPU seconds, and the peak bytes of all its processes together."""
    began, peak = time.perf_counter(), 0
    process = product.start("scrapy", "crawl", spider, "-a", f"domain={url}")
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        peak = max(peak, memory(process.pid))
        time.sleep(0.1)
    process.returncode = os.waitstatus_to_exitcode(ended[1])
    if process.returncode and spider == "site":  # a poll fails where there is nothing to poll
        sys.exit(f"The crawl failed:\n{(product.folder / 'background.log').read_text()[-2000:]}")
    return time.perf_counter() - began, ended[2].ru_utime + ended[2].ru_stime, peak


def process_tree(pid: int) -> Iterator[int]:
    """A process and its descendants. Linux."""
    yield pid
    with suppress(OSError):
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
        for child in " ".join(lists).split():
            yield from process_tree(int(child))


def memory(pid: int) -> int:
    """The resident sets of a process and its descendants. Shared pages count for each."""
    pages = 0
    for each in process_tree(pid):
        with suppress(OSError):
            pages += int(Path(f"/proc/{each}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE")
