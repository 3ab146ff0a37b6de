"""Pages that need a browser, and an installation whose browsers a test can see."""

import shutil
import subprocess
from contextlib import closing

import pytest

from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.sites import registry
from sitesearch.catalog.urls import pages
from sitesearch.config.environment import Environment
from tests.support.browser import find_program
from tests.support.pages import Reply, document, prose
from tests.support.product import Product

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(
    not CHROMIUM, reason="no Chromium on PATH: apt-get install chromium"
)


def article(word: str, length: int = 40) -> str:
    return f"<h1>{word}</h1><p>{word} {prose(word, length)}</p>"


def app(script: str, before: str = "", head: str = "") -> str:
    """A shell. Its script may call `show(html)`, and `load(url)` to show what that answers."""
    return document(
        "App",
        f'<div id="root"></div>{before}<script>'
        "const show = html => root.innerHTML += html;"
        "const load = (...given) => fetch(...given).then(r => r.text()).then(show);"
        f"{script}</script>",
        head,
    )


def showing(word: str) -> str:
    return f"show(`{article(word)}`);"


def script(code: str) -> Reply:
    return Reply(code, "text/javascript")


class Rendering(Product):
    """Its browser is Chromium, behind a script that notes each start."""

    def __init__(self, folder, browser=None) -> None:
        super().__init__(folder)
        self._log, program = folder / "starts", folder / "browser"
        self._log.touch()
        program.write_text(
            f'#!/bin/sh\necho $$ $PPID >> "{self._log}"\nenv > "{folder}/variables"\n'
            f'exec {browser or find_program("chromium")} "$@"\n'
        )
        program.chmod(0o755)
        self.env["SITESEARCH_BROWSER"] = str(program)

    def starts(self) -> list[tuple[int, ...]]:
        """The process ids of each browser and of its driver."""
        return [tuple(map(int, line.split())) for line in self._log.read_text().splitlines()]

    def intact_pages(self) -> list[str]:
        ours = {str(pid) for start in self.starts() for pid in start}
        table = subprocess.check_output(["ps", "-Ao", "pid=,pgid=,stat=,comm="], text=True)
        rows = [line.split() for line in table.splitlines()]
        return [row[3] for row in rows if ours & set(row[:2]) and not row[2].startswith("Z")]

    def row(self, url: str):
        """What the catalog knows of the page, if anything."""
        with closing(open_catalog(Environment(data_dir=self.folder / "data"))) as catalog:
            (site,) = registry.all_sites(catalog)
            with catalog.read() as connection:
                return pages.find(connection, site.id, [url]).get(url)
