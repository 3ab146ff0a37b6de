"""Puts a JSON log in the place of Scrapy's, where the profile or the environment asks for one."""

import logging
from contextlib import suppress

from scrapy.settings import BaseSettings

from sitesearch.config.environment import load_environment
from sitesearch.config.logs import log_as_json
from sitesearch.model.errors import ConfigError

# At INFO these list the same components and settings for every run.
_REPETITIVE = ("scrapy.addons", "scrapy.crawler", "scrapy.middleware", "scrapy.utils.log")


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
