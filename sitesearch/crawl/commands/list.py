"""`scrapy list`, from which Scrapyd learns the spiders that it may schedule."""

import argparse

from scrapy.commands import list as stock

from sitesearch.crawl.addon import SPIDER_MODULE


class Command(stock.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        # The scheduler needs sitesearch's spiders, even if a user's SPIDER_MODULES leaves them out.
        if self.settings is not None:
            self.settings.add_to_list("SPIDER_MODULES", SPIDER_MODULE)
        super().run(args, opts)
