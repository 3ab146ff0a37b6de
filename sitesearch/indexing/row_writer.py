"""Storing imported rows in the catalog, whether they come from a file or over HTTP."""

import time
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import registry
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import pages, private_pages
from sitesearch.catalog.urls.page_writer import PageWriter
from sitesearch.extract.imports import Row
from sitesearch.extract.packing import digest_of, pack
from sitesearch.model.access import audience_of
from sitesearch.model.errors import ConfigError
from sitesearch.model.fetch import FetchResult, ParseData
from sitesearch.model.page import Page, Template
from sitesearch.model.site import DEFAULT_COLLECTION
from sitesearch.model.verdict import INDEXED, Action, Reason, Verdict
from sitesearch.policy.rules import PathRules
from sitesearch.policy.scope import authority

MAX_SITES_BY_ROWS = 1000
_DELETED = Verdict(Action.REMOVE, Reason.GONE, "An import deleted it.")
_NO_TEMPLATE = Template()
_NO_TEMPLATE_DIGEST = digest_of(_NO_TEMPLATE)


class ImportCounts(Struct):
    """How many rows an import has stored, deleted and refused."""

    stored: int = 0
    deleted: int = 0
    refused: int = 0
    with_groups: int = 0  # how many of the stored ones have groups of their own that hide them


class RowWriter:
    """Stores rows as pages, and leaves them pending for a flush.

    Each row joins the one of `known_sites` that covers its URL, or else a new site for its host.
    With a `collection`, a row for a site of any other is refused. With `confined`, that refusal
    tells nothing about the other collection, and rows make no site past MAX_SITES_BY_ROWS.
    """

    def __init__(
        self,
        catalog: Catalog,
        known_sites: list[StoredSite],
        collection: str,
        *,
        confined: bool = False,
    ) -> None:
        self._catalog = catalog
        self._sites_by_host: defaultdict[str, list[StoredSite]] = defaultdict(list)
        for site in known_sites:
            self._sites_by_host[authority(site.settings.url)].append(site)
        self._collection, self._confined = collection, confined
        self._site_count = sum(site.settings.collection == collection for site in known_sites)
        self._rules: dict[int, PathRules] = {}
        self.page_writers: dict[int, PageWriter] = {}  # by the id of each site that a row touched
        self.counts = ImportCounts()

    def write(self, rows: list[Row]) -> list[str]:
        """Store one batch of rows. Returns for each why it was refused, or "" if it was not."""
        by_site: defaultdict[int, list[FetchResult]] = defaultdict(list)
        refusals = [
            row.problem or self._add_to_batch(row, by_site)
            for row in self._with_stored_groups(rows)
        ]
        for site_id, results in by_site.items():
            self.page_writers[site_id].record(results, guarded=False)
        self.counts.refused += sum(map(bool, refusals))
        return refusals

    def _with_stored_groups(self, rows: list[Row]) -> Iterator[Row]:
        """A row that says nothing of groups must not publish the page that it replaces."""
        urls = [row.url for row in rows if row.page and not row.names_groups]
        with self._catalog.read() as connection:
            groups = private_pages.own_groups(connection, urls)
        for row in rows:
            if row.page and row.names_groups:
                groups[row.url] = row.page.groups  # for a later row of this batch
            if row.page and groups.get(row.url):
                yield replace(row, page=replace(row.page, groups=groups[row.url]))
            else:
                yield row

    def _add_to_batch(self, row: Row, by_site: dict[int, list[FetchResult]]) -> str:
        """Add the row to its site's batch. Returns why it was refused, or "" if it was not."""
        try:
            covering = self._sites_for(row)
        except ConfigError as error:
            return str(error)
        if row.page is None:
            # The copy of a site around the innermost one would otherwise take the page's place.
            for site in covering:
                if site.settings.collection == covering[0].settings.collection:
                    deletion = FetchResult(
                        url=row.url, verdict=_DELETED, at=time.time(), imported=True
                    )
                    by_site[self._touch(site)].append(deletion)
            self.counts.deleted += 1
            return ""
        site_id = self._touch(covering[0])
        if verdict := self._rules[site_id].before_index(row.url):
            return f"{row.url} is left out. {verdict.evidence} Change the site's rules to load it."
        by_site[site_id].append(_result_of(row.page))
        self.counts.stored += 1
        self.counts.with_groups += bool(audience_of(row.page.groups))
        return ""

    def _sites_for(self, row: Row) -> list[StoredSite]:
        """List the sites that cover a row, its own first. Raises ConfigError to refuse it."""
        covering = registry.all_covering(self._sites_by_host[authority(row.url)], row.url)
        if not covering:
            return [self._new_site(row.url)] if row.page else []
        if self._collection in ("", covering[0].settings.collection):
            return covering
        # A site around the other collection's may have a copy, which its owner can change.
        own = [site for site in covering if site.settings.collection == self._collection]
        with self._catalog.read() as connection:
            copies = [pages.find(connection, site.id, [row.url]).get(row.url) for site in own]
        if any(copy and copy.eligible for copy in copies):
            return own
        raise ConfigError(self._other_collection(row.url, covering[0]))

    def _new_site(self, url: str) -> StoredSite:
        if self._confined and self._site_count >= MAX_SITES_BY_ROWS:
            raise ConfigError(
                f"{url} is on a new host, and the collection has {MAX_SITES_BY_ROWS:,} sites or "
                "more. Check the address, or add its site in the console or by the admin API."
            )
        site = registry.ensure_host_site(self._catalog, url, self._collection or DEFAULT_COLLECTION)
        # Another collection's request may have made the site a moment ago.
        if self._collection not in ("", site.settings.collection):
            raise ConfigError(self._other_collection(url, site))
        self._sites_by_host[authority(url)].append(site)
        self._site_count += 1
        return site

    def _touch(self, site: StoredSite) -> int:
        if site.id not in self.page_writers:
            self.page_writers[site.id] = PageWriter(self._catalog, site)
            self._rules[site.id] = PathRules(site.settings)
        return site.id

    def _other_collection(self, url: str, site: StoredSite) -> str:
        if self._confined:
            return f"{url} belongs to another collection. Send it with that one's write key."
        return (
            f"{url} belongs to {site.scope.root}, in the collection "
            f"{site.settings.collection!r}. Leave out --collection, or move that site."
        )


def _result_of(page: Page) -> FetchResult:
    return FetchResult(
        url=page.url,
        verdict=INDEXED,
        at=time.time(),
        parse_data=ParseData(),
        content=pack(page, (), _NO_TEMPLATE, _NO_TEMPLATE_DIGEST),
        imported=True,
    )
