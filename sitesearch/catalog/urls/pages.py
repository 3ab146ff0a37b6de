"""The page records: one row for each URL that a site's crawls have found, with its verdict."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import sqlalchemy as sa
from msgspec import Struct
from msgspec.structs import asdict

from sitesearch.catalog.db.bulk import execute_with_values, is_in
from sitesearch.catalog.db.database import FreeText, batches, metadata, store
from sitesearch.catalog.sites.sites import site_column
from sitesearch.model.document import page_id
from sitesearch.model.fetch import NOT_COMPARED, PageRecord
from sitesearch.model.verdict import Reason
from sitesearch.policy.deduplication import DedupCandidate

# A page that was indexed, or is failing, is still fetched for this many seconds, even if nothing
# links to it any more.
RECHECK_PERIOD = 30 * 86400.0
_CONFIRM = """
    UPDATE pages SET checked_at = column4, eligible_at = column4 FROM ({values}) AS checks
    WHERE site_id = column1 AND id = column2 AND checked_at = column3 AND eligible
"""


def _columns(kind: Any, names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names.split()]


# Few pages point to another, so the indexes that hold only those cost a crawl next to nothing.
HAS_TARGET = sa.text("target != ''")
HAS_OTHER_CANONICAL = sa.text("canonical != '' AND canonical != url")


def _partial_index(column: str, rows: sa.TextClause) -> sa.Index:
    """PostgreSQL's is a hash index, because its B-trees refuse a long URL."""
    index = sa.Index(f"ix_pages_{column}", column, sqlite_where=rows)

    # Naming a dialect imports it, which would slow the start of every command.
    @sa.event.listens_for(index, "before_create")
    def add_postgresql_options(_: object, connection: sa.Connection, **__: object) -> None:
        if connection.dialect.name == "postgresql":
            index.dialect_kwargs.update(postgresql_where=rows, postgresql_using="hash")

    return index


pages = sa.Table(
    "pages",
    metadata,
    site_column(),
    sa.Column("id", sa.Text, primary_key=True, index=True),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column(
        "reason",
        sa.Enum(Reason, native_enum=False, length=32, values_callable=lambda all: [*map(str, all)]),
        nullable=False,
    ),
    *_columns(FreeText, "evidence failure title problems etag last_modified"),
    *_columns(FreeText, "language version translation_key groups private_reason"),
    *_columns(sa.Text, "target canonical canonical_fault found_on"),
    *_columns(
        sa.Text, "body_digest extraction_hash digest fingerprint template_digest soft_error_hash"
    ),
    *_columns(sa.Boolean, "eligible imported"),
    *_columns(sa.Integer, "status"),
    *_columns(sa.Float, "checked_at changed_at eligible_at"),
    sa.Column("failing_since", sa.Float),
    _partial_index("target", HAS_TARGET),
    _partial_index("canonical", HAS_OTHER_CANONICAL),
)
RECORD_COLUMNS = [pages.c[name] for name in PageRecord.__struct_fields__]


class UrlVerdict(Struct, frozen=True, gc=False):
    """A URL and its stored verdict, without the rest of its page record."""

    url: str
    reason: Reason
    evidence: str


def page_table(name: str, *columns: sa.Column[Any]) -> sa.Table:
    """Define a table with at most one row for each page, which is deleted with the page record."""
    return sa.Table(
        name,
        metadata,
        sa.Column("site_id", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        *columns,
        sa.ForeignKeyConstraint(
            ["site_id", "id"], [pages.c.site_id, pages.c.id], ondelete="CASCADE"
        ),
    )


def crawled(site_id: int) -> list[sa.ColumnElement[bool]]:
    """Return the conditions that select a site's eligible pages, without the imported ones."""
    return [pages.c.site_id == site_id, pages.c.eligible, ~pages.c.imported]


def as_record(row: Sequence[Any]) -> PageRecord:
    """Make a page record from a row that starts with RECORD_COLUMNS."""
    return PageRecord(*row[: len(RECORD_COLUMNS)])


def find(connection: sa.Connection, site_id: int, urls: Iterable[str]) -> dict[str, PageRecord]:
    """Return the page records of those URLs that have one, by URL."""
    return {page.url: page for page in with_ids(connection, site_id, map(page_id, urls))}


def with_ids(connection: sa.Connection, site_id: int, ids: Iterable[str]) -> list[PageRecord]:
    """Return the page records that have these page ids."""
    query = sa.select(*RECORD_COLUMNS).where(pages.c.site_id == site_id)
    return [
        as_record(row)
        for batch in batches(ids)
        for row in connection.execute(query.where(is_in(connection, pages.c.id, batch))).all()
    ]


def existing(connection: sa.Connection, site_id: int, urls: Iterable[str]) -> list[str]:
    """Return those of one batch of URLs that have a page record."""
    rows = pages.c.site_id == site_id, pages.c.id.in_([*map(page_id, urls)])
    return list(connection.scalars(sa.select(pages.c.url).where(*rows)))


def save(connection: sa.Connection, site_id: int, rows: Iterable[PageRecord]) -> None:
    store(connection, pages, [{"site_id": site_id, **asdict(row)} for row in rows])


def update_many(connection: sa.Connection, site_id: int, changes: list[dict[str, Any]]) -> None:
    """Set the same few fields in many page records. Each change has the page's id as "page"."""
    if changes:
        row = pages.c.site_id == site_id, pages.c.id == sa.bindparam("page")
        connection.execute(pages.update().where(*row), changes)


def confirm(
    connection: sa.Connection, site_id: int, checks: list[tuple[PageRecord, float]]
) -> bool:
    """Note that eligible pages were found unchanged, each given as its record and the time.

    A page that has been checked or removed since its record was read is left alone. Returns whether
    there was none such.
    """
    rows = [(site_id, page.id, page.checked_at, at) for page, at in checks]
    return execute_with_values(connection, _CONFIRM, rows) == len(rows)


def delete(connection: sa.Connection, site_id: int, ids: Iterable[str]) -> None:
    for batch in batches(ids):
        connection.execute(pages.delete().where(pages.c.site_id == site_id, pages.c.id.in_(batch)))


def count_by_reason(connection: sa.Connection, site_id: int) -> dict[Reason, int]:
    """Count the site's URLs by reason, in the order in which the reasons are defined."""
    query = sa.select(pages.c.reason, sa.func.count()).group_by(pages.c.reason)
    rows = connection.execute(query.where(pages.c.site_id == site_id))
    counts = {row[0]: row[1] for row in rows}
    return {reason: counts[reason] for reason in Reason if reason in counts}


def count_crawled(connection: sa.Connection, site_id: int) -> int:
    """Count the site's indexed pages, without the imported ones."""
    indexed = pages.c.site_id == site_id, pages.c.reason == Reason.INDEXED, ~pages.c.imported
    return connection.scalar(sa.select(sa.func.count()).where(*indexed)) or 0


def any_for(connection: sa.Connection, site_id: int) -> bool:
    """Whether the site has any page record."""
    return bool(connection.scalar(sa.select(sa.exists().where(pages.c.site_id == site_id))))


def failures(
    connection: sa.Connection, site_id: int, since: float, limit: int = 5
) -> dict[str, str]:
    """Return the first URLs whose check has failed since then, each with what went wrong."""
    query = sa.select(pages.c.url, pages.c.failure).order_by(pages.c.url).limit(limit)
    query = query.where(
        pages.c.site_id == site_id, pages.c.failure != "", pages.c.checked_at >= since
    )
    return {row.url: row.failure for row in connection.execute(query)}


def dedup_candidates(connection: sa.Connection, site_id: int) -> Iterator[DedupCandidate]:
    """Yield, for each of the site's pages, the fields that deduplication needs."""
    columns = [pages.c[name] for name in DedupCandidate.__struct_fields__]
    query = sa.select(*columns).where(pages.c.site_id == site_id)
    return (
        DedupCandidate(*row) for row in connection.execute(query.execution_options(yield_per=2000))
    )


def crawl_verdicts(connection: sa.Connection, site_id: int) -> list[UrlVerdict]:
    """List the site's verdicts by URL, without the imported pages, which crawls leave alone."""
    query = sa.select(pages.c.url, pages.c.reason, pages.c.evidence).order_by(pages.c.url)
    rows = connection.execute(query.where(pages.c.site_id == site_id, ~pages.c.imported))
    return [UrlVerdict(*row) for row in rows]


def worth_rechecking(
    connection: sa.Connection, site_id: int, now: float
) -> Iterator[tuple[str, bool]]:
    """Yield the URLs that a full crawl fetches even if nothing links to them, stalest first.

    Each comes with whether its page is eligible.
    """
    query = sa.select(pages.c.url, pages.c.eligible).where(
        pages.c.site_id == site_id, ~pages.c.imported, _is_worth_rechecking(now)
    )
    query = query.order_by(pages.c.checked_at, pages.c.id).execution_options(yield_per=2000)
    return ((url, eligible) for url, eligible in connection.execute(query))


def with_content(connection: sa.Connection, site_id: int) -> list[str]:
    """List the URLs of the eligible pages that came from a crawl."""
    return list(connection.scalars(sa.select(pages.c.url).where(*crawled(site_id))))


def sample_indexed(connection: sa.Connection, site_id: int, size: int) -> list[str]:
    """List the URLs of some of the site's indexed pages, chosen by their hash.

    Imported pages and texts from a feed, which have no status, are left out.
    """
    indexed = pages.c.site_id == site_id, pages.c.reason == Reason.INDEXED, pages.c.status > 0
    query = sa.select(pages.c.url).where(*indexed).order_by(pages.c.id).limit(size)
    return list(connection.scalars(query))


def sample_private(connection: sa.Connection, site_id: int, size: int) -> list[str]:
    """List the URLs of some eligible pages that a comparison has found to be private."""
    query = sa.select(pages.c.url).where(
        pages.c.site_id == site_id,
        pages.c.eligible,
        pages.c.private_reason != "",
        ~pages.c.private_reason.startswith(NOT_COMPARED),
    )
    return list(connection.scalars(query.order_by(pages.c.id).limit(size)))


def any_not_compared(connection: sa.Connection, site_id: int) -> bool:
    """Whether the site has an eligible page that is private for want of a comparison."""
    rows = pages.c.site_id == site_id, pages.c.private_reason.startswith(NOT_COMPARED)
    return bool(connection.scalar(sa.select(sa.exists().where(*rows, pages.c.eligible))))


def removed_by_rule(connection: sa.Connection, site_id: int) -> list[str]:
    """List the URLs of the pages that were eligible until a path rule removed them."""
    removed = pages.c.site_id == site_id, pages.c.reason == Reason.PATH_RULE
    return list(connection.scalars(sa.select(pages.c.url).where(*removed, pages.c.eligible_at > 0)))


def delete_unseen(connection: sa.Connection, site_id: int, since: float) -> int:
    """Delete the records of URLs that a complete crawl, begun at `since`, did not find again.

    Pages that are worth rechecking are kept. Returns the number of deleted records.
    """
    unseen = pages.c.site_id == site_id, pages.c.checked_at < since, ~_is_worth_rechecking(since)
    return connection.execute(pages.delete().where(*unseen)).rowcount


def _is_worth_rechecking(now: float) -> sa.ColumnElement[bool]:
    failing = sa.func.coalesce(pages.c.failing_since, 0) > now - RECHECK_PERIOD
    return sa.or_(pages.c.eligible, pages.c.eligible_at > now - RECHECK_PERIOD, failing)
