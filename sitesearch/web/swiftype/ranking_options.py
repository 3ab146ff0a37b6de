"""Translating `search_fields` and `functional_boosts`, by which a request changes the ranking."""

from collections.abc import Iterable, Mapping

import msgspec

from sitesearch.index.doc_values import as_number, qualified_field
from sitesearch.model.query import BadRequest, ValueBoost
from sitesearch.search.parameters import parse_field_names
from sitesearch.search.tuning import WEIGHTED_FIELDS
from sitesearch.search.tuning_changes import HIGHEST_WEIGHT

MAX_SEARCH_FIELDS, MAX_BOOSTS = 20, 3


def parse_search_fields(texts: Iterable[str]) -> dict[str, float]:
    """Parse names such as `title^3` into each field's weight, which is 1 where none is given."""
    weights = {}
    for text in parse_field_names(texts):
        name, mark, number = map(str.strip, text.partition("^"))
        weight = as_number(number) if mark else 1
        if not name or weight is None or weight < 0:
            raise BadRequest(f"search_fields has {text[:80]!r}. Write it as title or title^3.")
        weights["headings" if name == "sections" else name] = weight
    if len(weights) > MAX_SEARCH_FIELDS:
        raise BadRequest(f"search_fields has too many fields. Use at most {MAX_SEARCH_FIELDS}.")
    return weights


def tuning_weights(weights: Mapping[str, float]) -> dict[str, float]:
    """Return the weights as a collection's tuning has them: relative to the body's, and in range.

    Where they are all equal, the request states no preference, and the collection's own apply.
    """
    if len(set(weights.values())) <= 1:
        return {}
    base = weights.get("body") or min(filter(None, weights.values()))
    factors = {name: min(each / base, HIGHEST_WEIGHT) for name, each in weights.items()}
    return {
        name if name in WEIGHTED_FIELDS else qualified_field(name): factor
        for name, factor in factors.items()
        # A custom field's text is indexed with the body, so it cannot count for less.
        if name in WEIGHTED_FIELDS or (name != "body" and factor > 1)
    }


def parse_boosts(functions: Mapping[str, str]) -> tuple[ValueBoost, ...]:
    """Parse the name of each boosted field's function."""
    if len(functions) > MAX_BOOSTS:
        raise BadRequest(f"functional_boosts has too many fields. Use at most {MAX_BOOSTS}.")
    boosts = [
        {"field": field, "function": function.strip().lower()}
        for name, function in functions.items()
        for field in parse_field_names([name])[:1]
    ]
    try:
        return msgspec.convert(boosts, tuple[ValueBoost, ...])
    except msgspec.ValidationError:
        raise BadRequest(
            "functional_boosts has an unknown function. Use logarithmic, linear or exponential."
        ) from None
