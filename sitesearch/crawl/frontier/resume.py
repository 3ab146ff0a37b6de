"""Resuming a crawl: a page that the unfinished run has checked is not fetched again."""

from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.model.verdict import Action, Verdict


class Resumer(Component):
    """Walks the stored links of such pages. Scrapy and a user's components see no request."""

    def replay(self, entry: FrontierEntry) -> bool:
        """Treat the page as if it had answered 304. Returns False if it must be fetched."""
        context, record, stored = self.context, entry.record, entry.stored_parse_data
        if not (context.resumed and context.run and record and stored):
            return False
        if (
            record.checked_at < context.run.since
            or record.failure
            or entry.is_start
            or entry.is_recheck
        ):
            return False
        url_filter = context.url_filter
        is_refused = url_filter.check_site(entry.url) or url_filter.check_robots(entry.url)
        if is_refused or stored.directed_by_headers or entry.feed_html:
            return False
        self.crawler.stats.inc_value("frontier/resumed")
        if url_filter.actions:
            url_filter.actions.add(stored.action_links)
        entry.requested_at = record.checked_at
        self.spider.unchanged_pages.apply_stored(Response(entry.url, 304), entry)
        if entry.result and entry.result.verdict.action is Action.INDEX and not record.eligible:
            # An item pipeline dropped the page, and is not asked again.
            entry.result.verdict = Verdict(Action.REMOVE, record.reason, record.evidence)
        context.buffer.add(entry)
        return True
