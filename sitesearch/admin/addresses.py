"""Changing a site's address, as after a typing error or for a site that has no https."""

from typing import Any

import msgspec
from msgspec.structs import replace

from sitesearch.admin.flushing import flush_site
from sitesearch.admin.sites import SiteChange, editing, require_new_site
from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.monitoring import totals
from sitesearch.catalog.sites import registry, sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import origins
from sitesearch.config.site import web_address, with_settings
from sitesearch.explain.setting_warnings import setting_warnings
from sitesearch.indexing.ownership import require_engine
from sitesearch.indexing.postprocessing import postprocess
from sitesearch.jobs.scheduling import control
from sitesearch.model.errors import ConfigError, Conflict, ErrorCode
from sitesearch.model.site import Site
from sitesearch.model.verdict import Reason
from sitesearch.model.wording import pluralize
from sitesearch.policy.scope import Scope


class PagesWouldBeLost(Conflict):
    """Indexed pages would leave the index with the site's old address."""


def change_address(
    catalog: Catalog, site: StoredSite, url: str, *, discard_pages: bool = False
) -> SiteChange:
    """Give a site another address, keep its settings, and crawl it if it is on the schedule.

    With another scheme, www or start page, it stays the same site, but loses the pages that were
    crawled under the old scheme or www. On another host or in another folder it is a new one, with
    a new id and no pages. Losing any indexed page needs `discard_pages`. An address with no scheme
    means https.
    """
    require_engine(catalog)
    with editing(catalog, site) as old:
        settings = _readdressed(old.settings, web_address(url))
        if control.crawl_states(catalog, old.id)[old.id].is_running:
            raise ConfigError(
                f"{old.scope.root} is being crawled. Stop that crawl first.",
                ErrorCode.ALREADY_CRAWLING,
            )
        if Scope(settings.url).key == old.scope.key:
            new = _keep_site(catalog, old, settings, discard_pages)
        else:
            new = _replace_site(catalog, old, settings, discard_pages)
    problem = flush_site(catalog, old)
    if new.scheduled:
        control.restart_crawl(catalog, new.id)
    return SiteChange(new, problem, setting_warnings(catalog, new))


def _keep_site(
    catalog: Catalog, old: StoredSite, settings: Site, discard_pages: bool
) -> StoredSite:
    origin = Scope(settings.url).origin
    if origin == old.scope.origin:
        return registry.save_address(catalog, old, settings)
    # The old pages cannot stay until the crawl: the new ones would count as their duplicates, and
    # searches would go on leading to an address that may be dead.
    with catalog.read() as connection:
        rows = origins.crawled_elsewhere(connection, old.id, origin)
    if (indexed := sum(row.reason is Reason.INDEXED for row in rows)) and not discard_pages:
        raise PagesWouldBeLost(
            f"{pluralize(indexed, 'page')} would leave the index until a crawl has read the "
            f"site at {origin}."
        )
    new = registry.save_address(catalog, old, settings)
    with catalog.write() as connection:
        origins.forget_others(connection, new.id, origin)
    postprocess(catalog, new, analyse=False)
    return new


def _replace_site(
    catalog: Catalog, old: StoredSite, settings: Site, discard_pages: bool
) -> StoredSite:
    new = replace(require_new_site(catalog, settings.url), settings=settings, scheduled=False)
    with catalog.read() as connection:
        indexed = totals.indexed_by_site(connection, [old.id])[old.id]
    if indexed and not discard_pages:
        raise PagesWouldBeLost(
            f"{new.scope.root} is on another host or in another folder. The site's "
            f"{pluralize(indexed, 'page')} would leave the index, with any that were imported."
        )
    registry.remove(catalog, old)
    new = registry.save(catalog, new)
    sites.set_project(catalog, new.id, old.project)
    return replace(new, scheduled=old.scheduled, project=old.project)


def _readdressed(settings: Site, url: str) -> Site:
    """Return the settings with this start URL. Sitemaps, feeds and the login page follow it."""
    old_origin = Scope(settings.url).origin

    def relative(address: str) -> str:
        return address.removeprefix(old_origin) if address.startswith(f"{old_origin}/") else address

    changes: dict[str, Any] = {
        "url": url,
        "sitemaps": [*map(relative, settings.sitemaps)],
        "feeds": [*map(relative, settings.feeds)],
    }
    if login := settings.login:
        login = replace(login, url=relative(login.url), check=relative(login.check))
        changes["login"] = msgspec.to_builtins(login)
    return with_settings(settings, changes)
