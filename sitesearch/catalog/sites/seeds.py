"""A site's seed files, which are its sitemaps and feeds, and the entries that they list."""

from collections.abc import Sequence
from typing import Any

import msgspec
import sqlalchemy as sa
from msgspec.structs import replace

from sitesearch.catalog.db.database import FreeText, metadata, store
from sitesearch.catalog.sites.sites import SiteIds, increment_revision, of_sites, site_column
from sitesearch.catalog.urls.pages import pages
from sitesearch.model.document import page_id
from sitesearch.model.seed import SeedEntry
from sitesearch.model.verdict import Reason
from sitesearch.policy.fetch_order import Due

seed_files = sa.Table(
    "seed_files",
    metadata,
    site_column(),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("etag", FreeText, nullable=False),
    sa.Column("last_modified", FreeText, nullable=False),
    sa.Column("children", sa.JSON, nullable=False),
    sa.Column("entries", sa.Integer, nullable=False),
    sa.Column("off_site", sa.Integer, nullable=False),
    sa.Column("problem", FreeText, nullable=False),
    sa.Column("checked_at", sa.Float, nullable=False),
    sa.Column("digest", sa.Text, nullable=False, server_default=""),
    sa.Column("stampless_digest", sa.Text, nullable=False, server_default=""),
    sa.Column("unfinished_since", sa.Float, nullable=False, server_default="0"),
)

seed_entries = sa.Table(
    "seed_entries",
    metadata,
    site_column(),
    sa.Column("id", sa.Text, primary_key=True),  # the page's id
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("source", sa.Text, nullable=False),  # the URL of the seed file that lists it
    sa.Column("modified", sa.Float),
    # The page is due for a fetch if its last check was before this time.
    sa.Column("changed_at", sa.Float, nullable=False),
    sa.Column("listed_at", sa.Float, nullable=False),
    sa.Column("published", sa.Text, nullable=False),
    sa.Column("updated", sa.Text, nullable=False),
)


class SeedFile(msgspec.Struct, frozen=True):
    """A sitemap or a feed, as a run last read it."""

    url: str
    kind: str  # "sitemap" or "feed"
    checked_at: float
    etag: str = ""
    last_modified: str = ""
    children: Sequence[str] = ()  # the sitemaps that a sitemap index names
    entries: int = 0
    off_site: int = 0  # the number of entries outside the site
    problem: str = ""
    digest: str = ""  # a hash of its content, for servers whose validators are missing or useless
    stampless_digest: str = ""  # one without the dates that were the time of the request, if any
    # Since when runs have read this content and left something over, such as a page that failed.
    unfinished_since: float = 0

    def lists_the_same_as(self, other: "SeedFile") -> bool:
        """Whether two answers differ at most in dates that were the time of their requests."""
        has_same_rest = self.stampless_digest and self.stampless_digest == other.stampless_digest
        return self.digest == other.digest or bool(has_same_rest)

    def after_run(self, *, is_complete: bool, has_left_pages: bool) -> "SeedFile":
        """Return the file as a run stores it. It counts as read only once its pages are."""
        if not is_complete:
            unread = dict.fromkeys(("etag", "last_modified", "digest", "stampless_digest"), "")
            return replace(self, unfinished_since=0, **unread)
        is_unfinished = has_left_pages or bool(self.problem)
        since = (self.unfinished_since or self.checked_at) if is_unfinished else 0
        return replace(self, unfinished_since=since)


def files_of(connection: sa.Connection, site_id: int) -> list[SeedFile]:
    """List the site's sitemaps and feeds, by URL."""
    query = sa.select(*(seed_files.c[name] for name in SeedFile.__struct_fields__))
    rows = connection.execute(
        query.where(seed_files.c.site_id == site_id).order_by(seed_files.c.url)
    )
    return [SeedFile(*row) for row in rows]


def kinds_by_site(connection: sa.Connection, which: SiteIds = None) -> dict[int, set[str]]:
    """Return the kinds of seed file ("sitemap", "feed") of every site, or of the given ones."""
    query = sa.select(seed_files.c.site_id, seed_files.c.kind).distinct()
    kinds: dict[int, set[str]] = {}
    for row in connection.execute(query.where(of_sites(seed_files.c.site_id, which))):
        kinds.setdefault(row.site_id, set()).add(row.kind)
    return kinds


def save_files(connection: sa.Connection, site_id: int, files: Sequence[SeedFile]) -> None:
    rows = {row.url: msgspec.to_builtins(row) for row in files}
    values = [{"site_id": site_id, "id": page_id(url), **row} for url, row in rows.items()]
    store(connection, seed_files, values)


def save_validators(connection: sa.Connection, site_id: int, files: Sequence[SeedFile]) -> None:
    """Store new validators, unless a run has stored another content of the file meanwhile."""
    for file in files:
        same = {"site_id": site_id, "id": page_id(file.url), "digest": file.digest}
        update = seed_files.update().filter_by(**same)
        connection.execute(update.values(etag=file.etag, last_modified=file.last_modified))


def save_entries(
    connection: sa.Connection,
    site_id: int,
    file: SeedFile,
    entries: Sequence[SeedEntry],
    now: float,
) -> dict[str, Due]:
    """Record that a sitemap or feed lists these pages. Returns the URLs that are due, and why.

    A page is due if it is new, or has changed since its last check. An entry's date is compared
    with the date that was listed before. It is not compared with our clock, because the site's
    clock may differ.
    """
    by_id = {page_id(entry.url): entry for entry in entries}
    query = seed_entries.select().where(
        seed_entries.c.site_id == site_id, seed_entries.c.kind == file.kind
    )
    before = {row.id: row for row in connection.execute(query.where(seed_entries.c.id.in_(by_id)))}
    has_failed = (pages.c.reason == Reason.FETCH_FAILED) | (
        pages.c.failing_since.is_not(None) & pages.c.eligible
    )
    checks = sa.select(pages.c.id, pages.c.checked_at, has_failed).where(
        pages.c.site_id == site_id,
        pages.c.id.in_(by_id),
        pages.c.reason.not_in([Reason.LIMIT, Reason.TRAP]),
    )
    checked = {id: (at, failed) for id, at, failed in connection.execute(checks).all()}
    rows, due, redated = [], {}, False
    shared = {"site_id": site_id, "kind": file.kind, "source": file.url, "listed_at": now}
    for id, entry in by_id.items():
        modified = entry.modified
        if (old := before.get(id)) is None:
            changed_at = min(modified or 0, now)
        elif modified is None or modified == old.modified:
            modified, changed_at = old.modified, old.changed_at
        else:
            changed_at = now
        dates = _dates(entry, old, now)
        redated |= any(date != getattr(old, name, "") for name, date in dates.items())
        rows.append({**shared, **dates, "id": id, "modified": modified, "changed_at": changed_at})
        if id not in checked:
            due[entry.url] = Due.NEW
        elif checked[id][0] < changed_at:
            due[entry.url] = Due.REDATED
        elif checked[id][1]:
            due[entry.url] = Due.FAILED
    if redated:  # the site is then postprocessed, even if none of its pages changes
        increment_revision(connection, site_id)
    store(connection, seed_entries, rows)
    return due


def _dates(entry: SeedEntry, old: sa.Row[Any] | None, now: float) -> dict[str, str]:
    """Return an entry's dates. Those of two files in one run give the same result in any order."""
    if old is None:
        return {"published": entry.published, "updated": entry.updated}
    published, updated = entry.published or old.published, entry.updated or old.updated
    if old.listed_at == now:
        published, updated = min(published, old.published or published), max(updated, old.updated)
    return {"published": published, "updated": updated}


def listed_in(connection: sa.Connection, site_id: int, url: str) -> list[str]:
    """Return the URLs of the sitemap and the feed that list a page."""
    row = seed_entries.c.site_id == site_id, seed_entries.c.id == page_id(url)
    return list(connection.scalars(sa.select(seed_entries.c.source).where(*row)))


def delete_unseen(connection: sa.Connection, site_id: int, since: float) -> None:
    """Delete the seed files and entries that a crawl, begun at `since`, did not see.

    Call it only after a complete crawl, which has read every sitemap and feed.
    """
    for table, at in (
        (seed_entries, seed_entries.c.listed_at),
        (seed_files, seed_files.c.checked_at),
    ):
        connection.execute(table.delete().where(table.c.site_id == site_id, at < since))
