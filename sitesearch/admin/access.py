"""A summary of how the crawler gets into a site, and of who finds the site's pages."""

from collections import Counter

from msgspec import Struct

from sitesearch.catalog.access import shown_tokens
from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.monitoring import totals
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import private_pages
from sitesearch.config.credentials import credential_variables
from sitesearch.explain.setting_warnings import unusable_variables
from sitesearch.model.access import groups_in


class AccessSummary(Struct, frozen=True):
    """The effect of a site's credentials, `access` and `groups`. It holds no credential."""

    public: int  # indexed pages that the search key alone finds
    private: int
    pages_by_group: dict[str, int]  # the largest first. A page may be for several groups.
    # Whether each environment variable that the site names is usable. None where Scrapyd's nodes
    # crawl, because their environments cannot be read from here.
    variables: dict[str, bool | None]
    token_is_shown: bool  # the site may know the signed User-Agent


def access_summary(catalog: Catalog, site: StoredSite) -> AccessSummary:
    with catalog.read() as connection:
        indexed = totals.indexed_by_site(connection, [site.id])[site.id]
        audiences = [access.audience for _, access in private_pages.of_site(connection, site.id)]
        token_is_shown = shown_tokens.is_shown(connection, site.scope)
    by_group = Counter(group for audience in audiences for group in groups_in(audience))
    unusable = {warning.key for warning in unusable_variables(site.settings)}
    variables = {
        name: None if catalog.environment.scrapyd_urls else key not in unusable
        for key, name in credential_variables(site.settings)
    }
    public, private = indexed - len(audiences), len(audiences)
    return AccessSummary(public, private, dict(by_group.most_common()), variables, token_is_shown)
