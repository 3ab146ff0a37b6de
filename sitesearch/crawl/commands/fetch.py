"""`scrapy fetch`, which refuses sitesearch's own spiders."""

import argparse

from scrapy.commands import fetch

from sitesearch.crawl.project.other_commands import refuse_site_spider


class Command(fetch.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        refuse_site_spider(self, opts.spider)
        super().run(args, opts)
