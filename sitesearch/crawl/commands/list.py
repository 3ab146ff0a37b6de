"""`scrapy list`, from which Scrapyd learns the spiders that it may schedule."""

import argparse

from scrapy.addons import AddonManager
from scrapy.commands import list as stock


class Command(stock.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        # Scrapy's own command loads no add-on, and ours is what names the spiders' package.
        if self.settings is not None:
            AddonManager.load_pre_crawler_settings(self.settings)
        super().run(args, opts)
