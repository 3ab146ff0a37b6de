"""Finding, adding, changing, moving and removing sites."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from sitesearch.admin.flushing import flush_site
from sitesearch.admin.merging import SettingsConflict, merge_settings
from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.db.locks import lock
from sitesearch.catalog.sites import collections, registry, sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.config.site import web_address, with_settings
from sitesearch.explain.preview import Preview, preview_rules
from sitesearch.explain.setting_warnings import SettingWarning, setting_warnings
from sitesearch.indexing.ownership import require_engine
from sitesearch.indexing.postprocessing import postprocess
from sitesearch.jobs.scheduling import control
from sitesearch.model.errors import ConfigError, Conflict
from sitesearch.model.run import Problem
from sitesearch.model.site import Site
from sitesearch.policy.rules import have_same_rules
from sitesearch.policy.scope import Scope


class SiteChange(Struct, frozen=True):
    """A change to a site that the catalog has stored."""

    site: StoredSite  # as it is now, or as it was before its removal
    flush_problem: Problem | None = None  # why the index does not show the change yet
    warnings: list[SettingWarning] = []


def find_whole_site(catalog: Catalog, url: str) -> StoredSite:
    """The site whose root is `url`.

    The address of a page or folder inside a site is refused, so that nobody removes a whole site
    in the belief that they named only a part of it.
    """
    site = registry.require(catalog, url)
    if Scope(web_address(url)).key != site.scope.key:
        raise ConfigError(
            f"{url} is only a part of {site.scope.root}. Name the whole site by that "
            "address, or leave this part out with a deny rule."
        )
    return site


def add_site(
    catalog: Catalog,
    url: str,
    collection: str,
    settings: Mapping[str, Any] | None = None,
    *,
    crawl: bool = True,
) -> StoredSite:
    """Add a new site to an existing collection, and request its first crawl.

    `settings` are as the changes of `validate_changes`. With `crawl` off, the site stays off the
    schedule until a crawl is requested, so that its rules can be set before anything is fetched.
    """
    collections.require(catalog, collection)
    site = require_new_site(catalog, url)
    valid = validate_changes(site.settings, {**(settings or {}), "collection": collection})
    site = registry.save(catalog, replace(site, settings=valid, scheduled=False))
    if crawl:
        control.request_crawl(catalog, site.id)  # which also puts the site on the schedule
    return replace(site, scheduled=crawl)


def require_new_site(catalog: Catalog, url: str) -> StoredSite:
    """Return a site that starts at `url` and is not stored. Raise ConfigError if it is known."""
    site = registry.resolve(catalog, url)
    if site.id:
        raise Conflict(
            f"{site.scope.root} is already a site of the collection {site.settings.collection}."
        )
    return site


def validate_changes(settings: Site, changes: Mapping[str, Any]) -> Site:
    """Return `settings` with the changes applied, or raise ConfigError. Nothing is stored.

    `changes` maps the keys of docs/configuration.md to typed values or to text, such as "12h".
    """
    changed = with_settings(settings, changes)
    if changed.url != web_address(settings.url):
        raise ConfigError("A site's address cannot be changed together with its other settings.")
    registry.check(changed)
    return changed


@contextmanager
def editing(catalog: Catalog, site: StoredSite) -> Iterator[StoredSite]:
    """Give the site as it is stored now, and keep other edits of it out until the block ends."""
    with lock(catalog, f"settings {site.id}"):
        if (current := sites.get(catalog, site.id)) is None:
            raise ConfigError(f"{site.scope.root} has been removed. Add it again.")
        if current.from_file:
            raise ConfigError("The configuration file defines this site. Change it there.")
        yield current


def change_site(
    catalog: Catalog,
    site: StoredSite,
    changes: Mapping[str, Any],
    *,
    based_on: Site | None = None,
    crawl: bool = False,
) -> SiteChange:
    """Validate and store new settings, and with `crawl`, have a crawl begin that uses them.

    `based_on` are the settings that the owner saw while editing. What others have saved since then
    is kept, and if that contradicts the changes, SettingsConflict is raised and nothing is stored.

    A change of `collection` moves the site's pages at once, a path rule removes those that it
    keeps out, and `access` and `groups` change who finds them. Other settings take effect at the
    next crawl.
    """
    with editing(catalog, site) as current:
        old = current.settings
        settings = _merged(based_on or old, changes, old)
        changed = registry.save(catalog, replace(current, settings=settings))
    problem = None
    if _audience(settings) != _audience(old) or not have_same_rules(settings, old):
        postprocess(catalog, changed, analyse=False)
        problem = flush_site(catalog, changed)
    if crawl:
        control.restart_crawl(catalog, site.id)
    changed = replace(changed, scheduled=current.scheduled or crawl)
    return SiteChange(changed, problem, setting_warnings(catalog, changed))


def change_path_rules(
    catalog: Catalog, site: StoredSite, rules: Mapping[str, Any], *, based_on: Site | None = None
) -> SiteChange:
    """Store new `allow`, `deny` and `noindex` rules, and request a crawl for what they let in.

    A site that is not on the schedule yet is not crawled. Its first crawl uses the rules.
    """
    return change_site(catalog, site, rules, based_on=based_on, crawl=site.scheduled)


def preview_path_rules(catalog: Catalog, site: StoredSite, rules: Mapping[str, Any]) -> Preview:
    """Say what `change_path_rules` would do to the pages that searches find. Nothing is stored."""
    changed = replace(site, settings=validate_changes(site.settings, rules))
    overlapping = registry.overlapping(catalog, site)
    with catalog.read() as connection:
        return preview_rules(connection, changed, overlapping)


def remove_site(catalog: Catalog, site: StoredSite) -> SiteChange:
    """Delete a site from the catalog, and its pages from the index.

    A site that is being crawled, or that the configuration file defines, is refused.
    """
    require_engine(catalog)
    registry.remove(catalog, site)
    return SiteChange(site, flush_site(catalog, site))


def _audience(settings: Site) -> object:
    """Return what decides who finds a site's stored pages. Credentials do for imported ones."""
    groups = list(settings.groups.items())
    return settings.collection, settings.access, groups, settings.has_credentials


def _merged(base: Site, changes: Mapping[str, Any], current: Site) -> Site:
    merge = merge_settings(base, validate_changes(base, changes), current)
    if merge.conflicts:
        raise SettingsConflict(
            f"Someone else has changed {' and '.join(merge.conflicts)} meanwhile, so nothing was "
            "saved. Look at the settings as they are now, and make your change again."
        )
    return validate_changes(merge.settings, {})  # two valid edits may not go together
