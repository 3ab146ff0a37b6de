"""The first item pipeline, and the link between an item's fields and its page's regions."""

from typing import Any

from itemadapter import ItemAdapter, is_item
from msgspec.structs import replace

from sitesearch.crawl.component import Component
from sitesearch.crawl.context import CrawlContext
from sitesearch.crawl.exceptions import InvalidItem, PageRejected
from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.crawl.items import PageItem
from sitesearch.crawl.pipelines.buffer import empty_verdict
from sitesearch.crawl.pipelines.manager import current_page
from sitesearch.extract.editing import with_edits, without_removed_text
from sitesearch.extract.packing import digest_of, pack, unpack_links, unpack_page
from sitesearch.model.page import Link


class RegionsPipeline(Component):
    """Gives the later pipelines an item with the page's regions, and drops one that has no text.

    The regions are the title, the description, the keywords, the main text and the custom fields.
    They were cut out in the worker's single parse. What the spider or a spider middleware has
    changed in them is checked and taken in here.
    """

    def process_item(self, item: Any) -> Any:
        if (entry := current_page.get()) is None:
            if isinstance(item, PageItem):
                raise InvalidItem("a PageItem needs a response. Yield a Request for its page")
            return item
        save_regions(self.context, entry, item)
        if entry.result and entry.result.parse_data and entry.result.parse_data.empty:
            raise PageRejected(empty_verdict(entry.result.parse_data))
        return item if item.is_packed else PageItem.of(entry)


def save_regions(context: CrawlContext, entry: FrontierEntry, item: Any) -> None:
    """Write an item's fields back into its page, if any was used. Raises InvalidItem."""
    result = entry.result
    if getattr(item, "is_packed", False) or not (result and result.content and result.parse_data):
        return
    if not result.is_indexable:  # the spider dropped it after it had yielded the item
        return
    if not is_item(item):
        raise InvalidItem(f"an item pipeline returned {type(item).__name__}. Return the item")
    values = ItemAdapter(item)
    if values.get("url", entry.url) != entry.url:
        raise InvalidItem("a page's url cannot be changed. To index another page, yield a Request")
    page = unpack_page(result.content.page)
    try:
        edited = with_edits(page, values)
    except TypeError as error:
        raise InvalidItem(f"the item's {error}") from None
    if edited is not page:
        links = (Link(*link) for link in unpack_links(result.content.links))
        template = context.parsers.template
        result.content = pack(
            edited, without_removed_text(links, page, edited), template, digest_of(template)
        )
        result.parse_data = replace(result.parse_data, empty=edited.is_empty)
