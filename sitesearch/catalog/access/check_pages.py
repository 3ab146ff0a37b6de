"""Some pages that a site's credentials have opened, by which later runs check those."""

import msgspec

from sitesearch.catalog.access import installation
from sitesearch.catalog.db.database import Catalog
from sitesearch.policy.scope import Scope


def load(catalog: Catalog, scope: Scope) -> dict[str, str] | None:
    """Return each URL with a summary of what visitors got there, or None if no run has looked."""
    stored = installation.get(catalog, _name(scope))
    return msgspec.json.decode(stored, type=dict[str, str]) if stored else None


def save(catalog: Catalog, scope: Scope, pages: dict[str, str]) -> None:
    installation.put(catalog, _name(scope), msgspec.json.encode(pages).decode())


def _name(scope: Scope) -> str:
    return f"check pages {scope.key}"
