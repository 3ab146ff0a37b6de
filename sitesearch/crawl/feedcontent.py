"""Indexing the full text that a feed carries, with no request for the page."""

from scrapy.crawler import Crawler

from sitesearch.crawl.session import Session
from sitesearch.crawl.spidermiddlewares.links import follow_links
from sitesearch.crawl.visit import Lead, Visit
from sitesearch.extract.sniff import Kind
from sitesearch.model.errors import Unreadable
from sitesearch.model.listing import Entry


async def index_entry(crawler: Crawler, session: Session, entry: Entry, feed: str) -> bool:
    """The page obeys the rules that any other does. Returns whether it is within the limit."""
    frontier, url = session.frontier, entry.url
    try:
        body = session.credentials.redact(entry.html.encode(errors="replace"))
        outline, content = await session.readers.read(
            body, url, "text/html; charset=utf-8", Kind.HTML
        )
    except Unreadable:
        return frontier.offer(url, feed)
    if outline.empty:
        return frontier.offer(url, feed)
    if frontier.admit(url, feed):
        visit = Visit(Lead(url, feed), url, outline=outline, content=content)
        follow_links(session, visit)
        await crawler.engine.scraper.start_itemproc_async(visit, response=None)
    return True
