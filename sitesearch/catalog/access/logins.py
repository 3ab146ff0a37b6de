"""Console logins. Each is stored as a digest of its token, derived with the admin key."""

import secrets

import sqlalchemy as sa

from sitesearch.catalog.access import installation
from sitesearch.catalog.db.database import Catalog
from sitesearch.config.secret import derive

LIFETIME = 7 * 86400
_PREFIX = "login "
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


def _name(catalog: Catalog, token: str) -> str:
    """Return the name of a login's row.

    The name depends on the admin key, so rotating that key ends every login.
    """
    return _PREFIX + derive(installation.admin_key(catalog), _PREFIX + token).hex()
