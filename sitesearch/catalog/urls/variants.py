"""Which pages are translations or versions of one page, as of the latest deduplication."""

from collections.abc import Mapping

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.db.database import batches, store
from sitesearch.catalog.urls.pages import page_table, pages
from sitesearch.model.document import Variant, page_id

variants = page_table("variants", sa.Column("variant", sa.Text, nullable=False))  # JSON

_decoder = msgspec.json.Decoder(Variant)


def outdated(connection: sa.Connection, site_id: int, wanted: Mapping[str, Variant]) -> set[str]:
    """Return the URLs of the pages whose stored variant is not the one in `wanted`."""
    query = sa.select(pages.c.url, variants.c.variant).select_from(variants.join(pages))
    query = query.where(variants.c.site_id == site_id).execution_options(yield_per=2000)
    urls = set(wanted)
    for url, stored in connection.execute(query):
        if decode(stored) == wanted.get(url):
            urls.remove(url)
        else:
            urls.add(url)
    return urls


def save(connection: sa.Connection, site_id: int, rows: Mapping[str, Variant | None]) -> None:
    """Store each page's variant, by its URL. None deletes it."""
    values = [
        {"site_id": site_id, "id": page_id(url), "variant": msgspec.json.encode(row).decode()}
        for url, row in rows.items()
        if row
    ]
    store(connection, variants, values)
    for ids in batches(page_id(url) for url, row in rows.items() if not row):
        connection.execute(
            variants.delete().filter_by(site_id=site_id).where(variants.c.id.in_(ids))
        )


def decode(stored: str | None) -> Variant | None:
    return _decoder.decode(stored) if stored else None
