"""Sites: their settings, and what the crawls have learned of each as a whole."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.db.database import Catalog, FreeText, metadata
from sitesearch.catalog.sites.collections import collections
from sitesearch.model.fetch import StartPage
from sitesearch.model.page import Template
from sitesearch.model.site import ScrapyProject, Site
from sitesearch.policy.scope import Scope

SiteIds = int | Collection[int] | None  # one site, several, or all

sites = sa.Table(
    "sites",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("key", sa.Text, nullable=False, unique=True),
    sa.Column("collection", sa.ForeignKey(collections.c.name), nullable=False),
    sa.Column("root", sa.Text, nullable=False),
    sa.Column("settings", sa.Text, nullable=False),
    sa.Column("from_file", sa.Boolean, nullable=False),
    sa.Column("scheduled", sa.Boolean, nullable=False),
    sa.Column("whole_host", sa.Boolean, nullable=False, default=False),
    sa.Column("not_before", sa.Float, nullable=False, default=0),
    sa.Column("template", sa.Text, nullable=False, default="{}"),
    sa.Column("robots", FreeText, nullable=False, default=""),
    # Each batch that changes a page raises the revision. The other two columns hold the revisions
    # at which the site was last deduplicated and last analysed.
    sa.Column("revision", sa.Integer, nullable=False, default=0),
    sa.Column("deduplicated_revision", sa.Integer, nullable=False, default=0),
    sa.Column("analysed_revision", sa.Integer, nullable=False, default=0),
    sa.Column("project", sa.Text, nullable=False, default="{}"),
    sa.Column("start_page", sa.Text),  # as the last full crawl of the healthy site saw it
    sqlite_autoincrement=True,
)


def site_column() -> sa.Column[int]:
    """Make the first key column of a table whose rows are deleted with their site."""
    return sa.Column("site_id", sa.ForeignKey(sites.c.id, ondelete="CASCADE"), primary_key=True)


def of_sites(column: sa.Column[int], which: SiteIds) -> sa.ColumnElement[bool]:
    """Make the condition that a column names one of these sites."""
    if which is None:
        return sa.true()
    if isinstance(which, int):
        return column == which
    # The ids are written into the statement, since both databases limit its parameters.
    return column.in_(sa.bindparam(None, list(which), sa.Integer, literal_execute=True))


_cached_scope = lru_cache(maxsize=256)(Scope)  # an import asks for a scope at each row


class StoredSite(msgspec.Struct, frozen=True, kw_only=True):
    """A site's settings together with its state in the catalog."""

    id: int  # 0 for a site that is not in the catalog
    settings: Site
    from_file: bool = False  # the configuration file defines it, so nothing else may edit it
    scheduled: bool = True  # False for a site that an import made, until a crawl is requested
    whole_host: bool = False  # its start URL proved to be a sitemap or a feed
    not_before: float = 0  # the end of a long Retry-After
    project: ScrapyProject = msgspec.field(default_factory=ScrapyProject)  # which every run uses

    @property
    def scope(self) -> Scope:
        return _cached_scope(self.settings.url, whole_host=self.whole_host)


class Revisions(msgspec.Struct, frozen=True):
    """A site's current revision, and those at which its postprocessing steps last ran."""

    current: int
    deduplicated: int
    analysed: int


def list_all(catalog: Catalog, which: SiteIds = None) -> list[StoredSite]:
    """List the stored sites, or some of them, without reading the configuration file."""
    return _select(catalog, of_sites(sites.c.id, which))


def _select(catalog: Catalog, *conditions: sa.ColumnElement[bool]) -> list[StoredSite]:
    columns = [sites.c[name] for name in StoredSite.__struct_fields__]
    with catalog.read() as connection:
        rows = connection.execute(sa.select(*columns).where(*conditions).order_by(sites.c.key))
        return [_as_site(**row) for row in rows.mappings()]


def _as_site(*, settings: str, project: str, **others: Any) -> StoredSite:
    return StoredSite(
        settings=msgspec.json.decode(settings, type=Site),
        project=msgspec.json.decode(project, type=ScrapyProject),
        **others,
    )


def in_collection(catalog: Catalog, collection: str) -> list[StoredSite]:
    return _select(catalog, sites.c.collection == collection)


def on_host(catalog: Catalog, authority: str) -> list[StoredSite]:
    return _select(catalog, sites.c.key.startswith(f"{authority}/", autoescape=True))


def with_signature_agent(catalog: Catalog) -> list[StoredSite]:
    """List the sites whose requests are signed. The settings of the others are not decoded."""
    found = _select(catalog, sites.c.settings.contains("signature_agent"))
    return [site for site in found if site.settings.signature_agent]


def get(catalog: Catalog, site_id: int) -> StoredSite | None:
    return next(iter(_select(catalog, sites.c.id == site_id)), None)


def update(connection: sa.Connection, site_id: int, **values: Any) -> None:
    """Set some of a site's fields, by name."""
    connection.execute(sites.update().where(sites.c.id == site_id).values(values))


def delete(connection: sa.Connection, site_id: int) -> None:
    connection.execute(sites.delete().where(sites.c.id == site_id))


def lock_row(connection: sa.Connection, site_id: int) -> bool:
    """Lock the site's row, which keeps its other writers out until the transaction ends.

    Returns False if the site has been removed.
    """
    query = sa.select(sites.c.id).where(sites.c.id == site_id).with_for_update(key_share=True)
    return connection.scalar(query) is not None


def settings_of(connection: sa.Connection, site_id: int) -> Site | None:
    """Return the site's settings as they are now, or None if it has been removed."""
    stored = connection.scalar(sa.select(sites.c.settings).where(sites.c.id == site_id))
    return msgspec.json.decode(stored, type=Site) if stored else None


def start_page(connection: sa.Connection, site_id: int) -> StartPage | None:
    """Return what the site's start page usually looks like, if that is known."""
    stored = connection.scalar(sa.select(sites.c.start_page).where(sites.c.id == site_id))
    return msgspec.json.decode(stored, type=StartPage) if stored else None


def set_start_page(connection: sa.Connection, site_id: int, page: StartPage | None) -> None:
    update(connection, site_id, start_page=page and msgspec.json.encode(page).decode())


def increment_revision(
    connection: sa.Connection, site_id: int, *, deduplicated: bool = False
) -> None:
    """Record that pages have changed, so that the site needs postprocessing again.

    With `deduplicated`, the change needs no deduplication, and waits for the next analysis.
    """
    update(
        connection,
        site_id,
        revision=sites.c.revision + 1,
        deduplicated_revision=sites.c.deduplicated_revision + int(deduplicated),
    )


def not_deduplicated(connection: sa.Connection) -> list[int]:
    """List the ids of the sites whose pages have changed since they were last deduplicated."""
    behind = sites.c.revision != sites.c.deduplicated_revision
    return list(connection.scalars(sa.select(sites.c.id).where(behind)))


def revisions(connection: sa.Connection, site_id: int) -> Revisions:
    query = sa.select(sites.c.revision, sites.c.deduplicated_revision, sites.c.analysed_revision)
    return Revisions(*connection.execute(query.where(sites.c.id == site_id)).first() or (0, 0, 0))


def template(connection: sa.Connection, site_id: int) -> Template:
    """Return the site's template: the blocks of text that its pages share."""
    stored = connection.scalar(sa.select(sites.c.template).where(sites.c.id == site_id))
    return msgspec.json.decode(stored or "{}", type=Template)


def set_template(connection: sa.Connection, site_id: int, learned: Template) -> None:
    update(connection, site_id, template=msgspec.json.encode(learned).decode())


def set_project(catalog: Catalog, site_id: int, project: ScrapyProject) -> None:
    """Have a site remember the user's Scrapy code that it is crawled with."""
    with catalog.write() as connection:
        update(connection, site_id, project=msgspec.json.encode(project).decode())


def note_answers(
    connection: sa.Connection, site_id: int, robots: str | None, not_before: float
) -> None:
    """Store the robots.txt and the Retry-After that a poll has got, if they are news."""
    of_this_site = sites.update().where(sites.c.id == site_id)
    if robots is not None:
        connection.execute(of_this_site.where(sites.c.robots != robots).values(robots=robots))
    if not_before:
        later = of_this_site.where(sites.c.not_before < not_before)
        connection.execute(later.values(not_before=not_before))


def robots(connection: sa.Connection, site_id: int) -> str:
    """Return the text of robots.txt as the latest run or poll read it."""
    return connection.scalar(sa.select(sites.c.robots).where(sites.c.id == site_id)) or ""
