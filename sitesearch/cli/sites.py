"""Looking after sites: listing and removing them, their User-Agent, and the guard's holds."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from sitesearch.cli.installation import opened_catalog
from sitesearch.cli.options import JsonOption
from sitesearch.cli.output import print_json, say

if TYPE_CHECKING:
    from sitesearch.catalog.db.database import Catalog
    from sitesearch.catalog.sites.sites import StoredSite

commands = typer.Typer()
site_commands = typer.Typer()
commands.add_typer(site_commands, name="sites")
SiteArgument = Annotated[str, typer.Argument(help="The site's address.")]


@site_commands.callback(invoke_without_command=True)
def sites(context: typer.Context, as_json: JsonOption = False) -> None:
    """List the sites, or remove one."""
    if context.invoked_subcommand is None:
        list_sites(as_json)


@site_commands.command("list")
def list_sites(as_json: JsonOption = False) -> None:
    """List the sites."""
    from sitesearch.catalog.sites import registry

    with opened_catalog() as catalog:
        rows = [_describe(catalog, site) for site in registry.all_sites(catalog)]
    if as_json:
        print_json(rows)
        return
    if not rows:
        say("There are no sites yet. Add one with: sitesearch crawl example.com", aside=True)
    width = max((len(row["site"]) for row in rows), default=0)
    for row in rows:
        last = (
            f"last crawl {row['status']}, {row['crawled_at']}" if row["status"] else "not crawled"
        )
        say(f"{row['site']:{width}}  {row['collection']}  {row['indexed']:,} indexed  {last}")


@site_commands.command()
def remove(url: SiteArgument) -> None:
    """Forget a site, and take its pages out of the index."""
    from sitesearch.catalog.sites import registry
    from sitesearch.config.site import web_address
    from sitesearch.indexing.flushing import flush_or_fail
    from sitesearch.model.errors import ConfigError
    from sitesearch.policy.scope import Scope

    with opened_catalog() as catalog:
        site = registry.named(catalog, url)
        if Scope(web_address(url)).key != site.scope.key:
            raise ConfigError(
                f"{url} is only a part of {site.scope.root}. Remove the whole site by that "
                "address, or leave this part out with a deny rule."
            )
        registry.remove(catalog, site)
        flush_or_fail(catalog, site.settings.collection)
    say(f"Removed {site.scope.root}.")


@commands.command("user-agent")
def user_agent(
    url: SiteArgument,
    rotate: Annotated[
        bool, typer.Option("--rotate", help="Revoke it, and make a new one.")
    ] = False,
) -> None:
    """Print the signed User-Agent that the crawler sends to this site."""
    from sitesearch.catalog.sites import registry
    from sitesearch.config.site import web_address
    from sitesearch.policy.user_agent import signed_user_agent

    url = web_address(url)
    with opened_catalog() as catalog:
        if rotate:
            registry.rotate_token(catalog, url)
        say(signed_user_agent(registry.site_token(catalog, url)))


@commands.command()
def confirm(url: SiteArgument) -> None:
    """Carry out the removals that the guard holds for a site."""
    from sitesearch.catalog.sites import registry
    from sitesearch.indexing import holds
    from sitesearch.indexing.flushing import flush_or_fail

    with opened_catalog() as catalog:
        site = registry.named(catalog, url)
        count = holds.confirm(catalog, site)
        flush_or_fail(catalog, site.settings.collection)
    say(f"Carried out {count:,} held changes." if count else "The guard holds nothing there.")


@commands.command()
def dismiss(url: SiteArgument) -> None:
    """Drop the removals that the guard holds for a site."""
    from sitesearch.catalog.sites import registry
    from sitesearch.indexing import holds

    with opened_catalog() as catalog:
        count = holds.dismiss(catalog, registry.named(catalog, url))
    say(f"Dropped {count:,} held changes." if count else "The guard holds nothing there.")


def _describe(catalog: "Catalog", site: "StoredSite") -> dict[str, Any]:
    from sitesearch.catalog.scheduling import runs
    from sitesearch.catalog.urls import pages
    from sitesearch.catalog.urls.documents import timestamp
    from sitesearch.model.verdict import Reason

    with catalog.read() as connection:
        counts = pages.count_by_reason(connection, site.id)
        last = next(iter(runs.history(connection, site.id, "site", limit=1)), None)
    return {
        "site": site.scope.root,
        "collection": site.settings.collection,
        "indexed": counts.get(Reason.INDEXED, 0),
        "status": last and last.status,
        "crawled_at": last and timestamp(last.started_at),
        "from_file": site.from_file,
        "settings": site.settings,
    }
