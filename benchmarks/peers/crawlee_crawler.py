"""The same job with Crawlee's ParselCrawler, in memory. Usage: crawlee_crawler.py URL OUT"""

import asyncio
import json
import sys
from pathlib import Path

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler
from crawlee.storage_clients import MemoryStorageClient


async def main(url, out):
    crawler = ParselCrawler(
        concurrency_settings=ConcurrencySettings(
            min_concurrency=16, desired_concurrency=16, max_concurrency=16
        ),
        storage_client=MemoryStorageClient(),
        configure_logging=False,
        max_request_retries=0,
    )

    @crawler.router.default_handler
    async def handle(context):
        page = context.selector
        body = " ".join(page.xpath("//body//text()[not(parent::script or parent::style)]").getall())
        row = {"url": context.request.url, "title": page.css("title::text").get(""), "body": body}
        print(json.dumps(row), file=out)
        await context.enqueue_links()

    await crawler.run([url])


if __name__ == "__main__":
    with Path(sys.argv[2]).open("w") as file:
        asyncio.run(main(sys.argv[1], file))
