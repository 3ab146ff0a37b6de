"""Opening the catalog of the installation that the environment variables name."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sitesearch.catalog.db.database import Catalog


@contextmanager
def opened_catalog() -> Iterator["Catalog"]:
    from sitesearch.catalog.db.schema import open_catalog
    from sitesearch.config.environment import load_environment

    with closing(open_catalog(load_environment())) as catalog:
        yield catalog
