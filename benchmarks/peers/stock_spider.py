"""The Scrapy project that someone would write in an afternoon. It builds no index.

scrapy runspider stock_spider.py -a domain=URL [-a extractor=trafilatura] -O out.jsonl
"""

from typing import ClassVar
from urllib.parse import urlsplit

from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class Stock(CrawlSpider):
    name = "site"
    extractor = "parsel"
    rules = (Rule(LinkExtractor(), callback="parse_start_url", follow=True),)
    custom_settings: ClassVar = {
        "ROBOTSTXT_OBEY": True,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
        "LOG_LEVEL": "WARNING",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }

    def __init__(self, domain, **options):
        super().__init__(**options)
        self.start_urls, self.allowed_domains = [domain], [urlsplit(domain).hostname]

    def parse_start_url(self, response):
        if not isinstance(response, HtmlResponse):
            return
        if self.extractor == "trafilatura":
            import trafilatura

            body = trafilatura.extract(response.text, favor_recall=True) or ""
        else:
            nodes = response.xpath("//body//text()[not(parent::script or parent::style)]")
            body = " ".join(nodes.getall())
        yield {"url": response.url, "title": response.css("title::text").get(""), "body": body}
