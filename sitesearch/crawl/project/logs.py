"""The crawl's log: JSON where that is asked for, and no cost for lines that are not shown."""

import logging
from contextlib import suppress
from typing import Any, Self

from scrapy import logformatter
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from sitesearch.config.environment import load_environment
from sitesearch.config.logs import log_as_json
from sitesearch.model.errors import ConfigError

# At INFO these list the same components and settings for every run.
_REPETITIVE = ("scrapy.addons", "scrapy.crawler", "scrapy.middleware", "scrapy.utils.log")


class LogFormatter(logformatter.LogFormatter):
    """Leaves out the lines for each response and item, unless a handler takes DEBUG records.

    Scrapy's loggers accept every level, so each such line would be made and then thrown away.
    """

    def __init__(self, *, is_debugging: bool) -> None:
        self._is_debugging = is_debugging

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        handlers = (*logging.root.handlers, *logging.getLogger("scrapy").handlers)
        return cls(is_debugging=any(handler.level <= logging.DEBUG for handler in handlers))

    def crawled(self, *arguments: Any, **keywords: Any) -> Any:
        return super().crawled(*arguments, **keywords) if self._is_debugging else None

    def scraped(self, *arguments: Any, **keywords: Any) -> Any:
        return super().scraped(*arguments, **keywords) if self._is_debugging else None


def choose_log_format(settings: BaseSettings) -> None:
    asked = None
    with suppress(ConfigError):  # the spider reports it
        asked = load_environment().json_logs
    wanted = settings.getbool("LOG_JSON") if asked is None else asked
    if not (wanted and settings.getbool("LOG_ENABLED")):
        return
    settings.update({"LOG_INSTALL_ROOT_HANDLER": False, "LOG_LEVEL": "INFO"}, "addon")
    handler: logging.Handler = logging.StreamHandler()
    if file := settings.get("LOG_FILE"):
        handler = logging.FileHandler(file, "a" if settings.getbool("LOG_FILE_APPEND") else "w")
    handler.addFilter(lambda r: r.levelno != logging.INFO or r.name not in _REPETITIVE)
    log_as_json(handler, settings["LOG_LEVEL"])
