"""What a collection's stored pins and boosts do now. Pages come and go after they are tuned."""

from msgspec import Struct

from sitesearch.catalog.db.database import Catalog
from sitesearch.explain.tuning_targets import TuningTargets
from sitesearch.model.collection import Collection


class TuningEffects(Struct, frozen=True):
    """Which pins do nothing, and how many pages each boost applies to."""

    idle_pins: dict[str, str]  # each pinned URL that is not indexed, and why
    boosted_pages: dict[str, int]  # by the boost's prefix


def tuning_effects(catalog: Catalog, collection: Collection) -> TuningEffects:
    """Compare the collection's pins and boosts with its pages."""
    targets, tuning = TuningTargets(catalog, collection.name), collection.tuning
    found = {url: targets.page(url) for urls in tuning.pins.values() for url in urls}
    idle_pins = {
        url: target.note + " Pin that address instead." * bool(target.url)
        for url, target in found.items()
        if target.url != url
    }
    return TuningEffects(idle_pins, targets.count_boosted(tuning.boosts))
