"""`scrapy crawl`, with clear errors and an exit status that tells whether the crawl worked."""

import argparse
import sys

from scrapy import Spider
from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError

from sitesearch.config.site import did_you_mean, read_arguments
from sitesearch.crawl.addon import enable_addon
from sitesearch.crawl.warm_up import warm_up
from sitesearch.model.errors import ConfigError, SitesearchError
from sitesearch.model.terminal import printable


class Command(crawl.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        # Scrapy would keep only the last of several `-a deny=…`.
        self._pairs, opts.spargs = opts.spargs, []
        super().process_options(args, opts)
        if self.settings is not None:
            enable_addon(self.settings)
        warm_up(full_crawl=args == ["site"])

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from sitesearch.crawl.runner import Runner, runs_for_pages

        process = self.crawler_process
        if len(args) != 1:
            raise UsageError(
                "Name one spider, as in: scrapy crawl site -a domain=example.com", print_help=False
            )
        try:
            if not isinstance(process, AsyncCrawlerProcess):
                raise ConfigError(
                    "sitesearch needs Scrapy's asyncio reactor. Take TWISTED_REACTOR and "
                    "FORCE_CRAWLER_PROCESS out of the settings."
                )
            spider, arguments = self.find_spider(process, args[0]), read_arguments(self._pairs)
            is_pages = spider.name == "pages"
            spider_runs = runs_for_pages(arguments) if is_pages else [(spider, arguments)]
        except SitesearchError as error:
            sys.exit(printable(str(error)))
        self.exitcode = Runner(process).run(spider_runs)

    def find_spider(self, process: AsyncCrawlerProcess, name: str) -> type[Spider]:
        if name not in (known := process.spider_loader.list()):
            raise ConfigError(f"There is no spider named {name!r}. {did_you_mean(name, known)}")
        return process.spider_loader.load(name)
