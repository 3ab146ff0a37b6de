"""Why a site's pings are refused, in words for its owner, who reads them in the console.

Anyone can send a request, so no text repeats more of one than a page's origin. Its path may be a
secret link, and its IndexNow key one that a stranger wants the owner to publish.
"""

from typing import NamedTuple

from sitesearch.catalog.scheduling.arrivals import NO_SITE
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.model import address

WRONG_KEY = "They carry a search key that is wrong or was replaced. Paste the snippet again."
_OTHER_KEY = "They carry the search key of the collection {}. Paste this collection's snippet."
_NOT_CRAWLED = "The site is not on the schedule. Crawl it once, and they are accepted."
# By the status of the answer.
_INDEXNOW_CAUSES = {
    400: "An address in the request is not an http or https address.",
    403: "The site does not publish the request's key. Check the key file of your plugin.",
    422: "The key is malformed, or a page is outside the host or the key file's folder.",
    429: "The key file could not be read, too many wrong keys came, or too many pages wait.",
    503: "The key could not be checked. The service's log says why.",
}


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
        return for_sites(own, _NOT_CRAWLED)
    origin = address.split(url)[0][:200]
    if covering:
        cause = f"A page on {origin} is in the collection {covering[0].settings.collection}."
        remedy = "Paste that collection's snippet there."
    else:
        cause = f"A page on {origin} is on none of this collection's sites."
        remedy = "If it is yours, add its site."
    return [
        Refusal(collection, NO_SITE, f"{cause} {remedy}"),
        *for_sites(covering, _OTHER_KEY.format(collection)),
    ]


def of_indexnow(sites: list[StoredSite], status: int) -> list[Refusal]:
    """Explain an IndexNow request for the host of these sites, which was answered with `status`."""
    is_crawled = any(site.scheduled for site in sites)
    cause = _INDEXNOW_CAUSES.get(status, f"The answer was {status}.")
    return for_sites(sites, cause if is_crawled else _NOT_CRAWLED)
