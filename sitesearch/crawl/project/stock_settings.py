"""Scrapy's own settings, where a stock component that would read them has been replaced.

Each either stands in for a key of the site's settings, or gets one line that says why it cannot.
"""

import logging
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings

from sitesearch.config.site import read_settings
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import Site

logger = logging.getLogger(__name__)

# A setting, and the keys of a site that it is the default for. Of several, the lowest counts.
SITE_KEYS = {
    "CONCURRENT_REQUESTS": ("concurrency",),
    "CONCURRENT_REQUESTS_PER_DOMAIN": ("concurrency",),
    "DOWNLOAD_TIMEOUT": ("timeout",),
    "DOWNLOAD_MAXSIZE": ("max_page_size", "max_file_size"),
    "REDIRECT_MAX_TIMES": ("max_redirects",),
    "RETRY_TIMES": ("retries",),
    "ROBOTSTXT_USER_AGENT": ("robots_agent",),
    "URLLENGTH_LIMIT": ("max_url_length",),
}
# A switch that cannot be turned off, and why.
ALWAYS_ON = {
    "ROBOTSTXT_OBEY": "robots.txt is always obeyed. Allow SiteSearchBot there",
    "DOWNLOAD_VERIFY_CERTIFICATES": "TLS is always verified. For a private CA, set ca_bundle",
    "DOWNLOAD_FAIL_ON_DATALOSS": "half a page is never indexed",
    "REDIRECT_ENABLED": "a redirect's target is found like a link",
    "METAREFRESH_ENABLED": "a prompt refresh counts as a redirect",
    "COMPRESSION_ENABLED": "responses are always decompressed",
}
# The start of the names of settings that have no effect, and why.
IGNORED = {
    ("JOBDIR",): "a stopped crawl resumes from the catalog",
    ("SCHEDULER", "DUPEFILTER_", "DEPTH_PRIORITY", "DEPTH_STATS_"): "the frontier queues the pages",
    ("REDIRECT_PRIORITY_", "RETRY_PRIORITY_"): "redirects and retries always go first",
    ("ITEM_PROCESSOR",): "sitesearch's own gives dropped pages their reason",
    ("ROBOTSTXT_PARSER",): "sitesearch's own parser names the line that decides",
    ("HTTPAUTH_",): "a login is the site's auth setting, which keeps it to that site",
    ("HTTPERROR_",): "a page with an error status is never indexed",
    ("RETRY_EXCEPTIONS", "RETRY_GIVE_UP_"): "every timeout and lost connection is retried",
    ("METAREFRESH_IGNORE_", "METAREFRESH_MAX"): "only a prompt refresh counts as a redirect",
    ("REFERRER_",): "links are followed without a Referer",
    ("COOKIES_DEBUG",): "cookies are never logged",
    (
        "DOWNLOAD_HANDLERS",
        "DOWNLOAD_BIND_",
        "DOWNLOAD_TLS_",
        "DOWNLOAD_WARNSIZE",
        "DOWNLOADER_CLIENT",
        "DNS",
        "TWISTED_DNS_",
        "HTTP2_",
        "HTTPX_",
        "PLAYWRIGHT_",
    ): "sitesearch downloads with its own handler, which keeps the limits on size and reach",
}


def apply(settings: BaseSettings, site: Site) -> Site:
    """The site's settings for this run, with Scrapy's for the keys that the site leaves unset.

    A setting from `-s` wins also over a key that the site sets. Nothing of this is stored.
    """
    for name in filter(_is_given(settings), list(settings)):
        _check_type(settings, name)
        if reason := _why_ignored(settings, name):
            logger.warning("%s is ignored: %s.", name, reason)
    unset, changes = Site(url=""), dict[str, Any]()
    for name, key, value in _site_values(settings):
        is_for_this_run = (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["cmdline"]
        if is_for_this_run or getattr(site, key) == getattr(unset, key):
            changes[key] = min(value, changes.get(key, value))
        elif getattr(site, key) != value:
            logger.warning("%s is ignored: the site sets %s itself.", name, key)
    site = replace(site, **changes)
    for name in ("CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN"):
        settings.set(name, site.concurrency, "cmdline")
    return site


def _is_given(settings: BaseSettings) -> Callable[[str], bool]:
    return lambda name: (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["addon"]


def _check_type(settings: BaseSettings, name: str) -> None:
    """Scrapy's own error for a wrong number or switch comes later, and does not name it."""
    default, value = vars(default_settings).get(name), settings[name]
    if not isinstance(value, str) or not isinstance(default, bool | int | float):
        return
    is_switch = isinstance(default, bool) or name.endswith("_ENABLED")
    try:
        (settings.getbool if is_switch else settings.getfloat)(name)
    except ValueError:
        wanted = "True or False" if is_switch else "a number"
        raise ConfigError(f"The setting {name} is {value!r}. Give {wanted}.") from None


def _why_ignored(settings: BaseSettings, name: str) -> str:
    if name in ALWAYS_ON:
        return "" if settings.getbool(name) else ALWAYS_ON[name]
    if name == "REFERER_ENABLED":
        return IGNORED["REFERRER_",] if settings.getbool(name) else ""
    if name == "DOWNLOADER":
        return IGNORED["ITEM_PROCESSOR",]
    reason = next((why for starts, why in IGNORED.items() if name.startswith(starts)), "")
    return reason if reason and settings[name] != vars(default_settings).get(name) else ""


def _site_values(settings: BaseSettings) -> list[tuple[str, str, Any]]:
    """Each of Scrapy's settings that the user gives, with a key of a site and its typed value."""
    is_given = _is_given(settings)
    given = [
        (name, key, settings[name])
        for name, keys in SITE_KEYS.items()
        for key in keys
        if is_given(name) and settings[name] is not None
    ]
    if not settings.getbool("RETRY_ENABLED"):
        given.append(("RETRY_ENABLED", "retries", 0))
    values = []
    for name, key, value in given:
        try:
            values.append((name, key, read_settings({key: str(value)})[key]))
        except ConfigError as error:
            logger.warning("%s is ignored. It stands for the site's %s, and %s", name, key, error)
    return values
