"""The dry run behind `sitesearch diagnose`: a crawl of one page that stores nothing."""

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import registry
from sitesearch.config.site import web_address
from sitesearch.explain.diagnosis import Diagnosis, diagnose, off_site
from sitesearch.model.address import route_of, split
from sitesearch.model.errors import SitesearchError
from sitesearch.policy.scope import Scope


def diagnose_live(catalog: Catalog, typed: str, collection: str = "") -> Diagnosis:
    """Fetch a page now, and explain its verdict. A process can do this only once."""
    url, known = web_address(typed) + route_of(typed), registry.all_sites(catalog)
    chosen = [site for site in known if collection in ("", site.settings.collection)]
    site = registry.covering(chosen, url)
    if site is None and known:
        near = next((other for other in chosen if other.scope.on_host(url)), None)
        verdict = near.scope.check(url) if near else None
        return off_site(url, verdict.evidence if verdict else "It is on none of the sites.")
    from sitesearch.crawl.runner import Runner

    runner = Runner()
    start = site.settings.url if site else Scope(url).origin
    failed = runner.run([("diagnose", {"domain": start, "page": url})])
    if failed or (spider := runner.last_spider) is None:
        raise SitesearchError(f"{url} could not be diagnosed.")
    context = spider.crawl_context
    has_robots = split(url)[0] in context.url_filter.robots
    return diagnose(catalog, context.site, url, context.buffer.waiting, has_robots=has_robots)
