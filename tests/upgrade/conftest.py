import json
import shutil
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from tests.support.postgres import execute
from tests.support.product import Product
from tests.upgrade.sample_sites import WIKI, serve_sites

SAMPLES = Path(__file__).with_name("samples")


class OldInstallation(Product):
    """What 1.0.0 left behind, which no later release has opened yet. `answers` is what it said."""

    def __init__(self, archive, folder, site, server="", database_url=""):
        super().__init__(folder, server)
        shutil.unpack_archive(archive, folder)
        self.answers = json.loads((folder / "answers.json").read_text())
        self.prefix = self.env["SITESEARCH_INDEX_PREFIX"]
        serve_sites(site, self, self.answers["agents"][WIKI])
        if database_url:
            self.env["SITESEARCH_DATABASE_URL"] = database_url
            execute(database_url, self._with_own_prefix("catalog.sql"))
        if server:
            with httpx.Client(base_url=server, trust_env=False, timeout=60) as http:
                for method, path, kind, body in json.loads(self._with_own_prefix("server.json")):
                    reply = http.request(method, path, content=body, headers={"Content-Type": kind})
                    assert not reply.raise_for_status().json().get("errors")

    def _with_own_prefix(self, name):
        """Tests share the search server, so each needs index names of its own."""
        text = (self.folder / name).read_text()
        return text.replace(self.answers["prefix"], self.prefix)


@pytest.fixture(params=["embedded", "server"])
def old(request, tmp_path, site):
    """The sample with no server, and then the one on the search server and PostgreSQL."""
    servers = ("search_server", "database_url") if request.param == "server" else ()
    urls = map(request.getfixturevalue, servers)
    archive = SAMPLES / f"{request.param}.tar.xz"
    with closing(OldInstallation(archive, tmp_path, site, *urls)) as old:
        yield old
