from collections.abc import AsyncIterator
from typing import Any

from scrapy.http import Response

from sitesearch.crawl.spiders.site import SiteSpider


class ButtonSpider(SiteSpider):
    """Also follows the "Load more" buttons, which are not links."""

    name = "buttons"
    attribute = "data-next"  # -a attribute=NAME changes it

    async def parse(self, response: Response, **kwargs: Any) -> AsyncIterator[Any]:
        async for item in super().parse(response):
            yield item
        for url in response.css(f"button::attr({self.attribute})").getall():
            yield response.follow(url)
