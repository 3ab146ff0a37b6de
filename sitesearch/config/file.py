"""Reading the configuration file, sitesearch.toml."""

import logging
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from w3lib.encoding import read_bom

from sitesearch.config.logs import announce
from sitesearch.config.site import did_you_mean, with_settings
from sitesearch.config.values import MINUTES_OR_MONTHS
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import MEGABYTE, Site

MAX_SIZE = 10 * MEGABYTE


def read_sites(path: Path) -> list[Site]:
    """Return the validated settings of each site in the file."""
    document = _parse(path)
    for key in document:
        if key.lower() != "sites":
            raise ConfigError(
                f"{path}: {key!r} stands outside any site. {did_you_mean(key, ['sites'])} "
                "Each site starts with a line [[sites]], and its settings go below that line."
            )
    # [sites] in single brackets is one table, and [[sites]] a list of them.
    tables = [t for v in document.values() for t in (v if isinstance(v, list) else [v])]
    return [_site(table, f"{path}, site {number}") for number, table in enumerate(tables, 1)]


def _site(table: Any, place: str) -> Site:
    try:
        if not isinstance(table, dict):
            raise ConfigError('Write it as a line [[sites]], with url = "…" below it.')
        if "url" not in map(str.lower, table):
            raise ConfigError('It has no url. Add a line such as url = "https://example.com/".')
        settings = {key: _unambiguous(key, value, place) for key, value in table.items()}
        return with_settings(Site(url=""), settings)
    except ConfigError as error:
        raise ConfigError(f"{place}: {error}") from None


def _unambiguous(key: str, value: Any, place: str) -> Any:
    """Read a schedule such as "15M" as minutes, with a warning.

    It is refused everywhere else, but an error in the file would stop every command.
    """
    is_schedule = key.lower() in ("recrawl", "poll") and isinstance(value, str)
    if not (is_schedule and (match := MINUTES_OR_MONTHS.fullmatch(value))):
        return value
    minutes, months = f"{match[1]}min", f"{match[1]}mo"
    _warn_once(f'{place}: {key} is read as minutes. Write "{minutes}", or "{months}" for months.')
    return minutes


@cache
def _warn_once(message: str) -> None:
    announce(message, logging.WARNING)


def _parse(path: Path) -> dict[str, Any]:
    """Parse the file as TOML, whatever its byte-order mark and line endings."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SIZE + 1)
    except OSError as error:
        raise ConfigError(
            f"{path} cannot be read: {error.strerror}. Mend that, or change SITESEARCH_CONFIG."
        ) from None
    if len(data) > MAX_SIZE:
        raise ConfigError(
            f"{path} is over 10 MB. Check that SITESEARCH_CONFIG names the right file."
        )
    encoding, mark = read_bom(data)
    try:
        text = data.removeprefix(mark or b"").decode(encoding or "utf-8")
        return tomllib.loads(re.sub("\r\n?", "\n", text))
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        if any(quote in text for quote in "“”‘’"):
            remedy = 'Replace its curly quotes with straight ones (").'
        elif "\xa0" in text:
            remedy = "Replace its no-break spaces, which come with pasted text, with plain ones."
        elif "\\" in str(error):
            remedy = "Put text that holds a backslash in single quotes, as in 're:/\\d+$'."
        else:
            remedy = 'Mend that line. Text goes in quotes, as in deny = ["/admin/"].'
        raise ConfigError(f"{path} is not valid TOML: {error}. {remedy}") from None
