"""Many small sites, which one nginx serves at a loopback address each. It needs Linux."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.support.pages import page, prose, rss
from tests.support.site import wait_until

PAGES = 10
_FEED = '<link rel="alternate" type="application/rss+xml" href="/feed.xml">'


class SiteFarm:
    """Each site has a sitemap, every second one a feed, and every fourth one no validators.

    All have the same text, so that its vectors are computed once.
    """

    def __init__(self, folder: Path, count: int) -> None:
        self._folder = folder
        self._hosts = [f"127.1.{number // 250}.{number % 250 + 1}" for number in range(count)]
        if is_new := not (port_file := folder / "port").exists():
            folder.mkdir(parents=True, exist_ok=True)
            with socket.create_server(("127.0.0.1", 0)) as probe:
                port_file.write_text(str(probe.getsockname()[1]))
        self._port = int(port_file.read_text())
        self.urls = [f"http://{host}:{self._port}/" for host in self._hosts]
        self.alerts_url = f"json://{self._hosts[0]}:{self._port}/alerts"
        for number, url in enumerate(self.urls if is_new else ()):
            self._write_site(url, has_feed=number % 2 == 0)

    @contextmanager
    def served(self) -> Iterator[None]:
        if not shutil.which("nginx"):
            sys.exit("The benchmarks need nginx: apt-get install nginx-light")
        no_validators = 'etag off; if_modified_since off; add_header Last-Modified "";'
        groups = {no_validators: self._hosts[::4]}
        groups[""] = sorted(set(self._hosts) - set(self._hosts[::4]))
        servers = "".join(
            f"server {{ {''.join(f'listen {host}:{self._port};' for host in hosts)} {options}\n"
            "if (-f $document_root/hang) { set $limit_rate 1; }\n"
            "location = /sitemap.xml { access_log requests short; }"
            "location = /alerts { return 200; } }"
            for options, hosts in groups.items()
        )
        (self._folder / "nginx.conf").write_text(
            "daemon off; pid pid; worker_rlimit_nofile 8192; events { worker_connections 4096; }"
            "http { include /etc/nginx/mime.types; root $server_addr;"
            f"log_format short '$msec $server_addr'; access_log off; {servers} }}"
        )
        (self._folder / "requests").unlink(missing_ok=True)
        command = ["nginx", "-p", self._folder, "-c", "nginx.conf", "-e", "/dev/null"]
        with subprocess.Popen(command) as server:
            try:
                if not wait_until((self._folder / "pid").exists, 10):
                    sys.exit("nginx did not start.")
                yield
            finally:
                server.terminate()

    def sitemap_requests(self) -> dict[str, list[float]]:
        """When each site was asked for its sitemap, by nginx's own log."""
        times = defaultdict(list)
        for line in (self._folder / "requests").read_text().splitlines():
            at, host = line.split()
            times[f"http://{host}:{self._port}/"].append(float(at))
        return times

    def set_hanging(self, url: str, hangs: bool) -> None:
        """A hanging site answers at one byte a second."""
        flag = self._root(url) / "hang"
        flag.touch() if hangs else flag.unlink(missing_ok=True)

    def change_page(self, url: str, word: str) -> None:
        (self._root(url) / "p1.html").write_text(page(word))
        self._write_sitemap(url, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()))

    def _root(self, url: str) -> Path:
        return self._folder / self._hosts[self.urls.index(url)]

    def _write_site(self, url: str, *, has_feed: bool) -> None:
        (root := self._root(url)).mkdir()
        names = [f"p{number}.html" for number in range(1, PAGES)]
        (root / "index.html").write_text(page("home", *names, head=_FEED * has_feed))
        for name in names:
            (root / name).write_text(page(name, body=f"<p>{prose(f'more {name}', 100)}</p>"))
        (root / "robots.txt").write_text(f"User-agent: *\nAllow: /\nSitemap: {url}sitemap.xml\n")
        if has_feed:
            (root / "feed.xml").write_text(rss(f"<link>{url}p2.html</link>").body)
        self._write_sitemap(url, "2020-01-01")
        for file in root.iterdir():
            os.utime(file, (1e9, 1e9))

    def _write_sitemap(self, url: str, first_date: str) -> None:
        dates = {f"p{number}.html": "2020-01-01" for number in range(1, PAGES)}
        entries = "".join(
            f"<url><loc>{url}{name}</loc><lastmod>{date}</lastmod></url>"
            for name, date in (dates | {"p1.html": first_date}).items()
        )
        (self._root(url) / "sitemap.xml").write_text(f"<urlset>{entries}</urlset>")
