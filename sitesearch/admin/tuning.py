"""Changing a collection's synonyms, pins, boosts, field weights and recency.

Each function stores its change, which the next search uses, and says what effect that has. A pin or
a boost that names no indexed page is refused, unless its site has yet to be crawled.
"""

from collections.abc import Sequence
from contextlib import closing

from msgspec import Struct

from sitesearch.admin.tuning_checks import check_boost, check_pin
from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import collections
from sitesearch.catalog.sites.collections import update_tuning
from sitesearch.explain.tuning_targets import TuningTargets
from sitesearch.index import open_index
from sitesearch.index.analysis import Field, custom_term
from sitesearch.index.clauses import ConstantScore, Prefix
from sitesearch.model.address import normalise_page
from sitesearch.model.collection import SynonymRule, Tuning
from sitesearch.model.errors import ConfigError, EngineRefused, EngineUnavailable
from sitesearch.model.wording import pluralize
from sitesearch.search import tuning_changes
from sitesearch.search.tuning import MAX_PINNED, WEIGHTED_FIELDS, pinned_urls


class TuningChange(Struct, frozen=True):
    """The result of a change to the tuning."""

    tuning: Tuning  # the whole new tuning
    message: str  # what was done, and what it means for searches


def add_synonyms(
    catalog: Catalog, collection: str, rules: Sequence[SynonymRule], *, replace: bool = False
) -> TuningChange:
    """Add rules of synonyms. With `replace`, they become the collection's only ones."""
    added = 0

    def change(old: Tuning) -> Tuning:
        nonlocal added
        kept = tuning_changes.with_synonyms(old, ()) if replace else old
        new = tuning_changes.add_synonyms(kept, rules)
        added = len(new.synonym_rules) - len(kept.synonym_rules)
        return new

    tuning = update_tuning(catalog, collection, change)
    known = f" The collection had {len(rules) - added:,} already." * (added < len(rules))
    return TuningChange(tuning, f"Added {pluralize(added, 'rule')} of synonyms.{known}")


def remove_synonyms(catalog: Catalog, collection: str, member: str) -> TuningChange:
    """Remove every rule of synonyms that has this word or phrase."""
    tuning = update_tuning(
        catalog, collection, lambda old: tuning_changes.remove_synonyms(old, member)
    )
    return TuningChange(tuning, f"Removed the synonyms of “{member}”.")


def remove_synonym_rule(catalog: Catalog, collection: str, rule: SynonymRule) -> TuningChange:
    """Remove exactly this rule. Rules that share a word with it stay."""

    def change(old: Tuning) -> Tuning:
        if rule not in old.synonym_rules:
            raise ConfigError("There is no such rule of synonyms. It may have been removed.")
        return tuning_changes.with_synonyms(old, [r for r in old.synonym_rules if r != rule])

    return TuningChange(update_tuning(catalog, collection, change), "Removed the synonyms.")


def pin_pages(
    catalog: Catalog,
    collection: str,
    query: str,
    addresses: Sequence[str],
    *,
    first: bool = False,
    replace: bool = False,
    allow_new_site: bool = False,
) -> TuningChange:
    """Pin pages for a query: after its other pins, before them if `first`, or in their place.

    An address may be a path, or any spelling of the page's URL. With `allow_new_site`, it may be on
    a site that has not been added yet.
    """
    if not 0 < len(addresses) <= MAX_PINNED:
        raise ConfigError(f"Give the addresses of 1 to {MAX_PINNED} pages.")
    targets = _targets(catalog, collection)
    checked = [check_pin(targets, typed, allow_new_site=allow_new_site) for typed in addresses]
    urls = list(dict.fromkeys(each.url for each in checked))

    def change(old: Tuning) -> Tuning:
        pinned = [] if replace else pinned_urls(query, old.pins)
        others = [url for url in pinned if url not in urls]
        return tuning_changes.pin(old, query, urls + others if first else others + urls)

    tuning = update_tuning(catalog, collection, change)
    total = len(pinned_urls(query, tuning.pins))
    in_all = f", which now has {total} pins" * (total > len(urls))
    done = f"Pinned {pluralize(len(urls), 'page')} for “{query}”{in_all}."
    return TuningChange(tuning, "\n".join([done, *(each.note for each in checked if each.note)]))


def remove_pins(catalog: Catalog, collection: str, query: str) -> TuningChange:
    """Remove all of a query's pins."""
    tuning = update_tuning(catalog, collection, lambda old: tuning_changes.unpin(old, query))
    return TuningChange(tuning, f"Removed the pins for “{query}”.")


def unpin_page(
    catalog: Catalog, collection: str, query: str, url: str, *, corrected: str = ""
) -> TuningChange:
    """Unpin one page for a query, and keep its other pins.

    A search also shows the pins of its `corrected` spelling, so the page is unpinned for that too.
    """
    url, queries = normalise_page(url) or url, []

    def change(tuning: Tuning) -> Tuning:
        for each in (query, corrected):
            if url in (pinned := pinned_urls(each, tuning.pins)):
                queries.append(f"“{each}”")
                tuning = tuning_changes.unpin(tuning, each)
                if others := [other for other in pinned if other != url]:
                    tuning = tuning_changes.pin(tuning, each, others)
        if not queries:
            raise ConfigError(f"{url} is not pinned for “{query}”.")
        return tuning

    tuning = update_tuning(catalog, collection, change)
    return TuningChange(tuning, f"Unpinned {url} for {' and '.join(queries)}.")


def set_boost(
    catalog: Catalog, collection: str, prefix: str, factor: float, *, allow_new_site: bool = False
) -> TuningChange:
    """Multiply the scores of the pages under a path on every site, or under a URL on its own.

    With `allow_new_site`, the URL may be on a site that has not been added yet.
    """
    targets = _targets(catalog, collection)
    prefix = tuning_changes.checked_prefix(targets.with_scheme(prefix))
    effect = ""

    def change(old: Tuning) -> Tuning:
        nonlocal effect
        new = tuning_changes.boost(old, prefix, factor)
        effect = check_boost(targets, prefix, new.boosts, allow_new_site=allow_new_site)
        return new

    tuning = update_tuning(catalog, collection, change)
    return TuningChange(tuning, f"Saved the boost of {prefix}. {effect}")


def remove_boost(catalog: Catalog, collection: str, prefix: str) -> TuningChange:
    """Remove the boost of a path or a URL."""
    prefix = _targets(catalog, collection).with_scheme(prefix)
    tuning = update_tuning(catalog, collection, lambda old: tuning_changes.unboost(old, prefix))
    return TuningChange(tuning, "Removed the boost.")


def set_weight(catalog: Catalog, collection: str, field: str, factor: float) -> TuningChange:
    """Multiply what a match in a field scores. A factor of 1 removes the weight."""
    tuning = update_tuning(
        catalog, collection, lambda old: tuning_changes.weight(old, field, factor)
    )
    name = tuning_changes.checked_field(field)
    if factor == 1:
        return TuningChange(tuning, "That field has its usual weight.")
    caveat = "" if name in WEIGHTED_FIELDS else _caveat_on_custom_field(catalog, collection, name)
    return TuningChange(tuning, f"Saved the weight of {name}. {caveat}".strip())


def set_recency(catalog: Catalog, collection: str, days: int) -> TuningChange:
    """Give new pages an advantage that halves every `days` days, or none if that is 0."""
    tuning = update_tuning(catalog, collection, lambda old: tuning_changes.favour_recent(old, days))
    if not days:
        return TuningChange(tuning, "Recent pages get no extra advantage.")
    period = pluralize(days, "day")
    return TuningChange(tuning, f"A page with a date gets an advantage that halves in {period}.")


def _targets(catalog: Catalog, collection: str) -> TuningTargets:
    return TuningTargets(catalog, collections.require(catalog, collection).name)


def _caveat_on_custom_field(catalog: Catalog, collection: str, name: str) -> str:
    has_text = ConstantScore(Prefix(Field.CUSTOM, custom_term(name, "")), 1)
    try:
        with closing(open_index(catalog.environment, collection)) as index:
            if index.best_ids(has_text, 1):
                return ""
    except (EngineUnavailable, EngineRefused) as error:
        return f"The index could not be asked whether any page has that field. {error}"
    return "No indexed page has text in that field, so it changes nothing yet. Check its spelling."
