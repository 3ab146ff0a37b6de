"""Whether a render shows the page, or only shows that something is down."""

import time

from sitesearch.catalog.sites import sites
from sitesearch.catalog.urls import documents
from sitesearch.crawl.browser.render import Render, ScriptRedirect, Snapshot
from sitesearch.crawl.context import CrawlContext
from sitesearch.extract.compose import main_text
from sitesearch.model.fetch import PageRecord
from sitesearch.model.verdict import Verdict
from sitesearch.policy import responses
from sitesearch.policy.decider import FAILURE_GRACE_PERIOD

MAX_ERROR_TEXT = 200  # characters: during an outage, no more text than this is an error message
INTACT = 0.9  # the share of its indexed text that a render with problems must reach


def check_render(
    context: CrawlContext, render: Render, record: PageRecord | None
) -> Verdict | None:
    """None if the render shows the real page. Otherwise a verdict that keeps the indexed copy."""
    result, problems = render.result, render.problems
    outage = responses.failure(str(problems)) if problems.outages else None
    if isinstance(result, ScriptRedirect):
        return outage  # which is how a page goes to its error page
    if not result.has_text and (result.looks_unfinished or result.parse_data.empty):
        return outage or responses.needs_javascript(
            f"It has no text, even after its scripts have run. {problems}".strip()
        )
    length = sum(len(block.text) for block in result.page.blocks)
    if outage and (length <= MAX_ERROR_TEXT or result.parse_data.soft_error):
        return outage
    # One broken widget must not keep a page out for good, so only a loss of text counts.
    if (outage or problems.incomplete or result.parse_data.shell) and _has_shrunk(
        context, result, record
    ):
        return outage or responses.needs_javascript(
            f"Its scripts gave only part of the text that it had. {problems}".strip()
        )
    return None


def _has_shrunk(context: CrawlContext, snapshot: Snapshot, record: PageRecord | None) -> bool:
    if (
        record is None
        or time.time() - (record.failing_since or time.time()) >= FAILURE_GRACE_PERIOD
    ):
        return False
    with context.catalog.read() as connection:
        template = sites.template(connection, context.site.id)
    length = len(main_text(snapshot.page, template)[1])
    held = documents.by_id(context.catalog, context.settings.collection, [record.id])
    return any(length < INTACT * len(document.body) for _, document in held)
