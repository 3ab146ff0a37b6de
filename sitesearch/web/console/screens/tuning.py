"""The screen that edits a collection's synonyms, pins, boosts, field weights and recency."""

import re
from collections.abc import Callable

from fastapi import Response
from fastapi.responses import PlainTextResponse

from sitesearch.admin import tuning
from sitesearch.admin.tuning import TuningChange
from sitesearch.explain.tuning_effects import tuning_effects
from sitesearch.model.collection import OneWaySynonyms, SynonymRule
from sitesearch.model.errors import ConfigError
from sitesearch.model.wording import pluralize
from sitesearch.search.solr_synonyms import parse_rule, read_synonyms, write_synonyms
from sitesearch.search.tuning import WEIGHTED_FIELDS
from sitesearch.search.tuning_changes import InvalidFactor, InvalidQuery
from sitesearch.web.console.access import collection_router
from sitesearch.web.console.context import ConsoleContext, InjectedContext

router = collection_router()

# A space may be part of an address, so it divides two only before a path, a scheme or a host.
_BETWEEN_ADDRESSES = re.compile(r",?\s+(?=/|https?://|[\w.-]+\.\w+(?::\d+)?/)", re.IGNORECASE)


@router.get("/tuning")
def show_tuning(console: InjectedContext, name: str) -> Response:
    return _render(console, name)


@router.post("/tuning/synonyms")
def change_synonyms(console: InjectedContext, name: str) -> Response:
    def change() -> TuningChange:
        if terms := tuple(map(str, console.form.getlist("remove"))):
            found = tuple(map(str, console.form.getlist("found")))
            rule = OneWaySynonyms(terms, found) if found else terms
            return tuning.remove_synonym_rule(console.catalog, name, rule)
        return tuning.add_synonyms(console.catalog, name, [_parse_synonyms(console.field("words"))])

    return _apply(console, name, change, "words")


@router.post("/tuning/synonyms.txt")
def import_synonyms(console: InjectedContext, name: str) -> Response:
    def change() -> TuningChange:
        rules, skipped = read_synonyms(console.field("rules").encode())
        added = tuning.add_synonyms(console.catalog, name, rules)
        notes = [f"Skipped {pluralize(len(skipped), 'line')}.", *skipped[:3]] if skipped else []
        return TuningChange(added.tuning, " ".join([added.message, *notes]))

    return _apply(console, name, change, "rules")


@router.get("/tuning/synonyms.txt")
def export_synonyms(console: InjectedContext, name: str) -> Response:
    text = write_synonyms(console.load_collection(name).tuning)
    headers = {"Content-Disposition": 'attachment; filename="synonyms.txt"'}
    return PlainTextResponse(text, headers=headers)


@router.post("/tuning/pins")
def change_pins(console: InjectedContext, name: str) -> Response:
    def change() -> TuningChange:
        if query := console.field("remove"):
            if url := console.field("url"):
                return tuning.unpin_page(console.catalog, name, query, url)
            return tuning.remove_pins(console.catalog, name, query)
        addresses = [each for each in _BETWEEN_ADDRESSES.split(console.field("urls")) if each]
        return tuning.pin_pages(console.catalog, name, console.field("query"), addresses)

    return _apply(console, name, change, "urls", {InvalidQuery: "query"})


@router.post("/tuning/boosts")
def change_boosts(console: InjectedContext, name: str) -> Response:
    def change() -> TuningChange:
        if path := console.field("remove"):
            return tuning.remove_boost(console.catalog, name, path)
        factor = _parse_factor(console.field("factor"))
        return tuning.set_boost(console.catalog, name, console.field("path"), factor)

    return _apply(console, name, change, "path", {InvalidFactor: "factor"})


@router.post("/tuning/weights")
def change_weights(console: InjectedContext, name: str) -> Response:
    def change() -> TuningChange:
        if field := console.field("remove"):
            return tuning.set_weight(console.catalog, name, field, 1)
        factor = _parse_factor(console.field("weight"))
        return tuning.set_weight(console.catalog, name, console.field("field"), factor)

    return _apply(console, name, change, "field", {InvalidFactor: "weight"})


@router.post("/tuning/recency")
def change_recency(console: InjectedContext, name: str) -> Response:
    text = console.field("days") or "0"
    days = int(text) if re.fullmatch(r"\d{1,9}", text) else -1
    return _apply(console, name, lambda: tuning.set_recency(console.catalog, name, days), "days")


def _apply(
    console: ConsoleContext,
    name: str,
    change: Callable[[], TuningChange],
    field: str,
    other_fields: dict[type[ConfigError], str] | None = None,
) -> Response:
    """Make a change and show its message. A refusal marks `field`, or the one for its type."""
    console.load_collection(name)
    try:
        message = change().message
    except ConfigError as error:
        if not console.field("remove"):
            return _render(console, name, (other_fields or {}).get(type(error), field), str(error))
        message = str(error)  # another tab has removed it, and no field is at fault
    return console.redirect(f"collections/{name}/tuning", message)


def _render(
    console: ConsoleContext, name: str, invalid_field: str = "", error: str = ""
) -> Response:
    return console.render(
        "tuning",
        400 if error else 200,
        effects=tuning_effects(console.catalog, console.load_collection(name)),
        fields=WEIGHTED_FIELDS,
        invalid_field=invalid_field,
        error=error,
    )


def _parse_synonyms(text: str) -> SynonymRule:
    """Commas separate phrases. Where there is no comma or =>, spaces separate single words."""
    return parse_rule(text) if "," in text or "=>" in text else tuple(text.split())


def _parse_factor(text: str) -> float:
    try:
        return float(text.strip("x× ").replace(",", "."))
    except ValueError:
        raise InvalidFactor(f"{text!r} is not a number. Give one such as 2 or 0.5.") from None
