"""`scrapy crawl`, with clear errors and an exit status that tells whether the crawl worked."""

import argparse
import sys

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError

from sitesearch.config.site import nearest, read_arguments
from sitesearch.model.errors import ConfigError, SitesearchError
from sitesearch.model.terminal import printable


class Command(crawl.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        self._pairs, opts.spargs = opts.spargs, []
        super().process_options(args, opts)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from sitesearch.crawl.launch import Launch, orders_for_pages

        process = self.crawler_process
        if len(args) != 1 or not isinstance(process, AsyncCrawlerProcess):
            raise UsageError(
                "Name one spider, as in: scrapy crawl site -a domain=example.com", print_help=False
            )
        name, spiders = args[0], process.spider_loader.list()
        try:
            if name not in spiders:
                raise ConfigError(f"There is no spider named {name!r}. {nearest(name, spiders)}")
            arguments = read_arguments(self._pairs)
            orders = orders_for_pages(arguments) if name == "pages" else [(name, arguments)]
        except SitesearchError as error:
            sys.exit(printable(str(error)))
        self.exitcode = Launch(process).run(orders, self._create_crawler)
