"""Small records about one site, which few sites have. They are rows of the installation table."""

from enum import StrEnum
from typing import TypeVar

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.access.installation import installation
from sitesearch.catalog.db.database import store

T = TypeVar("T")


class Subject(StrEnum):
    """What a note is about. The values are stored in the catalog."""

    MOVE = "move"  # see `moves`
    UNMATCHED_SELECTORS = "unmatched selectors"  # those that the last whole crawl found on no page
    CONTENT_SETTINGS_CHANGED = "content settings changed"  # when: see `Site.content_settings`
    CRAWL_CREDENTIALS = "crawl credentials"  # a hash of the last full crawl's credential settings


def get(connection: sa.Connection, site_id: int, subject: Subject, kind: type[T]) -> T | None:
    query = sa.select(installation.c.value).filter_by(name=_name(subject, site_id))
    stored = connection.scalar(query)
    return msgspec.json.decode(stored, type=kind) if stored else None


def by_site(
    connection: sa.Connection, subject: Subject, kind: type[T], site_id: int | None = None
) -> dict[int, T]:
    """Return the note on a subject of every site, or of the given one, by site id."""
    prefix, column = _name(subject, ""), installation.c.name
    which = column.startswith(prefix) if site_id is None else column == _name(subject, site_id)
    rows = connection.execute(installation.select().where(which))
    return {
        int(name.removeprefix(prefix)): msgspec.json.decode(value, type=kind)
        for name, value in rows
    }


def put(connection: sa.Connection, site_id: int, subject: Subject, note: object) -> None:
    """Store a note. An empty one, or None, deletes it."""
    name = _name(subject, site_id)
    if note:
        value = msgspec.json.encode(note).decode()
        store(connection, installation, [{"name": name, "value": value}])
    else:
        connection.execute(installation.delete().filter_by(name=name))


def delete_all(connection: sa.Connection, site_id: int) -> None:
    for subject in Subject:
        put(connection, site_id, subject, None)


def _name(subject: Subject, site_id: int | str) -> str:
    return f"site {subject} {site_id}"
