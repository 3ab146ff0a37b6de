"""Adding, finding, changing and removing sites, from the configuration file and the catalog."""

import time
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from sitesearch.catalog.access import installation, shown_tokens
from sitesearch.catalog.db.database import Catalog, upsert
from sitesearch.catalog.db.locks import lock
from sitesearch.catalog.sites import collections, moves, notes, readers, sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import pages, pending, rule_changes
from sitesearch.config.secret import load_secret
from sitesearch.config.site import web_address, with_settings
from sitesearch.config.window import read_window
from sitesearch.model import address
from sitesearch.model.errors import ConfigError, ErrorCode
from sitesearch.model.site import DEFAULT_COLLECTION, Site
from sitesearch.model.verdict import Reason
from sitesearch.policy import user_agent
from sitesearch.policy.rules import PathRules, Rule, have_same_rules
from sitesearch.policy.scope import Scope, authority


def all_sites(catalog: Catalog) -> list[StoredSite]:
    """List every site, after bringing the catalog up to date with the configuration file.

    A site that is taken out of the file keeps its last settings, so that no rule lapses by
    accident.
    """
    stored = sites.list_all(catalog)
    if (path := catalog.environment.config_file) is None:
        return stored
    from sitesearch.config.file import read_sites

    defined: dict[str, Site] = {}
    for site in read_sites(path):
        if defined.setdefault(Scope(site.url).key, site) is not site:
            raise ConfigError(f"{path} defines {Scope(site.url).root} twice. Merge the two.")
    current = {site.scope.key: site.settings for site in stored if site.from_file}
    if current == defined:
        return stored
    changed = [site for key, site in defined.items() if current.get(key) != site]
    for site in changed:
        try:
            check(site)
        except ConfigError as error:
            raise ConfigError(f"{path}, site {site.url}: {error}") from None
    for site in changed:
        _store(catalog, site, from_file=True, scheduled=True)
    with catalog.write() as connection:
        for dropped in (site for site in stored if site.scope.key not in defined):
            sites.update(connection, dropped.id, from_file=False)
    return sites.list_all(catalog)


def check(site: Site) -> None:
    """Raise ConfigError if a site's path rules, selectors or crawl window are invalid."""
    PathRules(site)
    for key in ("groups", "safe_links"):
        for pattern in getattr(site, key):
            Rule(key, pattern)
    read_window(site.crawl_window)
    if site.include or site.exclude or site.fields:
        from sitesearch.extract.html import check_selectors

        check_selectors(site)


def resolve(
    catalog: Catalog, url: str, given: Mapping[str, Any] | None = None, *, restart: bool = False
) -> StoredSite:
    """Return the stored site that starts at `url`, or a new one, with the given settings.

    The result is not stored. With `restart`, a stored site takes `url` as its start URL, unless the
    configuration file defines it.
    """
    has_scheme, url = "://" in url, web_address(url)
    site = _starting_at(all_sites(catalog), url) or StoredSite(id=0, settings=Site(url=url))
    settings = site.settings
    if restart and not site.from_file:
        start = url if has_scheme else site.scope.origin + address.split(url)[1]
        settings = replace(settings, url=start)
    settings = with_settings(settings, given or {})
    check(settings)
    return replace(site, settings=settings)


def save(catalog: Catalog, site: StoredSite) -> StoredSite:
    """Store a site's settings for later runs, unless the configuration file defines it.

    A stored site keeps its start URL. Only `save_start_url` and `save_address` change that.
    """
    defined = sites.get(catalog, site.id)
    if site.from_file:
        if defined and defined.settings.collection != site.settings.collection:
            raise ConfigError(
                f"The configuration file puts {site.scope.root} in the collection "
                f"{defined.settings.collection!r}. Change it there."
            )
        if defined and _readers(defined.settings) != _readers(site.settings):
            raise ConfigError(
                f"The configuration file defines {site.scope.root}, so access and groups cannot be "
                "given for one run. Change them there."
            )
        return site
    settings = replace(site.settings, url=(defined or site).settings.url)
    if replace(site, settings=settings) == defined:
        return site
    return replace(site, id=_store(catalog, settings, from_file=False, scheduled=site.scheduled))


def refuse_move(catalog: Catalog, site: StoredSite) -> None:
    """Raise ConfigError if a crawl's settings would take a site's pages out of their collection."""
    with catalog.read() as connection:
        stored, new = sites.settings_of(connection, site.id), site.settings.collection
        if site.from_file or not stored or stored.collection == new:
            return
        if count := pages.count_by_reason(connection, site.id).get(Reason.INDEXED):
            raise ConfigError(
                f"{site.scope.root} has {count:,} pages in the collection {stored.collection!r}, "
                "and a site is in one collection only. To move them out of it, run: "
                f"sitesearch crawl {site.scope.root} --collection {new}"
            )


def save_start_url(catalog: Catalog, site: StoredSite) -> None:
    """Store the site's new start URL, once a crawl has shown that it works.

    This is separate from `save` so that a mistyped start URL harms no later run.
    """
    stored = sites.get(catalog, site.id)
    if stored and not stored.from_file and stored.settings.url != site.settings.url:
        settings = replace(stored.settings, url=site.settings.url)
        _store(catalog, settings, from_file=False, scheduled=stored.scheduled)


def save_address(catalog: Catalog, site: StoredSite, settings: Site) -> StoredSite:
    """Store settings with another start URL for the same host and folder, as the owner asks."""
    _store(catalog, settings, from_file=False, scheduled=site.scheduled)
    return replace(site, settings=settings)


def require(catalog: Catalog, url: str) -> StoredSite:
    """Return the stored site that a user means by this URL, or raise ConfigError."""
    stored_sites, url = all_sites(catalog), web_address(url)
    if site := _starting_at(stored_sites, url) or covering(stored_sites, url):
        return site
    raise ConfigError(
        f"No site covers {url}. See them with: sitesearch sites. "
        f"Add one with: sitesearch crawl {Scope(url).origin}"
    )


def covering(stored_sites: Iterable[StoredSite], url: str) -> StoredSite | None:
    """Return the site that contains `url`, if any. Of nested sites, it is the innermost."""
    return next(iter(all_covering(stored_sites, url)), None)


def all_covering(stored_sites: Iterable[StoredSite], url: str) -> list[StoredSite]:
    """List the sites that contain `url`, from the innermost outwards."""
    host = authority(url)
    containing = [
        s for s in stored_sites if authority(s.settings.url) == host and s.scope.contains(url)
    ]
    return sorted(containing, key=lambda site: -len(site.scope.folder))


def overlapping(catalog: Catalog, site: StoredSite) -> list[StoredSite]:
    """List the other sites that lie within this one, or that it lies within."""
    return [
        other
        for other in sites.on_host(catalog, site.scope.authority)
        if other.id != site.id
        and (other.scope.contains(site.scope.root) or site.scope.contains(other.scope.root))
    ]


def ensure_host_site(
    catalog: Catalog, url: str, collection: str = DEFAULT_COLLECTION
) -> StoredSite:
    """Return the site for the whole host of a page that was named alone, as in an import.

    If there is no such site, an unscheduled one is created.
    """
    start = web_address(Scope(url).origin)
    if site := _starting_at(sites.on_host(catalog, authority(start)), start):
        return site
    settings = with_settings(Site(url=start), {"collection": collection})
    return save(catalog, StoredSite(id=0, settings=settings, scheduled=False))


def remove(catalog: Catalog, site: StoredSite) -> None:
    """Delete a site. Its documents leave the index at the next flush."""
    if site.from_file and catalog.environment.config_file:
        raise ConfigError(
            f"{site.scope.root} is defined in {catalog.environment.config_file}. "
            "Take it out of that file first."
        )
    with lock(catalog, crawl_lock(site), wait=False) as held:
        if not held:
            raise ConfigError(
                f"{site.scope.root} is being crawled. Stop that crawl first.",
                ErrorCode.ALREADY_CRAWLING,
            )
        with catalog.write() as connection:
            sites.lock_row(connection, site.id)
            pending.add_site(connection, site.settings.collection, site.id)
            readers.note_change(connection, site.id, site.settings)
            notes.delete_all(connection, site.id)
            sites.delete(connection, site.id)


def crawl_lock(site: StoredSite) -> str:
    """Return the name of the lock that a full crawl of the site holds."""
    return f"crawl {site.scope.key}"


def site_token(catalog: Catalog, url: str) -> str:
    """Return the token in the User-Agent by which this host can recognise the crawler."""
    generation = int(installation.get(catalog, f"token {authority(url)}") or 0)
    return user_agent.token(load_secret(catalog.environment), url, generation)


def show_token(catalog: Catalog, url: str) -> str:
    """Return a host's token for its owner. From now on, it may open pages that are not public."""
    with catalog.write() as connection:
        shown_tokens.mark_shown(connection, Scope(url))
    return site_token(catalog, url)


def rotate_token(catalog: Catalog, url: str) -> None:
    """Give this host a new User-Agent token."""
    name = f"token {authority(url)}"
    installation.put(catalog, name, str(int(installation.get(catalog, name) or 0) + 1))


def _readers(site: Site) -> object:
    """Return the settings that bear on who may read a site's stored pages."""
    return site.access, list(site.groups.items())


def _starting_at(stored_sites: Iterable[StoredSite], url: str) -> StoredSite | None:
    key = Scope(url).key
    return next((site for site in stored_sites if site.scope.key == key), None)


def _store(catalog: Catalog, site: Site, *, from_file: bool, scheduled: bool) -> int:
    """Insert or update a site, and return its id.

    If its collection, its root or its readers change, all its documents become pending. If its path
    rules change, the pages that they keep out are removed.
    """
    collections.ensure(catalog, site.collection)
    table, scope = sites.sites, Scope(site.url)
    values = {
        "collection": site.collection,
        "root": scope.root,
        "settings": msgspec.json.encode(site).decode(),
        "from_file": from_file,
        "scheduled": scheduled,
    }
    with catalog.write() as connection:
        query = table.select().where(table.c.key == scope.key).with_for_update(key_share=True)
        if (old := connection.execute(query).first()) is None:
            insert = upsert(connection, table).on_conflict_do_nothing()
            connection.execute(insert, {"key": scope.key, **values})
            old = connection.execute(query).one()
            readers.note_change(connection, old.id, site)
        sites.update(connection, old.id, **values)
        if (old.collection, old.root) != (site.collection, scope.root):
            for collection in {old.collection, site.collection}:
                pending.add_site(connection, collection, old.id)
        if old.collection != site.collection:
            moves.record(connection, old.id, old.collection, site.collection)
        old_settings = msgspec.json.decode(old.settings, type=Site)
        if (_readers(old_settings), old.collection) != (_readers(site), site.collection):
            for settings in (old_settings, site):
                readers.note_change(connection, old.id, settings)
        # Imported pages are for members once their site has credentials.
        if _readers(old_settings) != _readers(site) or (
            old_settings.has_credentials != site.has_credentials
        ):
            pending.add_site(connection, site.collection, old.id)
            sites.increment_revision(connection, old.id)
        if site.content_settings != old_settings.content_settings:
            notes.put(connection, old.id, notes.Subject.CONTENT_SETTINGS_CHANGED, time.time())
        if not have_same_rules(site, old_settings):
            stored = StoredSite(id=old.id, settings=site)
            rule_changes.remove_excluded(catalog, connection, stored)
            if from_file:  # a command and the console go on to crawl the site
                rule_changes.queue_readmitted(connection, stored)
    return int(old.id)
