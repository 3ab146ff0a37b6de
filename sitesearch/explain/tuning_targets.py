"""Finding the indexed pages that a pin or a boost names, or saying why there are none."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product
from urllib.parse import quote, unquote

from msgspec import Struct

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites import registry, sites
from sitesearch.catalog.sites.readers import access_rules
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import inventory, pages
from sitesearch.model import address
from sitesearch.model.fetch import PageRecord
from sitesearch.model.verdict import Reason
from sitesearch.policy.scope import authority
from sitesearch.search.tuning import BoostPrefix, by_precedence

_INDEX_FILE = re.compile(r"(?<=/)index\.(html?|php)$")
_RELATIONS = {
    Reason.REDIRECT: "redirects to",
    Reason.DUPLICATE: "is a duplicate of",
    Reason.CANONICAL: "has the canonical address",
}


class PinTarget(Struct, frozen=True):
    """The indexed page that an address stands for."""

    url: str  # "" if there is none
    note: str = ""  # why there is none, or why it is not the address itself
    is_private: bool = False
    is_unknown: bool = False  # no crawl has met the address


class TuningTargets:
    """Looks up addresses among the pages of one collection."""

    def __init__(self, catalog: Catalog, collection: str) -> None:
        self._catalog, self._collection = catalog, collection
        self._all_sites = sites.list_all(catalog)
        self.sites = [s for s in self._all_sites if s.settings.collection == collection]

    def with_scheme(self, typed: str) -> str:
        """Complete an address that starts with the host of a known site. Other text is kept."""
        url = address.normalise_page(f"http://{typed}")
        site = url and next((s for s in self._all_sites if s.scope.on_host(url)), None)
        return f"{site.scope.origin.partition('//')[0]}//{typed}" if site else typed

    def sites_for(self, prefix: str) -> list[StoredSite]:
        """List the collection's sites that can have pages whose path or URL starts with this."""
        parsed = BoostPrefix.parse(prefix)
        return [
            site
            for site in self.sites
            if parsed.covers(site.scope.root)
            or site.scope.contains(prefix if parsed.host else site.scope.origin + parsed.path)
        ]

    def other_collection(self, url: str) -> str:
        """Return the name of another collection that has the URL's site, or "" if none has."""
        site = registry.covering(self._all_sites, url)
        return site.settings.collection if site and site not in self.sites else ""

    def awaits_crawl(self, site: StoredSite) -> bool:
        """Whether neither a whole crawl nor an import has given the site its pages yet."""
        with self._catalog.read() as connection:
            history = runs.history(connection, site.id, "site", runs.MAX_HISTORY)
            if any(not run.resumable and Reason.INDEXED in run.counts.reasons for run in history):
                return False
            indexed = pages.count_by_reason(connection, site.id).get(Reason.INDEXED, 0)
            return site.scheduled or indexed == pages.count_crawled(connection, site.id)

    def page(self, url: str) -> PinTarget:
        """Find the indexed page at a URL, at one that it leads to, or at another spelling of it."""
        left_out = None
        for site, record in self._records(spellings(url)):
            end_site, end = self._follow(site, record)
            if end.reason is not Reason.INDEXED:
                left_out = left_out or end
                continue
            with self._catalog.read() as connection:
                is_private = bool(access_rules(connection, end_site.id).of(end).audience)
            relation = _RELATIONS.get(record.reason) if record.url == url else "is indexed as"
            return PinTarget(end.url, f"{url} {relation} {end.url}." * (end.url != url), is_private)
        if left_out:
            return PinTarget("", f"{url} is not indexed. {left_out.evidence}".strip())
        if other := self.other_collection(url):
            return PinTarget("", f"{url} belongs to the collection {other}, and not to this one.")
        return PinTarget("", f"No crawl has met {url}.", is_unknown=True)

    def count_covered(self, prefix: str) -> int:
        """Count the indexed pages whose path or URL starts with the prefix."""
        return sum(map(BoostPrefix.parse(prefix).covers, self._indexed_urls))

    def count_boosted(self, prefixes: Iterable[str]) -> dict[str, int]:
        """Count the indexed pages that get each boost, since a page gets only its longest."""
        names = {BoostPrefix.parse(prefix): prefix for prefix in prefixes}
        counts, rest = {}, self._indexed_urls if names else []
        for prefix in by_precedence(names):
            others = [url for url in rest if not (prefix.path in url and prefix.covers(url))]
            counts[names[prefix]], rest = len(rest) - len(others), others
        return counts

    @cached_property
    def _indexed_urls(self) -> list[str]:
        with self._catalog.read() as connection:
            by_site = [inventory.urls(connection, site.id, Reason.INDEXED) for site in self.sites]
        return list(set().union(*by_site))

    def _records(self, urls: list[str]) -> list[tuple[StoredSite, PageRecord]]:
        """Return the records of URLs on one host, in the order of the URLs."""
        with self._catalog.read() as connection:
            found = [
                (site, record)
                for site in self.sites
                if site.scope.on_host(urls[0])
                for record in pages.find(connection, site.id, urls).values()
            ]
        # Of nested sites, one may index a page that the other leaves out.
        return sorted(
            found, key=lambda each: (urls.index(each[1].url), each[1].reason is not Reason.INDEXED)
        )

    def _follow(self, site: StoredSite, record: PageRecord) -> tuple[StoredSite, PageRecord]:
        """Follow redirects, canonical links and duplicates to the last page that has a record."""
        passed = {record.url}
        while record.reason in _RELATIONS and record.target not in (*passed, ""):
            passed.add(record.target)
            site, record = next(iter(self._records([record.target])), (site, record))
        return site, record


def spellings(url: str) -> list[str]:
    """List a URL, and then the others that a person would take for the same page."""
    path, rest = re.findall("([^?#]*)(.*)", address.split(url)[1])[0]
    folder = _INDEX_FILE.sub("", path).removesuffix("/")
    paths = [path, f"{folder}/", folder or "/", f"{folder}/index.html"]
    host = authority(url)
    origins = [f"{scheme}://{www}{host}" for scheme in ("https", "http") for www in ("", "www.")]
    return list(
        dict.fromkeys(
            origin + spelled + rest
            for each, origin in product(paths, [address.split(url)[0], *origins])
            for spelled in _unicode_forms(each)
        )
    )


def _unicode_forms(path: str) -> Iterator[str]:
    """Yield a path, and the same with its accents composed and decomposed."""
    yield path
    if not unquote(path).isascii():
        for form in ("NFC", "NFD"):
            yield quote(unicodedata.normalize(form, unquote(path)), "/:@!$&'()*+,;=[]")
