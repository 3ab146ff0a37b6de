"""What a collection's write key may do: send documents, and have pages fetched now."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from sitesearch.catalog.db.database import Catalog, batches
from sitesearch.catalog.sites import registry, sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import documents, pages
from sitesearch.config.site import web_address
from sitesearch.extract.imports import Row
from sitesearch.indexing.row_writer import RowWriter
from sitesearch.jobs.pings.ping_queue import request_pages, upgrade_to_https
from sitesearch.model.address import route_of
from sitesearch.model.document import page_id
from sitesearch.model.errors import ConfigError
from sitesearch.policy.traps import Traps
from sitesearch.policy.url_filter import UrlFilter

_REPLACED = "A later row of this request has the same address, and replaces this one."
_NOTHING_DELETED = "No document had exactly this address, so none was deleted."


class Outcome(Struct, frozen=True):
    """What became of one row or address."""

    url: str  # in its normalised spelling, or "" if it has none
    ok: bool
    error: str | None = None
    warnings: tuple[str, ...] = ()  # how an accepted row did less than it said


class StoredRows(Struct, frozen=True):
    """The outcome of each row, and the ids of the pages that now wait for a flush."""

    outcomes: list[Outcome]
    pending_ids: list[str]


def store_documents(catalog: Catalog, collection: str, rows: Iterable[Row]) -> StoredRows:
    """Store rows in a collection, by the rules of an import. The search engine is not contacted."""
    rows = list(rows)
    with catalog.read() as connection:
        deleted_ids = [page_id(row.url) for row in rows if row.delete]
        existing = set(documents.digests(connection, collection, ids=deleted_ids))
    writer = RowWriter(catalog, sites.list_all(catalog), collection, confined=True)
    refusals = [refusal for batch in batches(rows) for refusal in writer.write(batch)]
    last_rows = {row.url: row for row, refusal in zip(rows, refusals, strict=True) if not refusal}
    outcomes = []
    for row, refusal in zip(rows, refusals, strict=True):
        if refusal:
            outcomes.append(Outcome(row.url, False, refusal))
        elif row is not last_rows[row.url]:
            existing.add(page_id(row.url))
            outcomes.append(Outcome(row.url, True, None, (_REPLACED,)))
        elif row.delete and page_id(row.url) not in existing:
            outcomes.append(Outcome(row.url, True, None, row.warnings or (_NOTHING_DELETED,)))
        else:
            outcomes.append(Outcome(row.url, True, None, row.warnings))
    ids = [id for each in writer.page_writers.values() for id in each.pending_ids]
    return StoredRows(outcomes, ids)


def fetch_pages(catalog: Catalog, collection: str, addresses: Sequence[str]) -> list[Outcome]:
    """Queue pages of the collection's crawled sites to be fetched now, on their owner's word.

    A site that is not on the schedule does not count. A row can make one for any host, and must not
    thereby send the crawler there.
    """
    crawled = {site.id: site for site in sites.in_collection(catalog, collection) if site.scheduled}
    outcomes, wanted = [], defaultdict(list)
    for address in addresses:
        url = ""
        try:
            url = web_address(address) + route_of(address)
            covering = registry.all_covering(crawled.values(), url)
            url = _fetchable_url(catalog, covering, url)
        except ConfigError as error:
            outcomes.append(Outcome(url, False, str(error)))
            continue
        outcomes.append(Outcome(url, True))
        for site in covering:
            wanted[site.id].append(url)
    for site_id, urls in wanted.items():
        request_pages(catalog, crawled[site_id], urls)
    return outcomes


def _fetchable_url(catalog: Catalog, covering: list[StoredSite], url: str) -> str:
    """Return the URL as it is queued, or raise ConfigError if no fetch of it could have effect."""
    if not covering:
        raise ConfigError(
            f"{url} is outside the sites that this collection crawls. Check the address and the "
            "key, or crawl its site first."
        )
    site = covering[0]
    url = upgrade_to_https(site, url)
    url_filter, traps = UrlFilter(site.settings, site.scope), Traps(site.settings)
    if verdict := traps.check_length(url) or url_filter.check_site(url):
        raise ConfigError(f"{url[:200]} is left out. {verdict.evidence}")
    with catalog.read() as connection:
        record = pages.find(connection, site.id, [url]).get(url)
    if record and record.imported:
        raise ConfigError(
            f"{url} was sent as a document, and no fetch overwrites that. Send it again, or delete "
            "it first."
        )
    return url
