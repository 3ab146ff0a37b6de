"""The rules for who may read a site's pages, which its nested sites have a say in."""

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.sites import sites
from sitesearch.catalog.urls import pending
from sitesearch.model.site import Site
from sitesearch.policy.access import AccessRules
from sitesearch.policy.scope import Scope


def access_rules(connection: sa.Connection, site_id: int) -> AccessRules:
    """Return the site's rules as they are now. The pages of a removed site stay hidden."""
    if (settings := sites.settings_of(connection, site_id)) is None:
        return AccessRules(Site(url="http://removed.invalid/", access="members"))
    return AccessRules(settings, list(_overlapping(connection, site_id, settings).values()))


def note_change(connection: sa.Connection, site_id: int, settings: Site) -> None:
    """Have the sites that overlap this one indexed again, since its rules bear on their pages."""
    if settings.groups or settings.access != "auto":
        for other_id in _overlapping(connection, site_id, settings):
            pending.add_site(connection, settings.collection, other_id)
            sites.increment_revision(connection, other_id)


def _overlapping(connection: sa.Connection, site_id: int, settings: Site) -> dict[int, Site]:
    scope, table = Scope(settings.url), sites.sites.c
    query = sa.select(table.id, table.key, table.settings).order_by(table.id)
    query = query.where(table.collection == settings.collection, table.id != site_id)
    rows = connection.execute(
        query.where(table.key.startswith(f"{scope.authority}/", autoescape=True))
    )
    return {
        id: msgspec.json.decode(stored, type=Site)
        for id, key, stored in rows
        if key.startswith(scope.key) or scope.key.startswith(key)
    }
