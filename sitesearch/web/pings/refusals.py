"""Why a site's pings are refused, in words for its owner, who reads them in the console.

No text holds a page's path, because that of a refused ping may be a secret link.
"""

from typing import NamedTuple

from sitesearch.catalog.scheduling.arrivals import NO_SITE
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.model import address

WRONG_KEY = "They carry a search key that is wrong or was replaced. Paste the snippet again."
_OTHER_KEY = "They carry the search key of the collection {}. Paste this collection's snippet."
NOT_CRAWLED = "The site is not on the schedule. Crawl it once, and they are accepted."


class Refusal(NamedTuple):
    """A refused request, as one collection's owner is told of it."""

    collection: str
    site_id: int
    cause: str


def for_sites(sites: list[StoredSite], cause: str) -> list[Refusal]:
    return [Refusal(site.settings.collection, site.id, cause) for site in sites]


def off_site(collection: str, url: str, covering: list[StoredSite]) -> list[Refusal]:
    """Explain a ping that no scheduled site of its key's collection takes.

    `covering` are all the sites that have the page, of any collection.
    """
    if own := [site for site in covering if site.settings.collection == collection]:
        return for_sites(own, NOT_CRAWLED)
    origin = address.split(url)[0][:200]
    if covering:
        cause = f"A page on {origin} is in the collection {covering[0].settings.collection}."
        remedy = "Paste that collection's snippet there."
    else:
        cause = f"A page on {origin} is on none of this collection's sites."
        remedy = "To index it, add its site."
    return [
        Refusal(collection, NO_SITE, f"{cause} {remedy}"),
        *for_sites(covering, _OTHER_KEY.format(collection)),
    ]
