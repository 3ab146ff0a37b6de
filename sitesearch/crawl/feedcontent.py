"""Indexing the full text that a feed carries, with no request for the page."""

from scrapy.crawler import Crawler

from sitesearch.crawl.session import Session
from sitesearch.crawl.spidermiddlewares.links import follow_links
from sitesearch.crawl.visit import Lead, Visit
from sitesearch.extract.sniff import ContentKind
from sitesearch.model.errors import Unreadable
from sitesearch.model.seed import SeedEntry


async def index_entry(crawler: Crawler, session: Session, entry: SeedEntry, feed: str) -> bool:
    """The page obeys the rules that any other does. Returns whether it is within the limit."""
    frontier, url = session.frontier, entry.url
    try:
        body = session.credentials.redact(entry.html.encode(errors="replace"))
        parse_data, content = await session.readers.read(
            body, url, "text/html; charset=utf-8", ContentKind.HTML
        )
    except Unreadable:
        return frontier.offer(url, feed)
    if parse_data.empty:
        return frontier.offer(url, feed)
    if frontier.admit(url, feed):
        visit = Visit(Lead(url, feed), url, parse_data=parse_data, content=content)
        follow_links(session, visit)
        await crawler.engine.scraper.start_itemproc_async(visit, response=None)
    return True
