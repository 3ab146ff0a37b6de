"""`sitesearch keys` and `sitesearch token`."""

import json
from enum import StrEnum
from typing import Annotated

import typer

from sitesearch.cli.installation import opened_catalog
from sitesearch.cli.options import CollectionOption, JsonOption
from sitesearch.cli.serve import HOST, PORT

commands = typer.Typer()


class KeyKind(StrEnum):
    """The keys that `--rotate` can replace."""

    SEARCH = "search"
    WRITE = "write"
    ADMIN = "admin"
    SIGNING = "signing"


@commands.command()
def keys(
    rotate: Annotated[
        KeyKind | None, typer.Option(help="Replace this key. The old one stops working at once.")
    ] = None,
    url: Annotated[
        str, typer.Option(help="Where visitors reach the service, for the embed code.")
    ] = f"http://{HOST}:{PORT}",
    collection: CollectionOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Print the keys, the signing secret and the search box's embed code."""
    from sitesearch.admin import keys as admin
    from sitesearch.catalog.access import installation
    from sitesearch.catalog.sites import collections
    from sitesearch.model.address import as_given
    from sitesearch.model.errors import ConfigError
    from sitesearch.web.widget.embed import embed_code, search_page_url

    if not (service_url := as_given(url if "://" in url else f"https://{url}")):
        raise ConfigError(f"--url is {url!r}. Write it as https://search.example.com.")
    with opened_catalog() as catalog:
        collections.require(catalog, collection)
        if rotate is KeyKind.SEARCH:
            admin.rotate_search_key(catalog, collection)
        elif rotate is KeyKind.WRITE:
            admin.rotate_write_key(catalog, collection)
        elif rotate is KeyKind.ADMIN:
            admin.rotate_admin_key(catalog)
        elif rotate is KeyKind.SIGNING:
            admin.rotate_signing_secret(catalog, collection)
        search_key = collections.require(catalog, collection).search_key
        write_key = admin.write_key(catalog, collection)
        admin_key = installation.admin_key(catalog)
        secret = admin.signing_secret(catalog, collection)
    if as_json:
        by_kind = {"search": search_key, "write": write_key, "admin": admin_key, "signing": secret}
        typer.echo(json.dumps(by_kind))
        return
    typer.echo(
        f"Search key   {search_key}\n"
        f"Write key    {write_key}\n"
        f"Admin key    {admin_key}\n"
        f"Signing      {secret}\n"
        f"Search page  {search_page_url(service_url, search_key)}\n\n"
        "The write key changes documents, the admin key opens the console and the admin API, and\n"
        "the signing secret makes members' tokens: keep all three secret.\n"
        "For a search box, paste into a page:\n\n"
        f"{embed_code(service_url, search_key)}"
    )


@commands.command()
def token(
    groups: Annotated[
        list[str] | None, typer.Argument(help="The visitor's groups. With none: members.")
    ] = None,
    filters: Annotated[
        list[str] | None, typer.Option("--filter", help="Limit all that it finds, as in dir1:hr.")
    ] = None,
    minutes: Annotated[int, typer.Option(min=1, max=10**7, help="How long it lasts.")] = 60,
    collection: CollectionOption = "default",
) -> None:
    """Print a signed token, for trying a members' search."""
    from sitesearch.admin.keys import signing_secret
    from sitesearch.model.access import MEMBERS
    from sitesearch.search.tokens import make_token

    with opened_catalog() as catalog:
        secret = signing_secret(catalog, collection)
    typer.echo(make_token(secret, groups or [MEMBERS], filters or (), minutes * 60))
