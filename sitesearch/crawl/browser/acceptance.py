"""Whether a render shows the page, or only shows that something is down."""

import time

from sitesearch.catalog.sites import sites
from sitesearch.catalog.urls import documents
from sitesearch.crawl.browser.outcome import Departure, Reading, Render
from sitesearch.crawl.session import Session
from sitesearch.extract.compose import main_text
from sitesearch.model.fetch import PageRecord
from sitesearch.model.verdict import Verdict
from sitesearch.policy import responses
from sitesearch.policy.decider import FAILURE_PATIENCE

LONGEST_APOLOGY = 200  # characters: during an outage, no more text than this is an error message
INTACT = 0.9  # the share of its indexed text that a troubled render must reach


def objection(session: Session, render: Render, known: PageRecord | None) -> Verdict | None:
    """None when the render is to be believed. Any verdict keeps what the index holds."""
    result, troubles = render.result, render.troubles
    outage = responses.failure(str(troubles)) if troubles.outages else None
    if isinstance(result, Departure):
        return outage  # which is how a page goes to its error page
    if not result.has_text and (result.looks_unfinished or result.parse_data.empty):
        return outage or responses.needs_javascript(
            f"It has no text, even after its scripts have run. {troubles}".strip()
        )
    if outage and sum(len(block.text) for block in result.page.blocks) <= LONGEST_APOLOGY:
        return outage
    # One broken widget must not keep a page out for good, so only a loss of text counts.
    if (outage or troubles.doubts or result.parse_data.shell) and _has_shrunk(
        session, result, known
    ):
        return outage or responses.needs_javascript(
            f"Its scripts gave only part of the text that it had. {troubles}".strip()
        )
    return None


def _has_shrunk(session: Session, reading: Reading, known: PageRecord | None) -> bool:
    if known is None or time.time() - (known.failing_since or time.time()) >= FAILURE_PATIENCE:
        return False
    with session.catalog.read() as connection:
        template = sites.template(connection, session.site.id)
    length = len(main_text(reading.page, template)[1])
    held = documents.by_id(session.catalog, session.settings.collection, [known.id])
    return any(length < INTACT * len(document.body) for _, document in held)
