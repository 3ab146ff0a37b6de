"""Who links to each page, and with what words, as of the latest full crawl."""

from collections.abc import Iterable, Mapping

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.db.database import batches, store
from sitesearch.catalog.urls.pages import page_table
from sitesearch.model.document import page_id

backlinks = page_table(
    "backlinks",
    sa.Column("count", sa.Integer, nullable=False),
    sa.Column("referrers", sa.Text, nullable=False),  # JSON
    sa.Column("texts", sa.Text, nullable=False),  # JSON
)


class Backlinks(msgspec.Struct, frozen=True):
    count: int = 0  # of the pages that link to this very address
    referrers: tuple[str, ...] = ()  # the first few of them
    texts: tuple[str, ...] = ()  # of links that end up at this page, the commonest first


def find(connection: sa.Connection, site_id: int, urls: Iterable[str]) -> dict[str, Backlinks]:
    found = {}
    for batch in batches(urls):
        by_id = {page_id(url): url for url in batch}
        query = backlinks.select().where(backlinks.c.site_id == site_id, backlinks.c.id.in_(by_id))
        for _, id, count, referrers, texts in connection.execute(query):
            found[by_id[id]] = Backlinks(count, decode(referrers), decode(texts))
    return found


def save(connection: sa.Connection, site_id: int, rows: Mapping[str, Backlinks]) -> None:
    values = [
        {
            "site_id": site_id,
            "id": page_id(url),
            "count": row.count,
            "referrers": msgspec.json.encode(row.referrers).decode(),
            "texts": msgspec.json.encode(row.texts).decode(),
        }
        for url, row in rows.items()
    ]
    store(connection, backlinks, values)


def decode(stored: str | None) -> tuple[str, ...]:
    return tuple(msgspec.json.decode(stored or "[]"))
