"""Sorts a privileged site's pages into public and private, by fetching each anonymously too."""

import asyncio

from msgspec.structs import replace
from scrapy.crawler import Crawler

from sitesearch.crawl.component import Component
from sitesearch.crawl.frontier.entry import FrontierEntry, Identity
from sitesearch.crawl.http.headers import header
from sitesearch.crawl.members.guest_pages import GuestPages, sends_member_away
from sitesearch.crawl.members.recurring_blocks import RecurringBlocks
from sitesearch.crawl.members.side_fetch import MAX_HOPS, SideAnswer, SideFetcher
from sitesearch.extract.comparison import Difference
from sitesearch.extract.packing import digest
from sitesearch.model.errors import Unreadable
from sitesearch.model.fetch import NOT_COMPARED, Comparison, FetchResult, PackedContent, Validators
from sitesearch.model.verdict import Action
from sitesearch.policy import privacy
from sitesearch.policy.tokens import has_token

MAX_REFETCHES = 2  # of a page whose anonymous text may vary
_SECRET_ADDRESS = "Its address holds one of the crawler's credentials."


class PageSorter(Component):
    """Sets `FetchResult.private_reason`, and gives a public page its anonymous content."""

    def __init__(self, crawler: Crawler, fetcher: SideFetcher) -> None:
        super().__init__(crawler)
        self._fetcher = fetcher
        self._guest_pages = GuestPages(crawler, fetcher)
        self._recurring = RecurringBlocks(crawler, fetcher)
        self._compares = self.context.settings.access == "auto"
        self._feeds: dict[str, asyncio.Future[set[str]]] = {}

    async def prepare(self, entry: FrontierEntry) -> None:
        """Ask anonymously for a stored page before the crawl itself asks for it.

        The crawl's request may be conditional only if that answer is the same as last time.
        """
        stored, record = entry.stored_parse_data, entry.record
        if entry.prepared_url != entry.url:  # a redirect's next hop is a copy of the last one
            entry.prepared_url, entry.earlier_parse_data = entry.url, stored
            entry.anonymous, entry.lost_sessions = None, 0
        earlier = stored and stored.comparison
        if not (self._compares and entry.store and record and record.eligible):
            return
        if not (self.context.is_privileged or earlier):
            return
        if entry.feed_html or self._has_secret_address(entry):
            entry.stored_parse_data = None
            return
        answer = await self._anonymous(entry)
        is_same = earlier and earlier.anonymous_digest == answer.digest
        if not (is_same or privacy.is_inconclusive(answer.result)):
            entry.stored_parse_data = None

    async def sort(self, entry: FrontierEntry, result: FetchResult, *, is_indexed: bool) -> None:
        """Sort a page that has been read. `is_indexed` is False if only its links will be kept.

        Raises RequestCancelled if the page is to be fetched again as a guest.
        """
        if not (self.context.is_privileged or entry.has_user_credentials):
            return
        may_look = self._compares and not (entry.feed_html or self._has_secret_address(entry))
        if may_look and sends_member_away(entry, result):
            await self._guest_pages.take_over(entry, await self._anonymous(entry))
        if not self._compares:
            if result.parse_data:
                access = self.context.settings.access
                result.private_reason = f'{NOT_COMPARED} yet, because access was "{access}".'
        elif result.content and is_indexed:
            await self._compare(entry, result, result.content)
        elif result.content:
            result.private_reason = f"{NOT_COMPARED}, because it is not indexed."
        elif result.verdict.action is not Action.INDEX:
            self.sort_failed(entry, result)
        elif entry.anonymous and not privacy.is_inconclusive(entry.anonymous.result):
            earlier = entry.stored_parse_data and entry.stored_parse_data.comparison
            result.private_reason = earlier.private_reason if earlier else None

    def sort_failed(self, entry: FrontierEntry, result: FetchResult) -> None:
        """A page whose stored text may stay for now is private if visitors are now kept out.

        If both requests get the same answer, the site may be away, which is for the guard to judge.
        """
        anonymous = entry.anonymous and entry.anonymous.result
        if (
            anonymous
            and anonymous.url == entry.url
            and anonymous.status != result.status
            and not privacy.is_inconclusive(anonymous)
        ):
            result.private_reason = privacy.why_withheld(anonymous) or None

    async def _compare(
        self, entry: FrontierEntry, result: FetchResult, member: PackedContent
    ) -> None:
        if self._has_secret_address(entry):
            result.private_reason = _SECRET_ADDRESS
            return
        if entry.feed_html and await self._is_in_public_feed(entry):
            result.private_reason = ""
            return
        answer = await self._anonymous(entry)
        if answer.digest == result.validators.body_digest:
            reason, theirs, answer_digest = "", member, answer.digest
        else:
            anonymous = await self._fetcher.read(answer)
            if privacy.is_inconclusive(anonymous):
                self._leave_unsorted(entry, result, member, privacy.why_withheld(anonymous))
                return
            self._guest_pages.add_links(result, answer)
            reason, theirs = privacy.why_withheld(anonymous), anonymous.content or member
            if not reason:
                is_same = anonymous.content and await self._has_same_text(entry, member, theirs)
                reason = "" if is_same else privacy.OTHER_TEXT
            # A response does not tell whether a page that needs a browser has changed.
            is_rendered = answer.entry.is_page and not anonymous.validators.body_digest
            answer_digest = "" if is_rendered else answer.digest
        text_hash = "" if theirs is member else theirs.soft_error_hash
        result.private_reason, result.content = reason, member if reason else theirs
        if result.parse_data:
            comparison = Comparison(reason, answer_digest, text_hash, member.digest)
            result.parse_data = replace(result.parse_data, comparison=comparison)

    async def _has_same_text(
        self, entry: FrontierEntry, member: PackedContent, theirs: PackedContent
    ) -> bool:
        template, names = self.context.parsers.template, self.context.credentials.account_names
        difference = await asyncio.to_thread(Difference, member, theirs, template, names)
        for _ in range(MAX_REFETCHES):
            if not difference.may_be_chance:
                break
            again = await self._fetcher.read(await self._fetcher.fetch_anonymously(entry.url))
            if again.content and again.is_indexable:
                await asyncio.to_thread(difference.excuse_varying, again.content)
        if difference.may_recur:
            difference.excuse_recurring(await self._recurring.get())
        return difference.is_none

    def _leave_unsorted(
        self, entry: FrontierEntry, result: FetchResult, member: PackedContent, reason: str
    ) -> None:
        """A page whose text is the stored one stays as it is. Any other is private for now."""
        record, stored = entry.record, entry.stored_parse_data
        earlier = stored and stored.comparison
        known = record and record.digest, earlier and earlier.member_digest
        if record and record.eligible and member.digest in known:
            result.content = None
            # The next crawl reads it in full, since its links are not stored this time.
            result.validators = Validators(extraction_hash=record.extraction_hash)
        else:
            result.private_reason = reason

    async def _anonymous(self, entry: FrontierEntry) -> SideAnswer:
        # A redirect's next hop is a copy of the last one, and so may have that one's answer.
        if entry.anonymous is None or entry.anonymous.entry.url != entry.url:
            entry.anonymous = await self._fetcher.fetch_anonymously(entry.url)
        return entry.anonymous

    def _has_secret_address(self, entry: FrontierEntry) -> bool:
        return self.context.credentials.restore(entry.url) != entry.url

    async def _is_in_public_feed(self, entry: FrontierEntry) -> bool:
        """Whether the feed that gave the page's text gives it to anyone.

        A feed with a token in its address is one reader's own, though it asks for no credentials.
        """
        feed = entry.found_on
        if has_token(feed.split("/", 3)[-1]) or self.context.credentials.restore(feed) != feed:
            return False
        if feed not in self._feeds:
            self._feeds[feed] = asyncio.ensure_future(self._read_feed(feed))
        return _feed_digest(entry.url, entry.feed_html) in await asyncio.shield(self._feeds[feed])

    async def _read_feed(self, url: str) -> set[str]:
        answer = await self._fetcher.fetch(url, Identity.ANONYMOUS, is_exempt=True)
        for _ in range(MAX_HOPS):
            if answer.result.verdict.target:
                answer = await self._fetcher.follow(answer)
        if (response := answer.response) is None or response.status != 200:
            return set()
        try:
            content_type = header(response, "Content-Type")
            items = await self.context.parsers.parse_feed(response.body, response.url, content_type)
        except Unreadable:
            return set()
        return {_feed_digest(item.url, item.html) for item in items}


def _feed_digest(url: str, html: str) -> str:
    return digest(url.encode(), html.encode(errors="replace"))
