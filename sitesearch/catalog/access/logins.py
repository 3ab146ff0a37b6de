"""Console logins. Each is stored as a digest of its token, derived with the admin key."""

import secrets

import sqlalchemy as sa

from sitesearch.catalog.access import installation
from sitesearch.catalog.db.database import Catalog
from sitesearch.config.secret import derive

LIFETIME = 7 * 86400
_PREFIX = "login "
_UNSAVED_KEY = "admin key shown to"  # its value is the name of a login's row
_rows = installation.installation


def begin(catalog: Catalog, now: float) -> str:
    """Create a login and return its token, which is stored nowhere. Expired logins are deleted."""
    token = secrets.token_urlsafe(32)
    with catalog.write() as connection:
        logins = connection.execute(sa.select(_rows).where(_rows.c.name.startswith(_PREFIX)))
        expired = [login.name for login in logins if float(login.value) <= now]
        connection.execute(_rows.delete().where(_rows.c.name.in_(expired)))
    installation.put(catalog, _name(catalog, token), str(now + LIFETIME))
    return token


def is_valid(catalog: Catalog, token: str, now: float) -> bool:
    return now < float(installation.get(catalog, _name(catalog, token)) or 0)


def end(catalog: Catalog, token: str) -> None:
    name = _name(catalog, token)
    with catalog.write() as connection:
        connection.execute(_rows.delete().where(_rows.c.name == name))


def begin_with_new_key(catalog: Catalog, now: float) -> str:
    """Create the login of whoever has just replaced the admin key, and has yet to save it."""
    token = begin(catalog, now)
    installation.put(catalog, _UNSAVED_KEY, _name(catalog, token))
    return token


def has_unsaved_key(catalog: Catalog, token: str) -> bool:
    """Whether this login made the admin key, and may still be shown it."""
    return installation.get(catalog, _UNSAVED_KEY) == _name(catalog, token)


def mark_key_saved(catalog: Catalog, token: str) -> None:
    if has_unsaved_key(catalog, token):
        installation.put(catalog, _UNSAVED_KEY, "")


def _name(catalog: Catalog, token: str) -> str:
    """Return the name of a login's row.

    The name depends on the admin key, so rotating that key ends every login.
    """
    return _PREFIX + derive(installation.admin_key(catalog), _PREFIX + token).hex()
