"""Warnings about settings that are valid, but probably do not do what their owner means."""

from collections.abc import Iterator

from msgspec import Struct

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import notes
from sitesearch.catalog.sites.notes import Subject
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.config.credentials import credential_variables
from sitesearch.config.environment import credential
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import Site

SHORT_RECRAWL = 15 * 60  # seconds; covers 1m to 12m, which may have been meant as months

_IF_UNMATCHED = {
    "include": "It has no effect on what is indexed.",
    "exclude": "It leaves nothing out.",
    "fields": "No page has that field.",
}


class SettingWarning(Struct, frozen=True):
    """A doubt about one setting."""

    key: str  # the setting, or its part, such as "oauth.client_id"
    message: str


def setting_warnings(catalog: Catalog, site: StoredSite) -> list[SettingWarning]:
    """List the warnings about a site's settings, as far as this process and the catalog know."""
    # A Scrapyd node has an environment of its own, which cannot be read from here.
    crawls_here = not catalog.environment.scrapyd_urls
    return [
        *(unusable_variables(site.settings) if crawls_here else ()),
        *_unmatched_selectors(catalog, site),
        *_short_schedule(site.settings),
    ]


def unusable_variables(settings: Site) -> Iterator[SettingWarning]:
    """Warn of each credential that this process cannot read from its environment."""
    for key, variable in credential_variables(settings):
        try:
            credential(variable, key)
        except ConfigError as error:
            yield SettingWarning(key, f"{error} Until then, every crawl of the site fails.")


def _unmatched_selectors(catalog: Catalog, site: StoredSite) -> Iterator[SettingWarning]:
    with catalog.read() as connection:
        found = notes.get(connection, site.id, Subject.UNMATCHED_SELECTORS, list[tuple[str, str]])
    for key, selector in site.settings.selectors:
        if (key, selector) in (found or ()):
            cause = f'{key} has the selector "{selector}", which matches no crawled page.'
            yield SettingWarning(key, f"{cause} {_IF_UNMATCHED[key]} Mend it, or take it out.")


def _short_schedule(settings: Site) -> Iterator[SettingWarning]:
    if 0 < settings.recrawl < SHORT_RECRAWL:
        count, unit = settings.recrawl, "second"
        if count % 60 == 0:
            count, unit = count / 60, "minute"
        period = f"{count:g} {unit}{'s' * (count != 1)}"
        yield SettingWarning(
            "recrawl",
            f"recrawl is only {period}, so the crawler hardly rests. If that is not meant, give a "
            'longer time, such as "12h", "3d" or "1 month".',
        )
