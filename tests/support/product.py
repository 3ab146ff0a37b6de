"""One installation, driven through its public commands."""

from __future__ import annotations

import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import textwrap
import urllib.error
import urllib.parse
import urllib.request
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tests.support import forked
from tests.support.server_indices import drop_indices
from tests.support.site import wait_until

BIN = Path(sys.executable).parent
PROJECT = Path(__file__).parents[2]
OURS = ("ELASTICSEARCH_", "SITESEARCH_", "SCRAPYD_", "SCRAPY_")


class Service:
    """A running `sitesearch serve`."""

    def __init__(self, url: str, keys: dict[str, str]) -> None:
        self.url, self.keys = url, keys
        self.pid = 0

    def call(self, path: str, body: Any = None, **query: Any) -> tuple[int, str]:
        request = urllib.request.Request(
            f"{self.url}{path}?{urllib.parse.urlencode(query, doseq=True)}",
            data=None if body is None else json.dumps(body).encode(),
            headers={} if body is None else {"Content-Type": "application/json"},
        )
        try:
            with urllib.request.urlopen(request, timeout=20) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def search(self, q: str, **query: Any) -> dict[str, Any]:
        status, body = self.call("/api/v1/search", key=self.keys["search"], q=q, **query)
        assert status == 200, f"search for {q!r} answered {status}: {body[:300]}"
        return json.loads(body)

    def paths(self, q: str, **query: Any) -> list[str]:
        return [urllib.parse.urlsplit(hit["url"]).path for hit in self.search(q, **query)["hits"]]

    def ping(self, url: str) -> int:
        return self.call("/api/v1/ping", {"url": url}, key=self.keys["search"])[0]


class Product:
    """One installation, with its own data folder and configuration file."""

    def __init__(self, folder: Path, server: str = "") -> None:
        self.folder, self.server, self.cwd = folder, server, PROJECT
        self.forks = True  # turn it off to have `run` start a new interpreter, as `start` does
        self.config = folder / "sitesearch.toml"
        self.config.write_text("")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(OURS)}
        self.env["SITESEARCH_DATA_DIR"] = str(folder / "data")
        self.env["SITESEARCH_CONFIG"] = str(self.config)
        self.env["SITESEARCH_INDEX_PREFIX"] = f"test-{uuid.uuid4().hex[:8]}"
        self.env["SITESEARCH_EMBEDDINGS"] = "off"  # the tests of search by meaning take this out
        if server:
            self.env["ELASTICSEARCH_URL"] = server

    def configure(self, url: str, **options: Any) -> None:
        """Make the configuration file hold this one site."""
        pairs = {"url": url, **options}.items()
        lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in pairs]
        self.config.write_text("\n".join(["[[sites]]", *lines, ""]), encoding="utf-8")

    def extend(self, source: str) -> None:
        """Crawl with a user's settings module, `mine`, whose components stand in the same file."""
        header = "from sitesearch.crawl.settings import *\n"
        (self.folder / "mine.py").write_text(header + textwrap.dedent(source))
        self.env["PYTHONPATH"] = str(self.folder)
        self.env["PYTHONDONTWRITEBYTECODE"] = "1"  # an edit within the second would go unnoticed
        self.env["SCRAPY_SETTINGS_MODULE"] = "mine"

    def start(self, command: str, *args: str) -> subprocess.Popen[bytes]:
        with (self.folder / "background.log").open("ab") as log:
            return subprocess.Popen(
                [BIN / command, *args], env=self.env, cwd=self.cwd, stdout=log, stderr=log
            )

    def run(self, command: str, *args: str, timeout: int = 120) -> subprocess.CompletedProcess[str]:
        if self.forks and forked.can_fork(self.env):
            return forked.run_script([BIN / command, *args], self.env, self.cwd, timeout)
        return subprocess.run(
            [BIN / command, *args],
            env=self.env,
            cwd=self.cwd,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )

    def output(self, *args: str) -> str:
        done = self.run("sitesearch", *args)
        assert done.returncode == 0, done.stderr[-2000:]
        return done.stdout

    def try_crawl(self, url: str, timeout: int = 120) -> subprocess.CompletedProcess[str]:
        return self.run("scrapy", "crawl", "site", "-a", f"domain={url}", timeout=timeout)

    def crawl(self, url: str, **options: Any) -> dict[str, dict[str, Any]]:
        """Crawl successfully, and return what the index then holds."""
        if options:
            self.configure(url, **options)
        done = self.try_crawl(url)
        assert done.returncode == 0, done.stderr[-2000:]
        assert "Traceback" not in done.stderr, done.stderr[-2000:]
        return self.documents()

    def documents(self) -> dict[str, dict[str, Any]]:
        """The indexed documents by path, with query."""
        rows = [json.loads(line) for line in self.output("export").split("\n") if line]
        by_path = {re.sub(r"^https?://[^/]+", "", row["url"]): row for row in rows}
        assert len(by_path) == len(rows), "a path is indexed twice"
        return by_path

    def search(self, q: str) -> list[str]:
        hits = json.loads(self.output("search", "--json", "--", q))["hits"]
        return [urllib.parse.urlsplit(hit["url"]).path for hit in hits]

    def diagnose(self, url: str) -> dict[str, Any]:
        return json.loads(self.run("sitesearch", "diagnose", url, "--json").stdout)

    @contextlib.contextmanager
    def serve(self) -> Iterator[Service]:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        service = Service(f"http://127.0.0.1:{port}", json.loads(self.output("keys", "--json")))
        process = self.start("sitesearch", "serve", "--port", str(port))
        service.pid = process.pid

        def healthy() -> bool:
            with contextlib.suppress(OSError):
                return service.call("/healthz")[0] == 200
            return False

        try:
            assert wait_until(healthy, 30), (self.folder / "background.log").read_text()[-2000:]
            yield service
        finally:
            process.terminate()
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()
                raise

    def close(self) -> None:
        """Drop the indices that this installation made on the server, if any."""
        if server := self.server:
            drop_indices(server, self.env["SITESEARCH_INDEX_PREFIX"])
