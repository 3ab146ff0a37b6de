"""The templates, and the ways in which they write numbers, times and addresses."""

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
from sitesearch.model.run import message_of
from sitesearch.web.console import messages

ASSETS = {"console.css": "text/css", "console.js": "text/javascript", "icon.svg": "image/svg+xml"}
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))


def render(template: str, values: Mapping[str, Any]) -> str:
    return _templates().get_template(f"{template}.html").render(values)


@cache
def read(path: str) -> str:
    return files(__package__).joinpath(path).read_text(encoding="utf-8")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: read(f"templates/{name}")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"asset": _asset, "REASONS": messages.REASONS}
    templates.filters |= {
        "number": "{:,}".format,
        "counted": counted,
        "span": _span,
        "when": _when,
        "due": lambda at: _when(at) if at > time.time() + 1 else "due now",
        "bare": _bare,
        "path": lambda url: _readable(address.split(url)[1]),
        "link": _link,
        "advice": messages.without_commands,
        "message": message_of,
    }
    return templates


@cache
def _asset(name: str) -> str:
    return f"static/{name}?v={hashlib.sha256(read(name).encode()).hexdigest()[:12]}"


def _span(seconds: float) -> str:
    unit, size = next((unit for unit in _UNITS if seconds >= 1.5 * unit[1]), _UNITS[-1])
    return counted(max(round(seconds / size), 1), unit)


def _when(at: float | str | None) -> str:
    """For seconds since the epoch, or ISO 8601."""
    if not at:
        return "never"
    moment = datetime.fromisoformat(at) if isinstance(at, str) else datetime.fromtimestamp(at, UTC)
    age = time.time() - moment.timestamp()
    text = "just now" if -1 < age < 10 else f"{_span(age)} ago" if age > 0 else f"in {_span(-age)}"
    return Markup('<time datetime="{}" title="{}">{}</time>').format(
        moment.isoformat(timespec="seconds"), f"{moment:%d %b %Y, %H:%M} UTC", text
    )


def _bare(url: str) -> str:
    return _readable(url.partition("://")[2].removesuffix("/"))


def _readable(text: str) -> str:
    """Escapes stay where they would give characters that hide or reorder the rest."""
    return plain if (plain := unquote(text)).isprintable() and "\ufffd" not in plain else text


def _link(url: str, text: str = "") -> str:
    """A link out of the console. Anything but an http or https address stays text."""
    if not (target := address.as_given(url)):
        return text or url
    anchor = Markup('<a href="{}" target="_blank" rel="noopener noreferrer">{}</a>')
    return anchor.format(target, text or _readable(url))
