"""`sitesearch kibana` and `sitesearch metrics-key`."""

import typer

from sitesearch.cli.installation import opened_catalog
from sitesearch.cli.output import echo
from sitesearch.model.errors import ConfigError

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
    if not environment.uses_elasticsearch:
        raise ConfigError(
            "Kibana cannot read the embedded index. Set ELASTICSEARCH_URL, then run: "
            "sitesearch rebuild"
        )
    server = Kibana(environment)
    for view in data_views(environment, names or [DEFAULT_COLLECTION]):
        echo(f"{'Created' if server.ensure(view) else 'Kept   '}  {view['name']}")
    echo(f"Explore them at {server.url}/app/discover")


@commands.command("metrics-key")
def print_metrics_key() -> None:
    """Print the bearer token with which Prometheus reads /metrics."""
    from sitesearch.config.secret import metrics_key

    with opened_catalog() as catalog:
        echo(metrics_key(catalog.environment))
