"""An in-memory copy of the search keys and the sites, for the routes that take pings."""

import hashlib
from collections import defaultdict

from starlette.exceptions import HTTPException

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import collections, registry, sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.policy.scope import authority


class SiteSnapshot:
    """The search keys and the sites, read once so that judging a ping costs no query."""

    def __init__(self, catalog: Catalog) -> None:
        self._collections = {_digest(c.search_key): c.name for c in collections.list_all(catalog)}
        all_sites = sites.list_all(catalog)
        self.sites = [site for site in all_sites if site.scheduled]
        self._by_host: defaultdict[str, list[StoredSite]] = defaultdict(list)
        for site in all_sites:
            self._by_host[authority(site.settings.url)].append(site)

    def collection_for_key(self, key: str) -> str:
        """The name of the collection that a search key opens. A bad key answers 401 or 403."""
        if name := self._collections.get(_digest(key)):
            return name
        status, cause = (403, "wrong") if key else (401, "missing")
        raise HTTPException(status, f"The key is {cause}. Paste the snippet again.")

    def sites_on_host(self, url: str) -> list[StoredSite]:
        return [site for site in self.all_sites_on_host(url) if site.scheduled]

    def all_sites_on_host(self, url: str) -> list[StoredSite]:
        """The sites on the URL's host, with those that are not on the schedule."""
        return self._by_host.get(authority(url), [])

    def sites_for_page(self, collection: str, url: str) -> list[StoredSite]:
        """The collection's sites that `url` is a page of, from the innermost outwards."""
        on_host = self.sites_on_host(url)
        return registry.all_covering(
            (s for s in on_host if s.settings.collection == collection), url
        )


def _digest(key: str) -> bytes:
    """Keys are looked up by digest, so that the time taken does not show a key is nearly right."""
    return hashlib.sha256(key.encode(errors="replace")).digest()
