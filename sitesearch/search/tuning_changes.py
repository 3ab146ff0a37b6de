"""Validate and apply the owner's changes to a collection's tuning.

Each public function returns a new `Tuning`, or raises a ConfigError that names the remedy.
"""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from sitesearch.index import tokenizer
from sitesearch.index.doc_values import CUSTOM_PREFIX, qualified_field
from sitesearch.model.address import normalise_page, split
from sitesearch.model.collection import OneWaySynonyms, SynonymRule, Tuning
from sitesearch.model.errors import ConfigError
from sitesearch.model.terminal import printable
from sitesearch.search.tuning import MAX_PINNED, WEIGHTED_FIELDS, BoostPrefix

MAX_BOOSTS = 50
LOWEST_BOOST, HIGHEST_BOOST = 0.01, 100
MAX_SYNONYM_RULES, MAX_SYNONYM_TERMS = 10_000, 100
MAX_WEIGHTS, HIGHEST_WEIGHT = 10, 20
MAX_RECENCY_DAYS = 3650


class InvalidQuery(ConfigError):
    """A pin was refused for its query, and not for its pages."""


class InvalidFactor(ConfigError):
    """A boost or a weight was refused for its factor, and not for its path or field."""


def checked_rule(rule: SynonymRule) -> SynonymRule:
    """Return a rule of synonyms with its spaces tidied, and without repeated terms."""
    if isinstance(rule, OneWaySynonyms):
        if not (rule.typed and rule.found):
            raise ConfigError("Give a word or phrase on each side of =>, such as: pet => cat, dog")
        return OneWaySynonyms(_checked_terms(rule.typed), _checked_terms(rule.found))
    if len(group := _checked_terms(rule)) < 2:
        raise ConfigError("Give two or more different words or phrases, such as: sofa, couch")
    return group


def is_redundant(rule: SynonymRule) -> bool:
    """Tell whether a group only lists forms that search treats alike, such as "café, Cafe"."""
    return isinstance(rule, tuple) and len(rule) > 1 and len(_checked_terms(rule)) == 1


def add_synonyms(tuning: Tuning, rules: Iterable[SynonymRule]) -> Tuning:
    """Add rules of synonyms, each in place of any rule that has the same terms."""
    by_terms = {_rule_key(r): r for r in (*tuning.synonym_rules, *map(checked_rule, rules))}
    if len(by_terms) > MAX_SYNONYM_RULES:
        raise ConfigError(f"A collection can have {MAX_SYNONYM_RULES:,} rules of synonyms.")
    return with_synonyms(tuning, list(by_terms.values()))


def remove_synonyms(tuning: Tuning, member: str) -> Tuning:
    """Remove every rule of synonyms that has this word or phrase."""
    key = _checked_words(member)
    kept = [r for r in tuning.synonym_rules if not any(key in side for side in _rule_key(r))]
    if len(kept) == len(tuning.synonym_rules):
        raise ConfigError(f"{member!r} has no synonyms. List them with: sitesearch tuning show")
    return with_synonyms(tuning, kept)


def with_synonyms(tuning: Tuning, rules: Sequence[SynonymRule]) -> Tuning:
    """Return the tuning with these rules as its only synonyms."""
    return replace(
        tuning,
        synonyms=tuple(rule for rule in rules if isinstance(rule, tuple)),
        one_way_synonyms=tuple(rule for rule in rules if isinstance(rule, OneWaySynonyms)),
    )


def pin(tuning: Tuning, query: str, urls: Sequence[str]) -> Tuning:
    """Put these pages first for the query, in place of any that were pinned for it before."""
    pinned = tuple(dict.fromkeys(map(_checked_url, urls)))
    if not 0 < len(pinned) <= MAX_PINNED:
        raise ConfigError(
            f"A query can have from 1 to {MAX_PINNED} pinned pages, and this would make "
            f"{len(pinned)}.{' Unpin some first.' * bool(pinned)}"
        )
    return replace(tuning, pins=_other_pins(tuning, query) | {" ".join(query.split()): pinned})


def unpin(tuning: Tuning, query: str) -> Tuning:
    if (pins := _other_pins(tuning, query)) == tuning.pins:
        raise ConfigError(f"{query!r} has no pins. List them with: sitesearch tuning show")
    return replace(tuning, pins=pins)


def boost(tuning: Tuning, prefix: str, factor: float) -> Tuning:
    """Multiply the scores of the pages whose path or URL starts with `prefix` by `factor`."""
    if not LOWEST_BOOST <= factor <= HIGHEST_BOOST:
        raise InvalidFactor(
            f"The factor is {factor:g}. Use {LOWEST_BOOST} to {HIGHEST_BOOST}: "
            "above 1 lifts the pages, and below 1 lowers them."
        )
    boosts = _other_boosts(tuning, BoostPrefix.parse(prefix)) | {checked_prefix(prefix): factor}
    if len(boosts) > MAX_BOOSTS:
        raise ConfigError(f"A collection can have {MAX_BOOSTS} boosts. Remove one first.")
    return replace(tuning, boosts=boosts)


def unboost(tuning: Tuning, prefix: str) -> Tuning:
    """Remove the boost of a path or a URL. A URL that has none stands for its path."""
    parsed = BoostPrefix.parse(checked_prefix(prefix))
    for each in (parsed, BoostPrefix(parsed.path)):
        if (boosts := _other_boosts(tuning, each)) != tuning.boosts:
            return replace(tuning, boosts=boosts)
    raise ConfigError(f"{prefix!r} has no boost. List them with: sitesearch tuning show")


def checked_prefix(prefix: str) -> str:
    """Return the start of a path or a URL in the spelling under which its boost is stored."""
    url = normalise_page(prefix)
    if "*" in prefix or not (url or prefix.startswith("/")):
        raise ConfigError(
            f"{prefix!r} is not the start of a path or an address. Write it as /docs/ or "
            "https://example.com/docs/, with no *."
        )
    return (split(url)[0] if url else "") + BoostPrefix.parse(prefix).path


def weight(tuning: Tuning, field: str, factor: float) -> Tuning:
    """Multiply what a match in a field scores by `factor`. A factor of 1 removes the weight."""
    name = checked_field(field)
    # The text of a custom field is indexed with the body, so it cannot count for less.
    lowest = 0 if name in WEIGHTED_FIELDS else 1
    if not lowest <= factor <= HIGHEST_WEIGHT:
        raise InvalidFactor(
            f"The weight is {factor:g}. Use {lowest} to {HIGHEST_WEIGHT} for {name}."
        )
    weights = {k: v for k, v in (tuning.weights | {name: factor}).items() if v != 1}
    if len(weights) > MAX_WEIGHTS:
        raise ConfigError(f"A collection can weight {MAX_WEIGHTS} fields. Set one to 1 first.")
    return replace(tuning, weights=weights)


def checked_field(field: str) -> str:
    """Return the name under which a field's weight is stored."""
    name = field.strip()
    if name.lower() in WEIGHTED_FIELDS:
        return name.lower()
    is_standard = name.lower() == "body" or not qualified_field(name).startswith(CUSTOM_PREFIX)
    if is_standard or not (name.isprintable() and 0 < len(name) <= 200):
        raise ConfigError(
            f"{name[:80]!r} cannot be weighted. Choose {', '.join(WEIGHTED_FIELDS)} or a "
            "custom field. Their weights are relative to the body's, which is 1."
        )
    return qualified_field(name)


def favour_recent(tuning: Tuning, days: int) -> Tuning:
    """Give new pages an advantage that halves every `days` days, or none if that is 0."""
    if not 0 <= days <= MAX_RECENCY_DAYS:
        raise ConfigError(f"Give from 1 to {MAX_RECENCY_DAYS:,} days, or 0 to turn this off.")
    return replace(tuning, recency_days=days)


def _rule_key(rule: SynonymRule) -> tuple[frozenset[tuple[str, ...]], ...]:
    sides = (rule.typed, rule.found) if isinstance(rule, OneWaySynonyms) else (rule,)
    return tuple(frozenset(map(_checked_words, side)) for side in sides)


def _checked_terms(terms: Sequence[str]) -> tuple[str, ...]:
    if len(terms) > MAX_SYNONYM_TERMS:
        raise ConfigError(f"A rule of synonyms can have {MAX_SYNONYM_TERMS} terms. Split it.")
    tidied = {_checked_words(term): " ".join(term.replace('"', " ").split()) for term in terms}
    return tuple(tidied.values())


def _other_pins(tuning: Tuning, query: str) -> dict[str, tuple[str, ...]]:
    """Return the pins of every query but this one, comparing queries by their folded words."""
    try:
        key = _checked_words(query)
    except ConfigError as error:
        raise InvalidQuery(str(error)) from None
    return {
        other: urls
        for other, urls in tuning.pins.items()
        if tuple(tokenizer.tokenize(other)) != key
    }


def _other_boosts(tuning: Tuning, prefix: BoostPrefix) -> dict[str, float]:
    return {other: f for other, f in tuning.boosts.items() if BoostPrefix.parse(other) != prefix}


def _checked_words(text: str) -> tuple[str, ...]:
    tidied = " ".join(text.split())
    if not (found := tokenizer.tokenize(text)) or printable(tidied) != tidied:
        raise ConfigError(f"{text[:80]!r} cannot be searched for. Use letters or digits.")
    return tuple(found)


def _checked_url(text: str) -> str:
    if not (url := normalise_page(text)):
        raise ConfigError(f"{text!r} is not a page's address. Write it in full, with https://.")
    return url
