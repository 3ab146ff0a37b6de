"""Each page's backlinks and their link texts, as of the latest link analysis."""

from collections.abc import Iterable, Iterator, Mapping

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.db.database import batches, store
from sitesearch.catalog.urls.pages import page_table, pages
from sitesearch.model.access import Audience
from sitesearch.model.document import page_id

backlinks = page_table(
    "backlinks",
    sa.Column("count", sa.Integer, nullable=False),
    sa.Column("referrers", sa.Text, nullable=False),  # JSON
    sa.Column("texts", sa.Text, nullable=False),  # JSON
    sa.Column("audience", sa.Text, nullable=False),
)


class Backlinks(msgspec.Struct, frozen=True):
    """The links from a site's pages to one of its URLs."""

    count: int = 0  # the number of pages that link to exactly this URL
    referrers: tuple[str, ...] = ()  # the first few of those pages
    texts: tuple[str, ...] = ()  # the texts of links that lead to this page, the commonest first
    audience: Audience = ""  # the page's, when the texts were chosen from what its readers may read


def find(connection: sa.Connection, site_id: int, urls: Iterable[str]) -> dict[str, Backlinks]:
    """Return the backlinks of those URLs that have any stored, by URL."""
    found = {}
    for batch in batches(urls):
        by_id = {page_id(url): url for url in batch}
        query = backlinks.select().where(backlinks.c.site_id == site_id, backlinks.c.id.in_(by_id))
        for _, id, count, referrers, texts, audience in connection.execute(query):
            found[by_id[id]] = Backlinks(count, decode(referrers), decode(texts), audience)
    return found


def audiences(connection: sa.Connection, site_id: int) -> Iterator[tuple[str, Audience]]:
    """Yield the URL of each page, with the audience that it had at the last analysis."""
    query = sa.select(pages.c.url, backlinks.c.audience).select_from(backlinks.join(pages))
    query = query.where(backlinks.c.site_id == site_id).execution_options(yield_per=2000)
    return ((url, audience) for url, audience in connection.execute(query))


def save(connection: sa.Connection, site_id: int, rows: Mapping[str, Backlinks]) -> None:
    values = [
        {
            "site_id": site_id,
            "id": page_id(url),
            "count": row.count,
            "referrers": msgspec.json.encode(row.referrers).decode(),
            "texts": msgspec.json.encode(row.texts).decode(),
            "audience": row.audience,
        }
        for url, row in rows.items()
    ]
    store(connection, backlinks, values)


def decode(stored: str | None) -> tuple[str, ...]:
    """Decode the JSON list in a `referrers` or `texts` column."""
    return tuple(msgspec.json.decode(stored)) if stored else ()
