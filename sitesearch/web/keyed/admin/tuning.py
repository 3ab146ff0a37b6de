"""The routes for a collection's synonyms, pins, boosts, field weights and recency."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from starlette.responses import PlainTextResponse

from sitesearch.admin import tuning
from sitesearch.admin.tuning import TuningChange
from sitesearch.explain.tuning_effects import TuningEffects, tuning_effects
from sitesearch.model.collection import SynonymRule, Tuning
from sitesearch.model.errors import ConfigError
from sitesearch.search.solr_synonyms import parse_rule, read_synonyms, write_synonyms
from sitesearch.search.tuning_changes import checked_rule
from sitesearch.web.keyed.call import Call
from sitesearch.web.keyed.inputs import Input
from sitesearch.web.keyed.router import admin_router

router = admin_router("Tuning")

_PATH = "/collections/{collection}/tuning"
_Rule = Annotated[str, Meta(description='Such as "sofa, couch", or "tv => television".')]
_Prefix = Annotated[str, Meta(description="A path on every site, or a URL on one.")]
_FILE_BODY = {"required": True, "content": {"text/plain": {"schema": {"type": "string"}}}}


class TuningState(Struct, frozen=True):
    tuning: Tuning
    effects: TuningEffects


class Synonyms(Input):
    rules: list[_Rule]


class FileOptions(Input):
    replace: Annotated[bool, Meta(description="Remove all other synonyms.")] = False


class ImportedSynonyms(TuningChange, frozen=True):
    skipped: list[str]  # a message for each line that could not be used


class OneRule(Input):
    rule: _Rule


class Pins(Input):
    query: str
    urls: list[str]
    position: Annotated[
        Literal["last", "first", "only"], Meta(description="Among the query's other pins.")
    ] = "last"


class PinChoice(Input):
    query: str
    url: Annotated[str, Meta(description="With none, all of the query's pins.")] = ""


class BoostChoice(Input):
    prefix: _Prefix


class Boost(BoostChoice):
    factor: float


class Weight(Input):
    field: str
    factor: float


class Recency(Input):
    days: int


@router.route("GET", _PATH)
def get_tuning(call: Call) -> TuningState:
    """Show the tuning, with the pins that do nothing and the pages that each boost applies to."""
    return TuningState(call.collection.tuning, tuning_effects(call.catalog, call.collection))


@router.route("GET", f"{_PATH}/synonyms.txt")
def export_synonyms(call: Call) -> PlainTextResponse:
    """Download the synonyms in Solr's format, a rule on each line."""
    return PlainTextResponse(write_synonyms(call.collection.tuning))


@router.route("POST", f"{_PATH}/synonyms.txt", requestBody=_FILE_BODY)
def import_synonyms(call: Call, query: FileOptions, body: bytes) -> ImportedSynonyms:
    """Add the synonyms of a file in Solr's format. Lines that cannot be used are skipped."""
    rules, skipped = read_synonyms(body)
    change = tuning.add_synonyms(call.catalog, call.collection.name, rules, replace=query.replace)
    return ImportedSynonyms(change.tuning, change.message, skipped)


@router.route("POST", f"{_PATH}/synonyms")
def add_synonyms(call: Call, body: Synonyms) -> TuningChange:
    """Add rules of synonyms."""
    return tuning.add_synonyms(call.catalog, call.collection.name, _read_rules(body))


@router.route("PUT", f"{_PATH}/synonyms")
def replace_synonyms(call: Call, body: Synonyms) -> TuningChange:
    """Make these rules the collection's only synonyms."""
    return tuning.add_synonyms(call.catalog, call.collection.name, _read_rules(body), replace=True)


@router.route("DELETE", f"{_PATH}/synonyms")
def remove_synonyms(call: Call, query: OneRule) -> TuningChange:
    """Remove one rule, as synonyms.txt has it."""
    return tuning.remove_synonym_rule(call.catalog, call.collection.name, parse_rule(query.rule))


@router.route("POST", f"{_PATH}/pins")
def pin_pages(call: Call, body: Pins) -> TuningChange:
    """Put pages first for a query. A page that is not indexed is refused."""
    return tuning.pin_pages(
        call.catalog,
        call.collection.name,
        body.query,
        body.urls,
        first=body.position == "first",
        replace=body.position == "only",
    )


@router.route("DELETE", f"{_PATH}/pins")
def unpin_pages(call: Call, query: PinChoice) -> TuningChange:
    """Remove one pin of a query, or all."""
    if query.url:
        return tuning.unpin_page(call.catalog, call.collection.name, query.query, query.url)
    return tuning.remove_pins(call.catalog, call.collection.name, query.query)


@router.route("POST", f"{_PATH}/boosts")
def set_boost(call: Call, body: Boost) -> TuningChange:
    """Multiply the scores of the pages under a prefix."""
    return tuning.set_boost(call.catalog, call.collection.name, body.prefix, body.factor)


@router.route("DELETE", f"{_PATH}/boosts")
def remove_boost(call: Call, query: BoostChoice) -> TuningChange:
    """Remove the boost of a prefix."""
    return tuning.remove_boost(call.catalog, call.collection.name, query.prefix)


@router.route("POST", f"{_PATH}/weights")
def set_weight(call: Call, body: Weight) -> TuningChange:
    """Multiply what a match in a field scores. A factor of 1 removes the weight."""
    return tuning.set_weight(call.catalog, call.collection.name, body.field, body.factor)


@router.route("PUT", f"{_PATH}/recency")
def set_recency(call: Call, body: Recency) -> TuningChange:
    """Give new pages an advantage that halves every so many days, or none with 0."""
    return tuning.set_recency(call.catalog, call.collection.name, body.days)


def _read_rules(body: Synonyms) -> list[SynonymRule]:
    rules = []
    for number, line in enumerate(body.rules, 1):
        try:
            rules.append(checked_rule(parse_rule(line)))
        except ConfigError as error:
            raise ConfigError(f"Rule {number:,} is {line[:60]!r}. {error}") from None
    return rules
