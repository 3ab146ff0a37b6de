"""How long a document that is sent over HTTP takes, on a small site and on a large one.

Usage: python -m benchmarks.documents [--pages N] [--server URL] [--database URL]
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from sitesearch.catalog.db.database import Catalog, batches
from sitesearch.catalog.sites import registry, sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls.page_writer import PageWriter
from sitesearch.extract.packing import pack
from sitesearch.indexing.flushing import flush_or_fail
from sitesearch.indexing.postprocessing import postprocess
from sitesearch.model.fetch import FetchResult, ParseData
from sitesearch.model.page import Block, Page, Template
from sitesearch.model.verdict import INDEXED
from tests.support.pages import prose
from tests.support.programs import Program
from tests.support.serving import serving

ROUNDS = 20


def fill(catalog: Catalog, collection: str, count: int) -> StoredSite:
    """Store and index a site's pages as a crawl would. The site is not on the schedule."""
    site = registry.ensure_host_site(catalog, f"https://{collection}.example/", collection)
    for numbers in batches(range(count)):
        pages = (Page(url=f"{site.scope.root}{n}", blocks=(Block(prose(str(n))),)) for n in numbers)
        results = [
            FetchResult(
                url=page.url,
                verdict=INDEXED,
                at=1,
                canonical=page.url,
                parse_data=ParseData(),
                content=pack(page, (), Template(), ""),
            )
            for page in pages
        ]
        PageWriter(catalog, site).record(results)
    postprocess(catalog, site, analyse=True)
    flush_or_fail(catalog, collection)
    return site


def measure(cms: Program, site: StoredSite) -> None:
    """Replace one crawled page at a time, and then time the pass that this has not needed."""
    catalog, answered, found = cms.service.catalog, [], []
    for number in range(ROUNDS):
        word, began = f"walrus{number}", time.perf_counter()
        cms.send([{"url": f"{site.scope.root}{number}", "title": word, "body": prose(word)}])
        answered.append(time.perf_counter() - began)
        while word not in cms.titles(word):
            time.sleep(0.01)
        found.append(time.perf_counter() - began)
    with catalog.write() as connection:
        assert not sites.not_deduplicated(connection)
        sites.increment_revision(connection, site.id)
    began = time.perf_counter()
    postprocess(catalog, site, analyse=False)
    print(
        f"answered in {statistics.median(answered) * 1000:.0f} ms, "
        f"found after {statistics.median(found) * 1000:.0f} ms; "
        f"a pass over the site takes {time.perf_counter() - began:.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--server", default="")
    parser.add_argument("--database", default="", help="an empty PostgreSQL database")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder), server=options.server, database=options.database) as service,
    ):
        for count in (options.pages // 100, options.pages):
            cms = Program(service)
            site = fill(service.catalog, cms.collection, count)
            print(f"{count:,} pages:", end=" ")
            measure(cms, site)


if __name__ == "__main__":
    main()
