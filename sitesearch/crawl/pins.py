"""Correcting the addresses of pins that were saved before their pages were indexed."""

from msgspec.structs import replace

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import collections
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.model.collection import Tuning


def respell_pins(catalog: Catalog, site: StoredSite) -> None:
    """Give each pin on the site the spelling under which its page is indexed, as /plans/.

    A pin never follows a redirect to another page here. That may last only for a day, and the
    owner's choice would be lost.
    """
    name = site.settings.collection
    if not ((collection := collections.find(catalog, name)) and collection.tuning.pins):
        return
    from sitesearch.explain.tuning_targets import TuningTargets, spellings

    targets = TuningTargets(catalog, name)
    pinned = {url for urls in collection.tuning.pins.values() for url in urls}
    indexed = {url: targets.page(url).url for url in pinned if site.scope.on_host(url)}
    new = {old: url for old, url in indexed.items() if url in spellings(old)[1:]}

    def respell(tuning: Tuning) -> Tuning:
        pins = {
            query: tuple(dict.fromkeys(new.get(url, url) for url in urls))
            for query, urls in tuning.pins.items()
        }
        return replace(tuning, pins=pins)

    if new:
        collections.update_tuning(catalog, name, respell)
