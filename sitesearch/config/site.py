"""Validating a site's settings, whether they come from the file, the console or `-a`."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import msgspec

from sitesearch.config import values
from sitesearch.config.credentials import check_credentials, resolve_login, resolve_oauth
from sitesearch.config.environment import NAME, NAME_RULE
from sitesearch.model import address
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import MAX_GROUP_LENGTH, Site

_MAX_START_URL = 2048  # PostgreSQL cannot index a much longer key
KEYS = Site.__struct_fields__
_TYPES = Site.__annotations__
# The parser for each setting that may be given as text but is not a string.
_READERS: dict[str, Callable[[str], Any]] = {
    key: reader
    for reader, keys in {
        values.patterns: "allow deny noindex render_always render_never safe_links",
        values.urls: "sitemaps feeds",
        values.names: "sources ping_parameters",
        values.selectors: "include exclude",
        values.json_object: "headers fields login oauth groups",
        values.boolean: "feed_content",
        values.duration: "delay timeout render_timeout file_timeout",
        values.interval: "recrawl poll",
        values.size: "max_page_size max_file_size file_memory",
        values.whole_number: "concurrency retries max_pages max_url_length max_redirects "
        "max_path_repeats max_query_variants max_chain",
    }.items()
    for key in keys.split()
}
_CHOICES = {
    "sources": "links, sitemaps and feeds",
    "render": "auto, always and never",
    "access": "auto, public and members",
    "signature_form": "string and dictionary",
}
_EXAMPLES = {
    "login": '{"url": "/login", "fields": {"name": "CRAWL_NAME", "password": "CRAWL_PASSWORD"}}',
    "oauth": '{"token_url": "https://id.example.com/token", "client_id": "CRAWL_ID", '
    '"client_secret": "CRAWL_SECRET"}',
    "groups": '{"/hr/": ["hr", "board"]}',
}
_CREDENTIALS = ("auth", "cookies", "headers", "login", "oauth")


def web_address(typed: str) -> str:
    """Normalise a URL that someone typed: `example.com` means `https://example.com/`."""
    text = typed.strip()
    if text[:1] + text[-1:] in ('""', "''", "<>"):
        text = text[1:-1]
    if re.match(r"([a-z]+://)?[^/?#]*@", text, re.IGNORECASE):
        raise ConfigError(
            "The address holds a user name or password, which would be stored and shown. Take it "
            "out, put user:password in an environment variable, and name that with -a auth=NAME."
        )
    mistyped_scheme = re.match(r"(?i)https?(:(?!//)|;|//)", text)
    url = address.normalise(text if "://" in text else f"https://{text.removeprefix('//')}")
    if url is None or mistyped_scheme or text.startswith((".", "/")) or ".." in url.split("/")[2]:
        raise ConfigError(
            f"{typed!r} is not a web address. Write it as example.com or https://example.com/docs/."
        )
    return url


def read_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """Convert the given settings to their types. Empty text stands for the key's default."""
    defaults = Site(url="")
    settings = {}
    for typed_key, value in given.items():
        if (key := _spelled(typed_key)) not in KEYS:
            raise ConfigError(
                f"{typed_key!r} is not a setting of a site. {did_you_mean(key, KEYS)}"
            )
        blank = isinstance(value, str) and not value.strip()
        settings[key] = getattr(defaults, key) if blank else _read(key, value)
    return settings


def with_settings(site: Site, given: Mapping[str, Any]) -> Site:
    """Return a validated copy of `site` with the given settings in place of its own."""
    site = msgspec.structs.replace(site, **read_settings(given))
    site = msgspec.structs.replace(site, url=web_address(site.url))
    if len(site.url) > _MAX_START_URL:
        raise ConfigError(
            f"{site.url[:60]}… has over {_MAX_START_URL:,} characters. Give a shorter address."
        )
    if not NAME.fullmatch(site.collection):
        raise ConfigError(f"collection is {site.collection!r}. Use {NAME_RULE}.")
    if not site.sources:
        raise ConfigError(f"sources is empty. Give one or more of {_CHOICES['sources']}.")
    check_credentials(site)
    for pattern, groups in site.groups.items():
        _check_groups(pattern, groups)
    return msgspec.structs.replace(
        site,
        sitemaps=tuple(_absolute(site, "sitemaps", url) for url in site.sitemaps),
        feeds=tuple(_absolute(site, "feeds", url) for url in site.feeds),
        login=site.login and resolve_login(site.url, site.login),
        oauth=site.oauth and resolve_oauth(site.url, site.oauth),
        signature_agent=site.signature_agent and _signature_agent(site.signature_agent),
    )


def read_arguments(pairs: Iterable[str]) -> dict[str, Any]:
    """Parse `-a KEY=VALUE` options.

    If the key of a list or a table is repeated, its values are joined, so that no rule is lost.
    """
    arguments: dict[str, Any] = {}
    defaults = Site(url="")
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise ConfigError(f"-a {key} has no value. Write it as -a {key}=VALUE.")
        setting = _spelled(key)
        # The first spelling is kept, because a user's spider may have an argument such as URL.
        key = next((earlier for earlier in arguments if _spelled(earlier) == setting), key)
        default = getattr(defaults, setting) if setting in KEYS else None
        if key in arguments and isinstance(default, tuple | dict):
            old, new = (read_settings({key: each})[setting] for each in (arguments[key], value))
            arguments[key] = old | new if isinstance(default, dict) else [*old, *new]
        elif key in arguments and key == "urls":
            arguments[key] += f"\n{value}"
        else:
            arguments[key] = value
    return arguments


def is_group_name(name: str) -> bool:
    """Whether this text may name a group of readers."""
    has_control = any(unicodedata.category(each) in ("Cc", "Cs", "Zl", "Zp") for each in name)
    return bool(name.strip()) and len(name) <= MAX_GROUP_LENGTH and not has_control


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return a "Did you mean" sentence with the valid name that is closest to a wrong one."""
    return f"Did you mean {difflib.get_close_matches(name, list(known), 1, 0)[0]!r}?"


def _spelled(typed_key: str) -> str:
    """A key may be typed in any case of letters, and with hyphens."""
    return typed_key.strip().lower().replace("-", "_")


def _read(key: str, value: Any) -> Any:
    # Someone may give a credential in place of its variable's name. The error message must not
    # repeat that value, because it may be logged.
    shown = "wrong" if key in _CREDENTIALS else repr(value)
    try:
        if isinstance(value, str):
            value = _READERS.get(key, str)(value.strip())
        if key == "fields" and isinstance(value, dict):
            value = {name: _field_rule(rule) for name, rule in value.items()}
        if key == "groups" and isinstance(value, dict):
            value = {path: [v] if isinstance(v, str) else v for path, v in value.items()}
        if key in _CHOICES:
            value = [str(v).lower() for v in value] if isinstance(value, list) else value
            value = value.lower() if isinstance(value, str) else value
        return msgspec.convert(value, _TYPES[key])
    except (ValueError, msgspec.ValidationError) as error:
        remedy = f"Choose from {_CHOICES[key]}" if key in _CHOICES else str(error).replace("`", "")
        if key in _EXAMPLES:
            remedy = f"{remedy.partition(', such as')[0]}. An example: {_EXAMPLES[key]}"
        raise ConfigError(f"{key} is {shown}. {remedy}.") from None


def _field_rule(rule: Any) -> Any:
    """Expand a bare selector to the table that it is short for."""
    if not isinstance(rule, str):
        return rule
    return {"xpath" if rule.startswith(("/", "(", "string(")) else "css": rule}


def _absolute(site: Site, key: str, url: str) -> str:
    """Make the address of a sitemap or a feed absolute. It may lack the scheme or the origin."""
    host = site.url.split("/")[2].removeprefix("www.")
    if url.removeprefix("www.").startswith(f"{host}/"):
        url = f"//{url}"
    if joined := address.join(site.url, url):
        return joined
    raise ConfigError(f"{key} holds {url!r}. Give an http or https address, or a path on the site.")


def _signature_agent(typed: str) -> str:
    with suppress(ConfigError):
        origin, path = address.split(web_address(typed))
        usual = path in ("/", "/.well-known/http-message-signatures-directory")
        if usual and re.fullmatch(r"https://[a-z0-9._:\[\]-]+", origin):
            return origin
    raise ConfigError(
        "signature_agent must be the public https address of this service, with no path, such as "
        "https://search.example.com. Sites fetch the crawler's key from there."
    )


def _check_groups(pattern: str, groups: tuple[str, ...]) -> None:
    if not pattern.strip():
        raise ConfigError('groups has an empty pattern. Give a path, such as "/hr/".')
    if not groups:
        raise ConfigError(
            f'groups names no group for {pattern!r}. Give one or more, such as ["staff"], or take '
            "the pattern out."
        )
    for name in groups:
        if not is_group_name(name):
            raise ConfigError(
                f"groups has the name {name[:MAX_GROUP_LENGTH]!r} for {pattern!r}. A group's name "
                f"is 1 to {MAX_GROUP_LENGTH} characters long, and has no control character."
            )
