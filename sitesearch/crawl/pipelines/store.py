"""The item pipeline that stores pages in the catalog."""

from typing import Any

from sitesearch.crawl.component import Component
from sitesearch.crawl.pipelines.manager import current_page
from sitesearch.crawl.pipelines.regions import save_regions


class StorePipeline(Component):
    """Stores a page as the user's pipelines have left it, and so marks it as pending for the index.

    Pages are committed in batches, at each heartbeat and whenever many are waiting.
    """

    async def process_item(self, item: Any) -> Any:
        if entry := current_page.get():
            save_regions(self.context, entry, item)
            self.context.buffer.add(entry)
            if self.context.buffer.is_behind:
                await self.context.buffer.commit()
        return item

    async def close_spider(self) -> None:
        await self.context.buffer.commit()
