"""Requesting and stopping full crawls. The service's scheduler is what runs them."""

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import collections
from sitesearch.catalog.sites.sites import StoredSite, in_collection
from sitesearch.jobs.scheduling import control


def request_crawl(catalog: Catalog, site: StoredSite) -> bool:
    """Queue a crawl, and put the site on the schedule. Return False if one is under way already."""
    return control.request_crawl(catalog, site.id)


def request_collection_crawl(catalog: Catalog, collection: str) -> int:
    """Queue a crawl of each scheduled site of a collection, and return how many were queued."""
    collections.require(catalog, collection)
    scheduled = (site for site in in_collection(catalog, collection) if site.scheduled)
    return sum(request_crawl(catalog, site) for site in scheduled)


def stop_crawl(catalog: Catalog, site: StoredSite) -> bool:
    """Stop the site's queued, running or paused crawl. Return False if it has none."""
    return control.stop_crawl(catalog, site.id)
