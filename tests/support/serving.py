"""A running service over documents that were put straight into its index."""

import json
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen

import httpx

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.sites import collections
from sitesearch.config.environment import Environment
from sitesearch.index import open_index
from sitesearch.model.document import Document
from tests.support.product import Product
from tests.support.proxies import https_proxy
from tests.support.site import wait_until


@dataclass
class Serving:
    """A running `sitesearch serve`, with its catalog and an HTTP client for it."""

    product: Product
    process: Popen[bytes]
    catalog: Catalog
    url: str
    http: httpx.Client

    @property
    def log(self) -> str:
        return (self.product.folder / "background.log").read_text()

    def key(self, collection: str = "default") -> str:
        return collections.ensure(self.catalog, collection).search_key

    def index_documents(self, *documents: Document, collection: str = "default") -> str:
        """Index the documents, and return the key that finds them."""
        with closing(open_index(self.catalog.environment, collection)) as index:
            index.prepare()
            assert index.write(documents, ()) == []
            index.refresh()
        return self.key(collection)

    def get(self, route: str, **parameters) -> httpx.Response:
        return self.http.get(f"/api/v1/{route}", params={"key": self.key(), **parameters})

    def keys(self, *options: str) -> dict[str, str]:
        return json.loads(self.product.output("keys", "--json", *options))


@contextmanager
def serving(
    folder: Path, *options: str, server: str = "", database: str = "", https: bool = False, **env
) -> Iterator[Serving]:
    """Run `sitesearch serve` on a new installation in `folder`, until the block ends.

    `server` and `database` are the URLs of a search server and of PostgreSQL. With `https`, the
    service is reached through nginx. Other keywords are environment variables.
    """
    product = Product(folder, server)
    product.env |= {"SITESEARCH_DATABASE_URL": database, **env}
    environment = Environment(
        data_dir=folder / "data",
        index_prefix=product.env["SITESEARCH_INDEX_PREFIX"],
        elasticsearch_url=server,
        database_url=database,
    )
    process = product.start("sitesearch", "serve", "--port", "0", *options)
    log = folder / "background.log"
    try:
        assert wait_until(lambda: "Serving on" in log.read_text(), 60), log.read_text()
        url = re.search(r"http://\S+", log.read_text().partition("Serving on")[2])[0]
        with (
            https_proxy(url) if https else nullcontext(url) as url,
            closing(open_catalog(environment)) as catalog,
            httpx.Client(base_url=url, trust_env=False, timeout=30, verify=False) as http,
        ):
            yield Serving(product, process, catalog, url, http)
    finally:
        process.terminate()
        process.wait(30)
        with suppress(OSError):  # some tests name a server that is away
            product.close()


def shop(site: str = "https://shop.example") -> list[Document]:
    """Twelve telescopes, two articles, and a page whose every text holds markup."""
    telescopes = [
        Document(
            url=f"{site}/shop/{number}",
            site=site,
            title=f"Telescope {number}",
            body=f"Telescope {number} comes with {'a tripod' if number % 3 else 'an eyepiece'}.",
            dir1="shop",
            site_section="shop",
            language="en",
            fields={"price": 10 * number, "tags": ["optics", "sale" if number < 3 else "stock"]},
        )
        for number in range(1, 13)
    ]
    articles = [
        Document(
            url=f"{site}/blog/{slug}",
            site=site,
            title=title,
            body=body,
            dir1="blog",
            site_section="blog",
        )
        for slug, title, body in [
            ("comet", "Night walk", "We carried the telescope uphill to watch a comet."),
            ("soup", "Lentil soup", "Simmer the lentils with cumin."),
        ]
    ]
    markup = """<img src=x onerror="document.title='run'"> & </mark><b>it's</b>"""
    tags = Document(
        url=f"{site}/tags", site=site, title=f"Walrus {markup}", body=f"A walrus {markup}"
    )
    return [*telescopes, *articles, tags]
