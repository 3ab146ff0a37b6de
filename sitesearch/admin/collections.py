"""Creating a collection."""

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import collections
from sitesearch.model.collection import Collection
from sitesearch.model.errors import ConfigError


def create_collection(catalog: Catalog, name: str) -> Collection:
    """Create an empty collection with its own search key. "Help Centre" becomes help-centre."""
    name = "-".join(name.lower().split())
    if any(other.name == name for other in collections.list_all(catalog)):
        raise ConfigError(f"There is already a collection named {name}. Choose another name.")
    return collections.ensure(catalog, name)
