"""`sitesearch serve`."""

import sys
from typing import Annotated

import typer

from sitesearch.cli.installation import opened_catalog

commands = typer.Typer()

HOST, PORT = "127.0.0.1", 8000


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 for all.")] = HOST,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = PORT,
    url: Annotated[
        str, typer.Option(help="Where visitors reach the service, for the console's embed code.")
    ] = "",
    trusted_proxies: Annotated[
        list[str] | None,
        typer.Option(
            "--trusted-proxy",
            help="An address or network whose X-Forwarded-For is believed, as loopback's is.",
        ),
    ] = None,
    rate_limit: Annotated[
        int, typer.Option(min=0, help="Requests a second for one address; 0 for no limit.")
    ] = 50,
) -> None:
    """Run the search API, the search box and the console."""
    import logging

    from sitesearch.catalog.sites import collections
    from sitesearch.config.environment import load_environment
    from sitesearch.config.logs import announce, log_as_json
    from sitesearch.index import open_index
    from sitesearch.indexing.ownership import require_engine
    from sitesearch.model.site import DEFAULT_COLLECTION
    from sitesearch.web.server.http_server import create_server, listen, local_url
    from sitesearch.web.service import Service
    from sitesearch.web.widget.embed import parse_public_url, search_page_url

    public_url = url and parse_public_url(url)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    if load_environment().json_logs:
        log_as_json(logging.StreamHandler())
    # The Elasticsearch client logs a traceback for each failed request. The service logs one line
    # for the outage instead.
    logging.getLogger("elastic_transport").setLevel(logging.ERROR)
    with listen(host, port) as listener, opened_catalog() as catalog:
        service = Service(catalog, rate_limit, public_url)
        key = collections.ensure(catalog, DEFAULT_COLLECTION).search_key
        # Fail now if an engine setting is wrong.
        require_engine(catalog)
        open_index(catalog.environment, DEFAULT_COLLECTION).close()
        server = create_server(service, trusted_proxies or ())
        local = local_url(listener)
        # Output that is not a terminal is probably a log, which must not hold the key.
        page = search_page_url(public_url or local, key if sys.stderr.isatty() else "SEARCH_KEY")
        announce(
            f"Serving on {local} until Ctrl-C.\n"
            f"  Search page  {page}\n"
            f"  Console      {local}/console\n"
            "For the keys and the search box's embed code, run: sitesearch keys"
        )
        server.run([listener])
