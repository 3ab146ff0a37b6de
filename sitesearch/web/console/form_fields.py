"""The inputs of the forms that edit a site, as fields.toml lists them, and the text in each."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import msgspec

from sitesearch.config import values
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import MEGABYTE, Site

FieldKind = Literal[
    "text",
    "lines",
    "pairs",  # a table, as one "name = value" a line
    "groups",  # as "pairs", where each value is a list
    "duration",
    "interval",
    "size",
    "checkbox",
    "select",
    "checkboxes",
]

_TIME_UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))
_UNITS = {
    "duration": _TIME_UNITS,
    "interval": _TIME_UNITS,
    "size": (("GB", 1024 * MEGABYTE), ("MB", MEGABYTE), ("KB", 1024), ("B", 1)),
}
# A path pattern may hold "=" or ":", so the separators are tried from the least ambiguous.
_SEPARATORS = (r"\s+=\s+", "=", ":")


class FormField(msgspec.Struct, frozen=True):
    """The input for one setting, or for one part of it, such as "login.url"."""

    key: str
    label: str
    help: str
    kind: FieldKind = "text"
    example: str = ""
    rows: int = 2
    choices: dict[str, str] = {}

    @property
    def setting(self) -> str:
        return self.key.partition(".")[0]

    @property
    def part(self) -> str:
        return self.key.partition(".")[2]

    def text(self, settings: Site) -> str:
        """What the input shows for these settings."""
        value: Any = getattr(settings, self.setting)
        if self.part:
            value = value and getattr(value, self.part)
        if self.kind in _UNITS and value:
            exact_units = ((name, size) for name, size in _UNITS[self.kind] if value % size == 0)
            name, size = next(exact_units, _UNITS[self.kind][-1])
            return f"{value / size:.12g}{name}"
        match value:
            case bool():
                return "yes" if value else ""
            case tuple():
                return "\n".join(value)
            case dict() | None:
                return self._table_text(value) if value else ""
            case float():
                return "never" if self.kind == "interval" else f"{value:g}"
        return str(value)

    def value(self, text: str) -> Any:
        """What to pass to the use case for this text. It raises ConfigError for a wrong one."""
        match self.kind:
            # A bare number would be read as seconds, and nobody means to recrawl that often.
            case "interval" if text.isdecimal() and text.strip("0"):
                raise ConfigError(f"Give a unit too: {text}m for minutes, {text}h or {text}d.")
            case "checkboxes":
                return text.split()
            case "pairs" | "groups":
                return self._table(text)
            case "checkbox" if self.part:
                return bool(text)
            case "lines" if self.part:
                return text.replace(",", " ").split()
        return text

    def _table_text(self, table: dict[str, Any]) -> str:
        """A table is shown as JSON where its lines would not read back as the same table."""
        if self.kind in ("pairs", "groups"):
            lines = "\n".join(
                f"{name} = {value if isinstance(value, str) else ', '.join(value)}"
                for name, value in table.items()
            )
            with suppress(ConfigError):
                if self._table(lines) == table:
                    return lines
        return msgspec.json.format(msgspec.json.encode(table)).decode()

    def _table(self, text: str) -> Any:
        """No message repeats a line, which may hold a credential by mistake."""
        if text.startswith("{"):
            try:
                return values.json_object(text)
            except ValueError as error:
                raise ConfigError(f"{self.key} is wrong. {error}.") from None
        table: dict[str, str | tuple[str, ...]] = {}
        for number, line in enumerate(text.split("\n"), 1):
            if not line.strip():
                continue
            splits = (re.split(separator, line, maxsplit=1) for separator in _SEPARATORS)
            name, value = map(str.strip, next((s for s in splits if len(s) == 2), ("", "")))
            if not (name and value) or name in table:
                fault = "repeats an earlier name" if name in table else "is incomplete"
                example = self.example.partition("\n")[0]
                raise ConfigError(
                    f"{self.key} is wrong. Line {number} {fault}. Write each as: {example}"
                )
            names = tuple(filter(None, map(str.strip, value.split(","))))
            table[name] = names if self.kind == "groups" else value
        return table


class FieldGroup(msgspec.Struct, frozen=True):
    """The fields that a form shows together under one heading."""

    title: str
    about: str
    fields: list[FormField]
    collapsed: bool = False  # unless one of them is wrong
    collapsed_if_unset: bool = False


@cache
def forms() -> dict[str, list[FieldGroup]]:
    """The groups of each form, in the order in which it shows them. A form is named as its path."""
    text = files(__package__).joinpath("fields.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), dict[str, list[FieldGroup]])


def fields_of(form: str) -> Iterator[FormField]:
    return (field for group in forms()[form] for field in group.fields)


def find_field(key: str) -> tuple[str, FormField] | None:
    """The form and the input for a key, which may go on as "login.fields.password" does."""
    found = ((form, field) for form in forms() for field in fields_of(form))
    return next((each for each in found if f"{key}.".startswith(f"{each[1].key}.")), None)
