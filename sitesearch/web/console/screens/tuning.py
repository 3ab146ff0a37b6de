"""The screen that edits a collection's synonyms, pins and boosts."""

from fastapi import Response

from sitesearch.admin import tuning
from sitesearch.model.errors import ConfigError
from sitesearch.search.tuning_changes import InvalidBoostFactor
from sitesearch.web.console.access import collection_router
from sitesearch.web.console.context import ConsoleContext, InjectedContext

router = collection_router()


@router.get("/tuning")
def show_tuning(console: InjectedContext, name: str) -> Response:
    console.load_collection(name)
    return console.render("tuning", invalid_field="")


@router.post("/tuning/synonyms")
def change_synonyms(console: InjectedContext, name: str) -> Response:
    console.load_collection(name)
    try:
        if group := [str(member) for member in console.form.getlist("remove")]:
            tuning.remove_synonym_group(console.catalog, name, group)
        else:
            tuning.add_synonyms(console.catalog, name, _parse_synonyms(console.field("words")))
    except ConfigError as error:
        return _render_error(console, "words", error)
    return _redirect_saved(console, name, "synonyms")


@router.post("/tuning/pins")
def change_pins(console: InjectedContext, name: str) -> Response:
    console.load_collection(name)
    try:
        if query := console.field("remove"):
            tuning.remove_pins(console.catalog, name, query)
        else:
            urls = console.field("urls").split()
            tuning.set_pins(console.catalog, name, console.field("query"), urls)
    except ConfigError as error:
        return _render_error(console, "urls", error)
    return _redirect_saved(console, name, "pins")


@router.post("/tuning/boosts")
def change_boosts(console: InjectedContext, name: str) -> Response:
    console.load_collection(name)
    try:
        if path := console.field("remove"):
            tuning.remove_boost(console.catalog, name, path)
        else:
            factor = _parse_factor(console.field("factor"))
            tuning.set_boost(console.catalog, name, console.field("path"), factor)
    except InvalidBoostFactor as error:
        return _render_error(console, "factor", error)
    except ConfigError as error:
        return _render_error(console, "path", error)
    return _redirect_saved(console, name, "boosts")


def _render_error(console: ConsoleContext, field: str, error: ConfigError) -> Response:
    return console.render("tuning", 400, invalid_field=field, error=str(error))


def _redirect_saved(console: ConsoleContext, name: str, what: str) -> Response:
    notice = f"Saved the {what}. Searches use them already."
    return console.redirect(f"collections/{name}/tuning", notice)


def _parse_synonyms(text: str) -> list[str]:
    """Commas separate phrases. Where there is no comma, spaces separate single words."""
    return [member for member in text.split(",") if member.strip()] if "," in text else text.split()


def _parse_factor(text: str) -> float:
    try:
        return float(text.strip("x× ").replace(",", "."))
    except ValueError:
        message = f"The factor is {text!r}. Give a number, such as 2 or 0.5."
        raise InvalidBoostFactor(message) from None
