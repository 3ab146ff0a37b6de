"""Whether a host's User-Agent token has been shown to its owner, who may have allow-listed it.

Catalogs before version 4 did not record that. Each of their sites is in doubt until a full crawl
has shown whether the token opens any page.
"""

import sqlalchemy as sa

from sitesearch.catalog.access.installation import installation
from sitesearch.catalog.db.database import store
from sitesearch.policy.scope import Scope


def mark_shown(connection: sa.Connection, scope: Scope) -> None:
    store(connection, installation, [{"name": _shown(scope), "value": ""}])


def is_shown(connection: sa.Connection, scope: Scope) -> bool:
    return _has_any(connection, _shown(scope))


def may_be_known(connection: sa.Connection, scope: Scope) -> bool:
    """Whether the site's token has been shown, or the site is in doubt."""
    return _has_any(connection, _shown(scope), _in_doubt(scope))


def is_in_doubt(connection: sa.Connection, scope: Scope) -> bool:
    return _has_any(connection, _in_doubt(scope))


def end_doubt(connection: sa.Connection, scope: Scope, *, is_known: bool) -> None:
    connection.execute(installation.delete().where(installation.c.name == _in_doubt(scope)))
    if is_known:
        mark_shown(connection, scope)


def _has_any(connection: sa.Connection, *names: str) -> bool:
    return bool(connection.scalar(sa.select(sa.exists().where(installation.c.name.in_(names)))))


def _shown(scope: Scope) -> str:
    return f"token shown {scope.authority}"


def _in_doubt(scope: Scope) -> str:
    return f"token in doubt {scope.key}"
