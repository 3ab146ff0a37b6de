"""Opening the catalog of the installation that the environment variables name."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from sitesearch.model.errors import EngineRefused, EngineUnavailable

if TYPE_CHECKING:
    from sitesearch.catalog.db.database import Catalog


@contextmanager
def opened_catalog(*, upgrade_indexes: bool = True) -> Iterator["Catalog"]:
    """Open the catalog. After an upgrade, that migrates it and rebuilds its indexes."""
    from sitesearch.catalog.db.schema import open_catalog
    from sitesearch.config.environment import load_environment

    with closing(open_catalog(load_environment())) as catalog:
        if upgrade_indexes:
            _upgrade_indexes(catalog)
        yield catalog


@contextmanager
def alerting_catalog() -> Iterator["Catalog"]:
    """Open the catalog for a command that may begin or end an alert, and have that sent."""
    from sitesearch.alerts.launcher import send_in_background

    with opened_catalog() as catalog:
        try:
            yield catalog
        finally:
            send_in_background(catalog.environment)


def _upgrade_indexes(catalog: "Catalog") -> None:
    from sitesearch.config.logs import announce
    from sitesearch.indexing import consistency

    for name in consistency.outdated_collections(catalog):
        announce(f"Rebuilding the index of the collection {name} for this release.")
        try:
            consistency.ensure_searchable(catalog, name)
        except (EngineUnavailable, EngineRefused) as error:
            announce(f"It is rebuilt later. {error}")
            return
