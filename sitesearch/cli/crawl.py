"""`sitesearch crawl` and `sitesearch update`."""

from typing import Annotated

import typer

from sitesearch.cli.installation import alerting_catalog, opened_catalog
from sitesearch.cli.options import OnlyCollectionOption
from sitesearch.cli.output import echo
from sitesearch.model.errors import ConfigError

commands = typer.Typer()


@commands.command()
def crawl(
    url: Annotated[str, typer.Argument(help="The home page, a folder, a sitemap or a feed.")] = "",
    settings: Annotated[
        list[str] | None,
        typer.Option("-a", "--set", metavar="KEY=VALUE", help="A setting, such as deny=/admin/."),
    ] = None,
    collection: Annotated[
        str,
        typer.Option(
            help="Add or move the site to this collection; with no URL, crawl only its sites."
        ),
    ] = "",
    due: Annotated[
        bool, typer.Option("--due", help="Run only what the schedule has due, as from cron.")
    ] = False,
) -> None:
    """Crawl a site into the index. With no URL, crawl every site."""
    if due:
        if url or settings or collection:
            raise ConfigError("--due follows every site's schedule. Give it no URL or setting.")
        raise typer.Exit(_run_due())
    from sitesearch.config.site import read_arguments
    from sitesearch.crawl.warm_up import warm_up

    arguments = read_arguments(settings or ())
    if collection and (named := arguments.get("domain", url)):
        _move_site(named, collection)  # it may index a whole site, which needs garbage collection
    warm_up(full_crawl=True)
    if url or "domain" in arguments:
        chosen = {"collection": collection} if collection else {}
        spider_runs = [("site", {"domain": url, **arguments, **chosen})]
    elif arguments:
        raise ConfigError("Settings belong to one site. Name it: sitesearch crawl URL -a KEY=VALUE")
    else:
        spider_runs = [
            ("site", {"domain": start, "_keep_project": True})
            for start in _scheduled_start_urls(collection)
        ]
    from sitesearch.crawl.runner import Runner

    raise typer.Exit(Runner().run(spider_runs))


@commands.command()
def update(
    urls: Annotated[list[str], typer.Argument(help="Pages of known sites.")],
    collection: OnlyCollectionOption = "",
) -> None:
    """Index these pages now, or remove them if they have gone."""
    from sitesearch.crawl.warm_up import warm_up

    warm_up(full_crawl=False)
    from sitesearch.crawl.runner import Runner, runs_for_pages

    spider_runs = runs_for_pages({"urls": urls}, collection)
    raise typer.Exit(Runner().run(spider_runs))


def _move_site(url: str, collection: str) -> None:
    """Move a known site to this collection, and say what that takes from its old one."""
    from sitesearch.admin.sites import change_site
    from sitesearch.catalog.sites import registry

    with opened_catalog() as catalog:
        site = registry.resolve(catalog, url)
        root, old = site.scope.root, site.settings.collection
        if site.id and old != collection:
            change_site(catalog, site, {"collection": collection})
            echo(
                f"Moved {root} from the collection {old} to {collection}. The search key of {old} "
                "no longer finds its pages. To undo that, run: "
                f"sitesearch crawl {root} --collection {old}",
                err=True,
            )


def _run_due() -> int:
    """Run the jobs that the schedule has due, and return the exit status."""
    from sitesearch.jobs.scheduling.cron import run_due

    with alerting_catalog() as catalog:
        return 0 if run_due(catalog, lambda line: echo(line, err=True)) else 1


def _scheduled_start_urls(collection: str) -> list[str]:
    from sitesearch.catalog.sites import registry

    with opened_catalog() as catalog:
        scheduled = [site.settings for site in registry.all_sites(catalog) if site.scheduled]
    starts = [site.url for site in scheduled if collection in ("", site.collection)]
    if not starts:
        raise ConfigError("There is no site to crawl yet. Name one: sitesearch crawl example.com")
    return starts
