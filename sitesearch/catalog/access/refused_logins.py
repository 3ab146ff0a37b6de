"""How often a site has refused the crawler's login, so that no schedule gets the account locked."""

import msgspec

from sitesearch.catalog.access import installation
from sitesearch.catalog.db.database import Catalog
from sitesearch.config.secret import derive, load_secret
from sitesearch.policy.scope import Scope


class LoginRecord(msgspec.Struct, frozen=True):
    """What earlier runs have found out about one set of credentials and login settings."""

    key: str  # a keyed hash of those, which reveals nothing of them
    refusals: int = 0  # since the last success
    cause: str = ""  # of the last refusal
    needs_browser: bool = False  # the form was refused without a browser, and accepted with one


def load(catalog: Catalog, scope: Scope, credentials: object) -> LoginRecord:
    """Return the site's record, or a new one if its credentials have changed."""
    key = derive(load_secret(catalog.environment), f"login {credentials!r}").hex()[:16]
    stored = installation.get(catalog, _name(scope))
    record = msgspec.json.decode(stored, type=LoginRecord) if stored else None
    return record if record and record.key == key else LoginRecord(key)


def save(catalog: Catalog, scope: Scope, record: LoginRecord) -> None:
    installation.put(catalog, _name(scope), msgspec.json.encode(record).decode())


def _name(scope: Scope) -> str:
    """The rows whose names start with "login" are the console's."""
    return f"refused login {scope.key}"
