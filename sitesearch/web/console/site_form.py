"""The two forms that edit a site, "settings" and "rules": filling them in, and parsing them."""

import tomllib
from collections.abc import Iterable
from functools import cache
from typing import Any, Literal

import msgspec

from sitesearch.admin.sites import validate_changes
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import MEGABYTE, Site
from sitesearch.web.console.context import ConsoleContext
from sitesearch.web.console.messages import field_error_text
from sitesearch.web.console.rendering import read_resource

FieldKind = Literal[
    "text", "lines", "duration", "interval", "size", "checkbox", "select", "checkboxes"
]

_TIME_UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))
_UNITS = {
    "duration": _TIME_UNITS,
    "interval": _TIME_UNITS,
    "size": (("GB", 1024 * MEGABYTE), ("MB", MEGABYTE), ("KB", 1024), ("B", 1)),
}


class FormField(msgspec.Struct, frozen=True):
    """The input for one setting, as fields.toml describes it."""

    key: str
    label: str
    help: str
    kind: FieldKind = "text"
    example: str = ""
    rows: int = 2
    choices: dict[str, str] = {}


class FieldGroup(msgspec.Struct, frozen=True):
    """The fields that a form shows together under one heading."""

    title: str
    about: str
    fields: list[FormField]
    collapsed: bool = False


class FormState(msgspec.Struct, frozen=True):
    """What a form holds. Each dict goes by the setting's key."""

    site: StoredSite  # as it would be with `changes`
    texts: dict[str, str]  # what each input shows
    changes: dict[str, Any] = {}  # the valid values that differ from the stored ones
    errors: dict[str, str] = {}


@cache
def field_groups(form: str) -> list[FieldGroup]:
    """The groups of the named form, in the order in which it shows them."""
    return msgspec.convert(tomllib.loads(read_resource("fields.toml"))[form], list[FieldGroup])


def initial_state(form: str, site: StoredSite) -> FormState:
    """The named form, filled in with the site's stored settings."""
    return FormState(site, {field.key: _text(site.settings, field) for field in _fields(form)})


def submitted_state(form: str, site: StoredSite, console: ConsoleContext) -> FormState:
    """The named form as it was posted.

    Each field is validated by itself, so that every mistake shows at once, beside its own field.
    """
    settings, texts, changes, errors = site.settings, initial_state(form, site).texts, {}, {}
    for field in _fields(form):
        if field.key not in console.form:
            continue
        # Checkboxes follow a blank hidden field, which tells "none ticked" from "not on the form".
        ticked = [str(value) for value in console.form.getlist(field.key) if value]
        text = "\n".join(ticked) if field.kind == "checkboxes" else console.field(field.key)
        if text != texts[field.key]:
            texts[field.key] = text
            try:
                change = {field.key: _value(field, text)}
                settings = validate_changes(settings, change)
                changes.update(change)
            except ConfigError as error:
                errors[field.key] = field_error_text(field.key, str(error))
    return FormState(msgspec.structs.replace(site, settings=settings), texts, changes, errors)


def _fields(form: str) -> Iterable[FormField]:
    return (field for group in field_groups(form) for field in group.fields)


def _value(field: FormField, text: str) -> str | list[str]:
    # A bare number would be read as seconds, and nobody means to recrawl that often.
    if field.kind == "interval" and text.isdecimal() and text.strip("0"):
        raise ConfigError(f"Give a unit too: {text}m for minutes, {text}h or {text}d.")
    return text.split() if field.kind == "checkboxes" else text


def _text(settings: Site, field: FormField) -> str:
    value: Any = getattr(settings, field.key)
    if field.kind in _UNITS and value:
        exact_units = ((name, size) for name, size in _UNITS[field.kind] if value % size == 0)
        name, size = next(exact_units, _UNITS[field.kind][-1])
        return f"{value / size:.12g}{name}"
    match value:
        case bool():
            return "yes" if value else ""
        case tuple():
            return "\n".join(value)
        case dict() | msgspec.Struct() | None:
            return msgspec.json.format(msgspec.json.encode(value)).decode() if value else ""
        case float():
            return "never" if field.kind == "interval" else f"{value:g}"
    return str(value)
