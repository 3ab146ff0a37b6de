"""A site's settings as the fields of a form: showing them, and reading what was typed."""

import tomllib
from collections.abc import Iterable
from functools import cache
from typing import Any, Literal

import msgspec

from sitesearch.catalog.sites import registry
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.config.site import with_settings
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import MEGABYTE, Site
from sitesearch.web.console.context import Desk
from sitesearch.web.console.messages import under_a_field
from sitesearch.web.console.rendering import read

_TIMES = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))
_UNITS = {
    "duration": _TIMES,
    "interval": _TIMES,
    "size": (("GB", 1024 * MEGABYTE), ("MB", MEGABYTE), ("KB", 1024), ("B", 1)),
}


class Field(msgspec.Struct, frozen=True):
    key: str
    label: str
    help: str
    kind: Literal["text", "lines", "duration", "interval", "size", "switch", "one", "several"] = (
        "text"
    )
    example: str = ""
    rows: int = 2
    choices: dict[str, str] = {}


class Group(msgspec.Struct, frozen=True):
    title: str
    about: str
    fields: list[Field]
    folded: bool = False


class Filled(msgspec.Struct, frozen=True):
    site: StoredSite  # with every value that was accepted
    texts: dict[str, str]
    errors: dict[str, str]


@cache
def groups(form: str) -> list[Group]:
    return msgspec.convert(tomllib.loads(read("fields.toml"))[form], list[Group])


def as_stored(form: str, site: StoredSite) -> Filled:
    return Filled(site, {field.key: _text(site.settings, field) for field in _fields(form)}, {})


def as_typed(form: str, site: StoredSite, desk: Desk) -> Filled:
    """Each field is judged by itself, so that every mistake shows at once, where it was made."""
    settings, texts, errors = site.settings, as_stored(form, site).texts, {}
    for field in _fields(form):
        if field.key not in desk.form:
            continue
        # Boxes follow a blank hidden field, which tells "none ticked" from "not on the form".
        ticked = [str(value) for value in desk.form.getlist(field.key) if value]
        text = "\n".join(ticked) if field.kind == "several" else desk.typed(field.key)
        if text != texts[field.key]:
            texts[field.key] = text
            try:
                settings = _with(settings, field, text)
            except ConfigError as error:
                errors[field.key] = under_a_field(field.key, str(error))
    return Filled(msgspec.structs.replace(site, settings=settings), texts, errors)


def save(desk: Desk, site: StoredSite) -> None:
    if site.from_file:
        raise ConfigError("The configuration file defines this site. Change it there.")
    registry.save(desk.catalog, site)


def _with(settings: Site, field: Field, text: str) -> Site:
    # It would be read as seconds, and nobody means to recrawl that often.
    if field.kind == "interval" and text.isdecimal() and text.strip("0"):
        raise ConfigError(f"Give a unit too: {text}m for minutes, {text}h or {text}d.")
    settings = with_settings(
        settings, {field.key: text.split() if field.kind == "several" else text}
    )
    registry.check(settings)
    return settings


def _fields(form: str) -> Iterable[Field]:
    return (field for group in groups(form) for field in group.fields)


def _text(settings: Site, field: Field) -> str:
    value: Any = getattr(settings, field.key)
    if field.kind in _UNITS and value:
        fitting = ((name, size) for name, size in _UNITS[field.kind] if value % size == 0)
        name, size = next(fitting, _UNITS[field.kind][-1])
        return f"{value / size:.12g}{name}"
    match value:
        case bool():
            return "yes" if value else ""
        case tuple():
            return "\n".join(value)
        case dict():
            return msgspec.json.format(msgspec.json.encode(value)).decode() if value else ""
        case float():
            return "never" if field.kind == "interval" else f"{value:g}"
    return str(value)
