"""`sitesearch kibana`, `sitesearch search-template` and `sitesearch metrics-key`."""

from typing import TYPE_CHECKING

import typer

from sitesearch.cli.installation import opened_catalog
from sitesearch.cli.options import CollectionOption
from sitesearch.cli.output import echo
from sitesearch.model.errors import ConfigError

if TYPE_CHECKING:
    from sitesearch.config.environment import Environment

commands = typer.Typer()


@commands.command()
def kibana() -> None:
    """Create the data views for pages and events in the Kibana that KIBANA_URL names."""
    from sitesearch.catalog.sites import collections
    from sitesearch.index.elasticsearch.kibana import Kibana, data_views
    from sitesearch.model.site import DEFAULT_COLLECTION

    with opened_catalog() as catalog:
        environment = catalog.environment
        names = [collection.name for collection in collections.list_all(catalog)]
    _require_server(environment, "Kibana")
    server = Kibana(environment)
    for view in data_views(environment, names or [DEFAULT_COLLECTION]):
        echo(f"{'Created' if server.ensure(view) else 'Kept   '}  {view['name']}")
    echo(f"Explore them at {server.url}/app/discover")


@commands.command("search-template")
def store_search_template(collection: CollectionOption = "default") -> None:
    """Store a collection's search template on the search server, for other programs to use."""
    from sitesearch.catalog.sites import collections
    from sitesearch.index.elasticsearch.schema import install_template
    from sitesearch.indexing.consistency import ensure_searchable

    with opened_catalog() as catalog:
        _require_server(catalog.environment, "A search template")
        collections.require(catalog, collection)
        ensure_searchable(catalog, collection)
        echo(f"Stored the search template {install_template(catalog.environment, collection)}.")


@commands.command("metrics-key")
def print_metrics_key() -> None:
    """Print the bearer token with which Prometheus reads /metrics."""
    from sitesearch.config.secret import metrics_key

    with opened_catalog() as catalog:
        echo(metrics_key(catalog.environment))


def _require_server(environment: "Environment", reader: str) -> None:
    if not environment.uses_elasticsearch:
        raise ConfigError(
            f"{reader} cannot read the embedded index. Set ELASTICSEARCH_URL, then run: "
            "sitesearch rebuild"
        )
