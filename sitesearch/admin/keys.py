"""Reading and rotating the search keys, the admin key and each host's signed User-Agent."""

from sitesearch.catalog.access import installation
from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import collections, registry
from sitesearch.config.site import web_address
from sitesearch.policy.user_agent import signed_user_agent


def rotate_search_key(catalog: Catalog, collection: str) -> str:
    """Replace a collection's search key, and return the new one. The old one stops working."""
    collections.require(catalog, collection)
    collections.rotate_key(catalog, collection)
    return collections.require(catalog, collection).search_key


def rotate_admin_key(catalog: Catalog) -> str:
    """Replace the admin key, and return the new one. Every login to the console ends."""
    installation.rotate_admin_key(catalog)
    return installation.admin_key(catalog)


def user_agent(catalog: Catalog, url: str) -> str:
    """The signed User-Agent that the crawler sends to the host of `url`."""
    return signed_user_agent(registry.site_token(catalog, web_address(url)))


def rotate_user_agent(catalog: Catalog, url: str) -> str:
    """Revoke the token in a host's signed User-Agent, and return the new User-Agent."""
    registry.rotate_token(catalog, web_address(url))
    return user_agent(catalog, url)
