"""Gives each visit its last verdict, and keeps the extracted content of those to be indexed."""

import time
from typing import Any

from msgspec.structs import replace

from sitesearch.crawl.session import Component
from sitesearch.crawl.visit import Visit
from sitesearch.model.fetch import FetchResult
from sitesearch.model.verdict import INDEXED, Action, Verdict
from sitesearch.policy import responses


class ContentPipeline(Component):
    """Regions, title, description, keywords and headings come from the parse that gave the links.

    That parse runs in a worker process; see `workers.reading`.
    """

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Visit):
            item.verdict = self._verdict(item)
            content = item.content
            if content and not item.follow:
                content = replace(content, links=b"")
            item.observation = FetchResult(
                url=item.url,
                verdict=item.verdict,
                at=item.lead.asked_at or time.time(),
                status=item.status,
                validators=item.validators,
                parse_data=item.parse_data if content else None,
                content=content,
                canonical=item.canonical,
                found_on=item.lead.found_on,
                displaces=item.lead.displaces,
            )
        return item

    def _verdict(self, visit: Visit) -> Verdict:
        verdict = visit.verdict
        if verdict is None or verdict.action is Action.KEEP:
            # The owner's rule needs no evidence from the site.
            verdict = self.session.gate.rules.before_index(visit.url) or verdict
        if verdict is None and visit.parse_data and visit.parse_data.empty:
            return responses.EMPTY
        return verdict or INDEXED
