"""The Jinja environment, with the filters that format numbers, times and URLs."""

import hashlib
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import unquote

import jinja2
from markupsafe import Markup

from sitesearch.model import address
from sitesearch.model.wording import pluralize
from sitesearch.web.console import messages
from sitesearch.web.console.form_fields import find_field
from sitesearch.web.console.rewording import without_commands

STATIC_FILES = {
    "console.css": "text/css",
    "console.js": "text/javascript",
    "icon.svg": "image/svg+xml",
}
_TIME_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))


def render_template(template: str, values: Mapping[str, Any]) -> str:
    return _environment().get_template(f"{template}.html").render(values)


@cache
def read_resource(path: str) -> str:
    """The text of a file in this package. It is also found where the package is a zipped egg."""
    return files(__package__).joinpath(path).read_text(encoding="utf-8")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: read_resource(f"templates/{name}")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"static_url": _static_url, "REASONS": messages.REASONS}
    environment.filters |= {
        "number": "{:,}".format,
        "pluralize": pluralize,
        "duration": _duration,
        "relative_time": _relative_time,
        "due_time": lambda at: _relative_time(at) if at > time.time() + 1 else "due now",
        "short_url": _short_url,
        "unquoted": _unquote_for_display,
        "url_path": lambda url: _unquote_for_display(address.split(url)[1]),
        "external_link": _external_link,
        "without_commands": without_commands,
        "with_http": address.with_http,
        "form_field": find_field,
        "problems_text": messages.problems_text,
    }
    return environment


@cache
def _static_url(name: str) -> str:
    return f"static/{name}?v={hashlib.sha256(read_resource(name).encode()).hexdigest()[:12]}"


def _duration(seconds: float) -> str:
    unit, size = next((unit for unit in _TIME_UNITS if seconds >= 1.5 * unit[1]), _TIME_UNITS[-1])
    return pluralize(max(round(seconds / size), 1), unit)


def _relative_time(at: float | str | None) -> str:
    """A <time> element such as "2 hours ago", from seconds since the epoch or from ISO 8601."""
    if not at:
        return "never"
    moment = datetime.fromisoformat(at) if isinstance(at, str) else datetime.fromtimestamp(at, UTC)
    age = time.time() - moment.timestamp()
    text = (
        "just now"
        if -1 < age < 10
        else f"{_duration(age)} ago"
        if age > 0
        else f"in {_duration(-age)}"
    )
    return Markup('<time datetime="{}" title="{}">{}</time>').format(
        moment.isoformat(timespec="seconds"), f"{moment:%d %b %Y, %H:%M} UTC", text
    )


def _short_url(url: str) -> str:
    """A URL without its scheme or its last slash."""
    return _unquote_for_display(url.partition("://")[2].removesuffix("/"))


def _unquote_for_display(text: str) -> str:
    """Decode percent-escapes, unless they give characters that hide or reorder the rest."""
    return plain if (plain := unquote(text)).isprintable() and "\ufffd" not in plain else text


def _external_link(url: str, text: str = "") -> str:
    """A link out of the console. Anything but an http or https URL stays plain text."""
    if not (target := address.as_given(url)):
        return text or url
    anchor = Markup('<a href="{}" target="_blank" rel="noopener noreferrer">{}</a>')
    return anchor.format(target, text or _unquote_for_display(url))
