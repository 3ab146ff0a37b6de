"""The copies that an outer site keeps of the pages of a site that is nested in it."""

from collections import Counter

import sqlalchemy as sa
from msgspec.structs import asdict

from sitesearch.catalog.sites import sites
from sitesearch.catalog.urls import pages, pending
from sitesearch.catalog.urls.contents import contents
from sitesearch.model.fetch import Validators

_ABOUT_THE_TEXT = (
    "digest",
    "fingerprint",
    "template_digest",
    "soft_error_hash",
    "title",
    "problems",
    "language",
    "version",
    "translation_key",
    "groups",
    "private_reason",
    "canonical",
    "changed_at",
)
_MAX_REPLACED_BY_ONE = 2
_inner, _outer = pages.pages.alias(), pages.pages.alias()


def outdated(connection: sa.Connection, inner_id: int, outer_id: int) -> list[str]:
    """List the ids of the pages in which the inner site has since read another text.

    One text in the place of several may be an outage that the inner site's first crawl has met, so
    it counts only once a later run has read it again. A page that has turned private counts
    at once, whatever its text.
    """
    is_new = sa.and_(_inner.c.changed_at == _inner.c.eligible_at, _inner.c.private_reason == "")
    query = sa.select(_inner.c.id, _inner.c.soft_error_hash, _outer.c.soft_error_hash, is_new)
    rows = connection.execute(query.where(*_differ(inner_id, outer_id))).all()
    replaced = Counter(new for new, _ in {(new, old) for _, new, old, _ in rows})
    return [id for id, new, _, once in rows if not once or replaced[new] <= _MAX_REPLACED_BY_ONE]


def refresh(connection: sa.Connection, inner_id: int, outer_id: int, ids: list[str]) -> None:
    """Put the inner site's text in those of a batch of the outer site's pages that are outdated."""
    sites.lock_row(connection, outer_id)
    query = sa.select(_inner.c.id, contents.c.page, *(_inner.c[name] for name in _ABOUT_THE_TEXT))
    query = query.where(contents.c.site_id == inner_id, contents.c.id == _inner.c.id)
    rows = connection.execute(query.where(*_differ(inner_id, outer_id), _inner.c.id.in_(ids))).all()
    if not rows:
        return
    # Without validators, the outer site's next crawl reads the page in full, with its links.
    records = [
        {"page": id, **dict(zip(_ABOUT_THE_TEXT, values, strict=True)), **asdict(Validators())}
        for id, _, *values in rows
    ]
    pages.update_many(connection, outer_id, records)
    copy = contents.c.site_id == outer_id, contents.c.id == sa.bindparam("copy")
    texts = [{"copy": row.id, "page": row.page} for row in rows]
    connection.execute(contents.update().where(*copy), texts)
    pending.add_pages(connection, outer_id, [row.id for row in rows])
    sites.increment_revision(connection, outer_id)


def _differ(inner_id: int, outer_id: int) -> list[sa.ColumnElement[bool]]:
    inner, outer = _inner.c, _outer.c
    return [
        *(inner.site_id == inner_id, inner.eligible, ~inner.imported),
        *(outer.site_id == outer_id, outer.eligible, ~outer.imported),
        outer.id == inner.id,
        sa.or_(
            outer.digest != inner.digest,
            sa.and_(outer.private_reason == "", inner.private_reason != ""),
        ),
        outer.eligible_at < inner.eligible_at,
    ]
