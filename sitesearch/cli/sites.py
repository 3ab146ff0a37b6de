"""`sitesearch sites`, `user-agent`, `confirm` and `dismiss`."""

import shlex
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sitesearch.cli.installation import alerting_catalog, opened_catalog
from sitesearch.cli.options import JsonOption
from sitesearch.cli.output import echo, fail_on, print_json
from sitesearch.model.errors import ConfigError

if TYPE_CHECKING:
    from sitesearch.catalog.db.database import Catalog
    from sitesearch.catalog.sites.sites import StoredSite

commands = typer.Typer()
site_commands = typer.Typer()
commands.add_typer(site_commands, name="sites")
SiteArgument = Annotated[str, typer.Argument(help="The site's address.")]


@site_commands.callback(invoke_without_command=True)
def sites(context: typer.Context, as_json: JsonOption = False) -> None:
    """List the sites, change one's address, or remove one."""
    if context.invoked_subcommand is None:
        list_sites(as_json)


@site_commands.command("list")
def list_sites(as_json: JsonOption = False) -> None:
    """List the sites."""
    from sitesearch.catalog.sites import registry

    with opened_catalog() as catalog:
        rows = [_site_row(catalog, site) for site in registry.all_sites(catalog)]
    if as_json:
        print_json(rows)
        return
    if not rows:
        echo("There are no sites yet. Add one with: sitesearch crawl example.com", err=True)
    width = max((len(row["site"]) for row in rows), default=0)
    for row in rows:
        last = (
            f"last crawl {row['status']}, {row['crawled_at']}" if row["status"] else "not crawled"
        )
        echo(f"{row['site']:{width}}  {row['collection']}  {row['indexed']:,} indexed  {last}")


@site_commands.command()
def remove(url: SiteArgument) -> None:
    """Forget a site, and take its pages out of the index."""
    from sitesearch.admin.sites import find_whole_site, remove_site

    with alerting_catalog() as catalog:
        site = find_whole_site(catalog, url)
        fail_on(remove_site(catalog, site).flush_problem)
    echo(f"Removed {site.scope.root}.")


@site_commands.command("change-address")
def change_address(
    url: SiteArgument,
    new_url: Annotated[str, typer.Argument(help="Its new address.")],
    discard_pages: Annotated[
        bool,
        typer.Option("--discard-pages", help="Let the pages at the old address go."),
    ] = False,
) -> None:
    """Give a site another address, and keep its settings."""
    from sitesearch.admin import addresses
    from sitesearch.admin.sites import find_whole_site

    with opened_catalog() as catalog:
        site = find_whole_site(catalog, url)
        try:
            change = addresses.change_address(catalog, site, new_url, discard_pages=discard_pages)
        except addresses.PagesWouldBeLost as error:
            raise ConfigError(f"{error} To go on, add --discard-pages.") from None
    fail_on(change.flush_problem)
    command = f"sitesearch crawl {shlex.quote(change.site.settings.url)}"
    echo(f"Changed the address. To crawl it now, run: {command}")


@commands.command("user-agent")
def user_agent(
    url: SiteArgument,
    rotate: Annotated[
        bool, typer.Option("--rotate", help="Revoke it, and make a new one.")
    ] = False,
) -> None:
    """Print the signed User-Agent that the crawler sends to this site."""
    from sitesearch.admin import keys

    with opened_catalog() as catalog:
        echo(keys.rotate_user_agent(catalog, url) if rotate else keys.user_agent(catalog, url))


@commands.command()
def confirm(url: SiteArgument) -> None:
    """Carry out the removals and other changes that a crawl has held for your review."""
    from sitesearch.admin.holds import confirm_hold
    from sitesearch.catalog.sites import registry

    with alerting_catalog() as catalog:
        result = confirm_hold(catalog, registry.require(catalog, url))
    fail_on(result.flush_problem)
    count = result.count
    echo(f"Carried out {count:,} held changes." if count else "The guard holds nothing there.")


@commands.command()
def dismiss(url: SiteArgument) -> None:
    """Cancel the changes that a crawl has held for your review, and keep the pages."""
    from sitesearch.admin.holds import dismiss_hold
    from sitesearch.catalog.sites import registry

    with alerting_catalog() as catalog:
        count = dismiss_hold(catalog, registry.require(catalog, url))
    echo(f"Dropped {count:,} held changes." if count else "The guard holds nothing there.")


def _site_row(catalog: "Catalog", site: "StoredSite") -> dict[str, Any]:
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
