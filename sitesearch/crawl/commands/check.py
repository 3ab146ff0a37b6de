"""`scrapy check`, which checks the contracts of plain spiders only."""

import argparse

from scrapy.commands import check

from sitesearch.crawl.project.other_commands import is_site_spider, refuse_site_spider


class Command(check.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        for name in args:
            refuse_site_spider(self, name)
        known = self.crawler_process.spider_loader.list() if self.crawler_process else []
        if names := args or [name for name in known if not is_site_spider(self, name)]:
            super().run(names, opts)
        else:
            print("There is no plain spider to check. sitesearch's run only with `scrapy crawl`.")
