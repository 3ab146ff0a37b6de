"""Prepares the requests of a privileged crawl, and repeats those whose login had ended."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestRejected
from sitesearch.crawl.frontier.entry import (
    SEED_PURPOSES,
    FrontierEntry,
    Identity,
    Purpose,
    entry_of,
    identity_of,
    purpose_of,
)
from sitesearch.model.verdict import Reason

MAX_REPEATS = 3


class MembersMiddleware(Component):
    """A stored page is first fetched anonymously, and each request waits for a valid login."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if (members := self.spider.members) is None:
            raise NotConfigured
        self._members, self._monitor = members, members.monitor

    async def process_request(self, request: Request) -> None:
        if identity_of(request) is not Identity.MEMBER:
            return
        if (entry := entry_of(request)) and not entry.is_side_fetch:
            self._reject_known_action(entry)
            # A user's spider may send its own requests before the run's seeds.
            await self._members.log_in()
            await self._members.sorter.prepare(entry)
            await self._monitor.is_logged_in.wait()
        actions = purpose_of(request) in SEED_PURPOSES and self.context.url_filter.actions
        if actions and (verdict := actions.check_seed_file(request.url)):
            raise RequestRejected(verdict)
        if (oauth := self._members.oauth) and self.context.url_filter.scope.trusts(request.url):
            with self._members.halting_on_failure():
                await oauth.ensure_token()
            request.meta["token_number"] = oauth.number

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        repeats = request.meta.get("login_repeats", 0)
        if await self._is_worth_repeating(request, response) and repeats < MAX_REPEATS:
            return request.replace(meta={**request.meta, "login_repeats": repeats + 1})
        return response

    def _reject_known_action(self, entry: FrontierEntry) -> None:
        """A run of some pages has not seen the link whose text showed that a URL acts."""
        actions, record = self.context.url_filter.actions, entry.record
        if actions and record and record.reason is Reason.ACTION_LINK and not self.context.full:
            actions.add([entry.url])
            if verdict := actions.check(entry.url):
                raise RequestRejected(verdict)

    async def _is_worth_repeating(self, request: Request, response: Response) -> bool:
        """`MembersCrawl` sees to a page whose session has ended, once it has been parsed."""
        oauth, meta = self._members.oauth, request.meta
        if oauth and (number := meta.get("token_number")):
            is_refused = response.status >= 300 and self._members.asks_to_log_in(response)
            if oauth.note_answer(number, is_refused=is_refused):
                return True
        number = meta.get("session_number")
        if number and purpose_of(request) is Purpose.NAMED_SEED and response.status >= 300:
            return await self._members.has_session_ended(response, number)
        return False
