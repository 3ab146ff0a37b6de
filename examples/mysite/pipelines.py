import re

from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem

from sitesearch.crawl.items import PageItem

PHONE_NUMBER = re.compile(r"\+\d[\d -]{7,}\d")


class PrivacyPipeline:
    """Keeps staff pages and phone numbers out of the index, and adds a field."""

    def process_item(self, item: PageItem) -> PageItem:
        page = ItemAdapter(item)
        if "Staff only" in page["body"]:
            raise DropItem("it is for staff only")
        page["body"] = PHONE_NUMBER.sub("", page["body"])
        page["fields"]["words"] = len(page["body"].split())
        return item
