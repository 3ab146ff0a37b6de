"""Reading and rotating the keys, the signing secrets and each host's signed User-Agent."""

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


def write_key(catalog: Catalog, collection: str) -> str:
    """The key with which a CMS sends documents to a collection."""
    return installation.write_key(catalog, collections.require(catalog, collection).name)


def rotate_write_key(catalog: Catalog, collection: str) -> str:
    """Replace a collection's write key, and return the new one. The old one stops working."""
    installation.rotate_write_key(catalog, collections.require(catalog, collection).name)
    return write_key(catalog, collection)


def signing_secret(catalog: Catalog, collection: str) -> str:
    """The secret with which a site's back end signs its members' tokens."""
    return installation.signing_secret(catalog, collections.require(catalog, collection).name)


def rotate_signing_secret(catalog: Catalog, collection: str) -> None:
    """Replace a collection's signing secret. Every token that was made with it stops working."""
    installation.rotate_signing_secret(catalog, collections.require(catalog, collection).name)


def rotate_admin_key(catalog: Catalog) -> str:
    """Replace the admin key, and return the new one. Every login to the console ends."""
    installation.rotate_admin_key(catalog)
    return installation.admin_key(catalog)


def user_agent(catalog: Catalog, url: str) -> str:
    """The signed User-Agent that the crawler sends to the host of `url`.

    Its owner may now allow-list it, so from here on crawls check which of the pages are public.
    """
    return signed_user_agent(registry.show_token(catalog, web_address(url)))


def rotate_user_agent(catalog: Catalog, url: str) -> str:
    """Revoke the token in a host's signed User-Agent, and return the new User-Agent."""
    registry.rotate_token(catalog, web_address(url))
    return user_agent(catalog, url)
