"""`scrapy runspider`, with the errors and the exit status of sitesearch's `scrapy crawl`."""

import importlib
import sys
from pathlib import Path

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess

from sitesearch.crawl.commands import crawl
from sitesearch.crawl.internals.project import spiders_in
from sitesearch.model.errors import ConfigError


class Command(crawl.Command):
    requires_project = False

    def syntax(self) -> str:
        return "[options] <spider_file>"

    def short_desc(self) -> str:
        return "Run the spider in a Python file"

    def find_spider(self, process: AsyncCrawlerProcess, name: str) -> type[Spider]:
        path = Path(name).resolve()
        if not (path.is_file() and path.suffix == ".py"):
            raise ConfigError(f"{name} is not a Python file. Check its path.")
        sys.path.insert(0, str(path.parent))
        if not (spiders := spiders_in(importlib.import_module(path.stem))):
            raise ConfigError(f"{name} has no spider. Give a subclass of Spider a name.")
        return spiders[-1]
