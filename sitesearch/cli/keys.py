"""`sitesearch keys` and `sitesearch token`."""

import json
from enum import StrEnum
from typing import Annotated

import typer

from sitesearch.cli.installation import opened_catalog
from sitesearch.cli.options import CollectionOption, JsonOption
from sitesearch.cli.serve import HOST, PORT

commands = typer.Typer()

_LOCAL_URL = f"http://{HOST}:{PORT}"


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
    ] = "",
    collection: CollectionOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Print the keys, the signing secret and the code to paste into a site."""
    from sitesearch.admin import keys as admin
    from sitesearch.catalog.access import installation
    from sitesearch.catalog.sites import collections
    from sitesearch.web.pings.snippet import ping_snippet
    from sitesearch.web.widget.embed import embed_code, parse_public_url, search_page_url

    service_url = parse_public_url(url or _LOCAL_URL)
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
        "the signing secret makes members' tokens: keep all three secret.\n\n"
        "For a search box, paste this where its button should be:\n\n"
        f"{embed_code(service_url, search_key)}\n\n"
        "To have new and changed pages indexed when they are viewed, paste this into every page:"
        f"\n\n{ping_snippet(service_url, search_key)}"
    )
    if not url:
        typer.echo(
            "\nThis code works only on this computer. For a public site, add the service's public\n"
            "address, as in: sitesearch keys --url https://search.example.com"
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
