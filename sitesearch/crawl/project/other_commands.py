"""Keeps sitesearch's spiders out of the Scrapy commands that are meant for one response."""

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError


def is_site_spider(command: ScrapyCommand, name: str) -> bool:
    from sitesearch.crawl.spiders.base import BaseSpider

    loader = command.crawler_process and command.crawler_process.spider_loader
    return bool(loader and name in loader.list() and issubclass(loader.load(name), BaseSpider))


def refuse_site_spider(command: ScrapyCommand, name: str | None) -> None:
    """Such a spider would crawl its whole site, and write to the index."""
    if name and is_site_spider(command, name):
        raise UsageError(
            f"The spider {name} runs only with `scrapy crawl`. Leave it out, or take one page "
            "through it with: sitesearch diagnose URL",
            print_help=False,
        )
