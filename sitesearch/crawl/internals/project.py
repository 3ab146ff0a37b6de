"""How Scrapy finds a project's settings, spiders and components, which it does not document."""

from collections.abc import Iterable
from types import ModuleType

from scrapy import Spider
from scrapy.settings import BaseSettings
from scrapy.utils.conf import init_env
from scrapy.utils.spider import iter_spider_classes

# The modules of Scrapy and its libraries that only hand work on to the next component.
DISPATCHING_MODULES = (
    "asyncio.",
    "twisted.",
    "scrapy.core.",
    "scrapy.crawler",
    "scrapy.middleware",
    "scrapy.pipelines",
    "scrapy.spidermiddlewares.",
    "scrapy.utils.",
)


def read_scrapy_cfg(project: str) -> None:
    """Let the nearest scrapy.cfg set SCRAPY_SETTINGS_MODULE, and put its folder on the path."""
    init_env(project)


def spiders_in(module: ModuleType) -> list[type[Spider]]:
    return list(iter_spider_classes(module))


def remove_stock_components(settings: BaseSettings, table: str, paths: Iterable[str]) -> None:
    """Setting them to None would have Scrapy import them, which slows the start of each run."""
    for path in paths:
        settings[f"{table}_BASE"].pop(path, None)
