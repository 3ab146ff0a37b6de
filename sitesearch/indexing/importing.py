"""Importing documents that an owner has exported from another system."""

import time
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from sitesearch.catalog.db.database import Catalog, batches
from sitesearch.catalog.sites import registry
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import private_pages
from sitesearch.catalog.urls.page_writer import PageWriter
from sitesearch.extract.imports import Row
from sitesearch.extract.packing import digest_of, pack
from sitesearch.indexing.flushing import flush_or_fail
from sitesearch.indexing.ownership import require_engine
from sitesearch.indexing.postprocessing import postprocess
from sitesearch.model.access import audience_of
from sitesearch.model.fetch import FetchResult, ParseData
from sitesearch.model.page import Template
from sitesearch.model.site import DEFAULT_COLLECTION
from sitesearch.model.verdict import INDEXED, Action, Reason, Verdict
from sitesearch.policy.rules import PathRules

_DELETED = Verdict(Action.REMOVE, Reason.GONE, "An import deleted it.")


class ImportCounts(Struct):
    """How many rows an import has stored, deleted and refused."""

    stored: int = 0
    deleted: int = 0
    refused: int = 0
    with_groups: int = 0  # how many of the stored ones have groups of their own that hide them


class Importer:
    """Stores imported rows as pages, and flushes them to the index.

    Each row joins the site that covers its URL, or else a new site for its host. `report_problem`
    is called with a line number and a message for each faulty row or value.
    """

    def __init__(
        self, catalog: Catalog, collection: str, report_problem: Callable[[int, str], None]
    ) -> None:
        self._catalog, self._collection, self._report_problem = catalog, collection, report_problem
        self._sites = registry.all_sites(catalog)
        self._writers: dict[int, tuple[PageWriter, PathRules]] = {}
        self.counts = ImportCounts()

    def load(self, rows: Iterable[Row]) -> None:
        """Store the rows, then postprocess and flush every site that they touched."""
        require_engine(self._catalog)
        for batch in batches(rows):
            by_site: dict[int, list[FetchResult]] = {}
            for row in self._with_stored_groups(batch):
                if problem := row.problem or self._add_to_batch(row, by_site):
                    self.counts.refused += 1
                    self._report_problem(row.line, problem)
            for site_id, results in by_site.items():
                self._writers[site_id][0].record(results, guarded=False)
        touched = [writer.site for writer, _ in self._writers.values()]
        for site in touched:
            postprocess(self._catalog, site, analyse=False)
        for collection in {site.settings.collection for site in touched}:
            flush_or_fail(self._catalog, collection)

    def _with_stored_groups(self, rows: list[Row]) -> Iterator[Row]:
        """A row that says nothing of groups must not publish the page that it replaces."""
        urls = [row.page.url for row in rows if row.page and not row.names_groups]
        with self._catalog.read() as connection:
            stored = private_pages.own_groups(connection, urls)
        for row in rows:
            if row.page and not row.names_groups and (groups := stored.get(row.page.url)):
                yield replace(row, page=replace(row.page, groups=groups))
            else:
                yield row

    def _add_to_batch(self, row: Row, by_site: dict[int, list[FetchResult]]) -> str:
        """Add the row to its site's batch. Returns why it was refused, or "" if it was not."""
        url = row.page.url if row.page else row.delete
        site = self._site_of(url)
        if self._collection not in ("", site.settings.collection):
            return (
                f"{url} belongs to {site.scope.root}, in the collection "
                f"{site.settings.collection!r}. Leave out --collection, or move that site."
            )
        if site.id not in self._writers:
            self._writers[site.id] = PageWriter(self._catalog, site), PathRules(site.settings)
        if row.page is None:
            result = FetchResult(url=url, verdict=_DELETED, at=time.time(), imported=True)
            self.counts.deleted += 1
        elif verdict := self._writers[site.id][1].before_index(url):
            return f"{url} is left out. {verdict.evidence} Change the site's rules to load it."
        else:
            for problem in row.page.problems:
                self._report_problem(row.line, problem)
            content = pack(row.page, (), Template(), digest_of(Template()))
            result = FetchResult(
                url=url,
                verdict=INDEXED,
                at=time.time(),
                parse_data=ParseData(),
                content=content,
                imported=True,
            )
            self.counts.stored += 1
            self.counts.with_groups += bool(audience_of(row.page.groups))
        by_site.setdefault(site.id, []).append(result)
        return ""

    def _site_of(self, url: str) -> StoredSite:
        if (site := registry.covering(self._sites, url)) is None:
            site = registry.ensure_host_site(
                self._catalog, url, self._collection or DEFAULT_COLLECTION
            )
            self._sites.append(site)
        return site
