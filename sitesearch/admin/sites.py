"""Finding, adding, changing, moving and removing sites."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from sitesearch.admin.flushing import flush_site
from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import collections, registry
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.config.site import web_address, with_settings
from sitesearch.indexing.ownership import require_engine
from sitesearch.indexing.postprocessing import postprocess
from sitesearch.jobs.scheduling import control
from sitesearch.model.errors import ConfigError
from sitesearch.model.run import Problem
from sitesearch.model.site import Site
from sitesearch.policy.rules import have_same_rules
from sitesearch.policy.scope import Scope


class SiteChange(Struct, frozen=True):
    """A change to a site that the catalog has stored."""

    site: StoredSite  # as it is now, or as it was before its removal
    flush_problem: Problem | None = None  # why the index does not show the change yet


def find_whole_site(catalog: Catalog, url: str) -> StoredSite:
    """The site whose root is `url`.

    The address of a page or folder inside a site is refused, so that nobody removes a whole site
    in the belief that they named only a part of it.
    """
    site = registry.require(catalog, url)
    if Scope(web_address(url)).key != site.scope.key:
        raise ConfigError(
            f"{url} is only a part of {site.scope.root}. Remove the whole site by that "
            "address, or leave this part out with a deny rule."
        )
    return site


def add_site(catalog: Catalog, url: str, collection: str, *, crawl: bool = True) -> StoredSite:
    """Add a new site to an existing collection, and request its first crawl.

    With `crawl` off, the site stays off the schedule until a crawl is requested, so that its rules
    can be set before anything is fetched.
    """
    collections.require(catalog, collection)
    site = registry.resolve(catalog, url)
    if site.id:
        raise ConfigError(
            f"{site.scope.root} is already a site of the collection {site.settings.collection}."
        )
    settings = replace(site.settings, collection=collection)
    site = registry.save(catalog, replace(site, settings=settings, scheduled=False))
    if crawl:
        control.request_crawl(catalog, site.id)  # which also puts the site on the schedule
    return replace(site, scheduled=crawl)


def validate_changes(settings: Site, changes: Mapping[str, Any]) -> Site:
    """Return `settings` with the changes applied, or raise ConfigError. Nothing is stored.

    `changes` maps the keys of docs/configuration.md to typed values or to text, such as "12h".
    """
    changed = with_settings(settings, changes)
    if changed.url != web_address(settings.url):
        raise ConfigError("A site's address cannot be changed. Remove the site and add it again.")
    registry.check(changed)
    return changed


def change_site(
    catalog: Catalog, site: StoredSite, changes: Mapping[str, Any], *, crawl: bool = False
) -> SiteChange:
    """Validate and store new settings, and with `crawl`, request a crawl that uses them.

    A change of `collection` moves the site's pages at once, a path rule removes those that it
    keeps out, and `access` and `groups` change who finds them. Other settings take effect at the
    next crawl.
    """
    if site.from_file:
        raise ConfigError("The configuration file defines this site. Change it there.")
    settings = validate_changes(site.settings, changes)
    changed = registry.save(catalog, replace(site, settings=settings))
    problem = None
    old = site.settings
    same_readers = (settings.access, settings.groups) == (old.access, old.groups)
    if settings.collection != old.collection or not (
        same_readers and have_same_rules(settings, old)
    ):
        postprocess(catalog, changed, analyse=False)
        problem = flush_site(catalog, changed)
    if crawl:
        control.request_crawl(catalog, site.id)
    return SiteChange(replace(changed, scheduled=site.scheduled or crawl), problem)


def change_path_rules(catalog: Catalog, site: StoredSite, rules: Mapping[str, Any]) -> SiteChange:
    """Store new `allow`, `deny` and `noindex` rules, and request a crawl for what they let in.

    A site that is not on the schedule yet is not crawled. Its first crawl uses the rules.
    """
    change = change_site(catalog, site, rules)
    if site.scheduled:
        # A crawl that is under way would go on fetching by the old rules.
        control.stop_crawl(catalog, site.id)
        control.request_crawl(catalog, site.id)
    return change


def remove_site(catalog: Catalog, site: StoredSite) -> SiteChange:
    """Delete a site from the catalog, and its pages from the index.

    A site that is being crawled, or that the configuration file defines, is refused.
    """
    require_engine(catalog)
    registry.remove(catalog, site)
    return SiteChange(site, flush_site(catalog, site))
