"""Deciding whether an answer counts, or may be what the site gives for want of a login."""

import logging
from dataclasses import replace
from typing import NoReturn

from scrapy.crawler import Crawler

from sitesearch.catalog.urls import contents
from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestCancelled
from sitesearch.crawl.frontier.entry import FrontierEntry, Identity
from sitesearch.crawl.login.errors import LoginFailed, shown
from sitesearch.crawl.members.monitor import LoginMonitor, State
from sitesearch.crawl.members.opened_pages import OpenedPages
from sitesearch.extract.packing import unpack_page
from sitesearch.model.fetch import NOT_COMPARED, FetchResult
from sitesearch.model.verdict import Action
from sitesearch.policy import privacy, sessions

logger = logging.getLogger(__name__)

# A page is fetched alone once this many sessions have ended around it. If one more ends, and then
# one that was begun for it, the page is what ends them.
ALONE_AFTER = 2
MAX_ENDING_PAGES = 20


class Confirmer(Component):
    """Has the credentials checked when an answer puts them in doubt, and acts on the outcome."""

    def __init__(self, crawler: Crawler, monitor: LoginMonitor, opened: OpenedPages) -> None:
        super().__init__(crawler)
        self._monitor, self._opened = monitor, opened
        self._has_form = bool(self.context.settings.login)
        self._has_secret_login = self.context.credentials.has_secret_login
        self._ending_pages = 0

    async def confirm(self, entry: FrontierEntry, result: FetchResult, number: int) -> bool:
        """Whether the answer counts. `number` is that of the session that it was fetched with.

        Raises RequestCancelled if the page is queued again, or LoginFailed or LoginRefused.
        """
        context, monitor = self.context, self._monitor
        if not context.is_privileged or entry.feed_html or entry.identity is Identity.ANONYMOUS:
            return True
        if privacy.is_inconclusive(result):
            return True
        is_page = result.verdict.action is Action.INDEX
        if is_page and await self._needs_no_check(entry, result):
            return True
        asks = sessions.asks_to_log_in(result, context.settings)
        has_lost = self._has_lost_access(entry, result)
        # Such a page may be one that needs the credentials, and any change may be for want of them.
        may_need_login = sessions.is_uncompared(entry.record) and self._has_secret_login
        may_need_login &= self._opened.is_unknown or bool(self._opened.urls)
        is_in_doubt = may_need_login and self._would_lose_text(entry, result)
        is_suspect = has_lost or is_in_doubt
        is_suspect |= asks if self._has_form else may_need_login and bool(self._opened.urls)
        state = State.UNPROVEN
        if is_suspect or self._has_form:
            state = await monitor.state_since(number, entry.url if is_suspect else "")
        if state is State.ENDED:
            if entry.lost_sessions <= ALONE_AFTER:
                self._fetch_again(entry, entry.lost_sessions + 1)
            self._note_ending_page(entry.url)
        elif state is State.UNPROVEN:
            if has_lost or is_in_doubt:
                await self._judge_loss(entry, result, is_certain=has_lost)
                return False
            self._note_unchecked(entry, number, is_page=is_page, asks=asks)
        is_loss = bool(entry.record and entry.record.eligible) and not is_page
        return not (state in (State.UNKNOWN, State.ENDED) and (is_suspect or is_loss))

    def fetch_last(self, entry: FrontierEntry) -> None:
        """Put a page off until the others are fetched, unless it has been already.

        By then the crawl may have met a page that shows the credentials to work.
        """
        if entry.lost_sessions < ALONE_AFTER:
            self._fetch_again(entry, ALONE_AFTER)

    async def _needs_no_check(self, entry: FrontierEntry, page: FetchResult) -> bool:
        """Note a page as a possible check page, and say whether it counts in any case."""
        is_private = not (page.private_reason or NOT_COMPARED).startswith(NOT_COMPARED)
        if is_private:
            self._opened.note_private(page)
        elif self.context.settings.access != "auto" and self._has_secret_login and entry.store:
            is_private = await self._opened.sample(page, entry.record)
        self._monitor.note_page(entry.url, is_private=is_private)
        earlier = entry.earlier_parse_data and entry.earlier_parse_data.comparison
        if not page.content or (earlier and earlier.member_digest == page.content.digest):
            return True
        # That a page is private proves no session, as it may be a notice that one has ended.
        return is_private and not self._has_form

    def _has_lost_access(self, entry: FrontierEntry, result: FetchResult) -> bool:
        record, site = entry.record, self.context.settings
        # Most tokens open nothing, so one is doubted only for a page that it is known to open.
        is_private = record and record.private_reason and not sessions.is_uncompared(record)
        if not (is_private or self.context.credentials.has_login):
            return False
        stored = entry.earlier_parse_data
        return self._opened.is_closed(result) or sessions.has_lost_access(
            result, record, stored, site
        )

    def _would_lose_text(self, entry: FrontierEntry, result: FetchResult) -> bool:
        """Whether the stored page would be removed, replaced by another, or cut by half."""
        if (record := entry.record) is None or sessions.is_lost_or_replaced(result, record):
            return record is not None
        if not result.content or result.content.soft_error_hash == record.soft_error_hash:
            return False
        with self.context.catalog.read() as connection:
            stored = contents.packed_page(connection, self.context.site.id, record.id)
        return bool(stored and 2 * _length(result.content.page) < _length(stored))

    async def _judge_loss(
        self, entry: FrontierEntry, result: FetchResult, *, is_certain: bool
    ) -> None:
        """Raise LoginRefused for a lost page, unless it may be the only one and simply gone.

        No page has been found that the credentials open. `is_certain` is False if it is not known
        that this one needed them.
        """
        opened, site = self._opened, self.context.settings
        if is_certain or result.status == 403:
            opened.note_lost(result)
        elif self.context.full:
            opened.lost[entry.url] = True
        is_compared = site.access == "auto" and not sessions.is_uncompared(entry.record)
        if self._has_form or not (is_compared and opened.proof_of_refusal):
            self.fetch_last(entry)
        if url := opened.proof_of_refusal:
            raise await self._monitor.refusal(url)
        logger.warning(
            "%s is kept for now. It may be gone, or the credentials may have stopped working: "
            "they open no other page.",
            shown(entry.url),
        )

    def _note_unchecked(
        self, entry: FrontierEntry, number: int, *, is_page: bool, asks: bool
    ) -> None:
        unchecked = self._monitor.unchecked
        if asks and self._has_form:
            self.fetch_last(entry)
        if entry.store and (self.context.credentials.has_login or self.context.dry_run):
            unchecked.add(number, entry, is_page=is_page)
            if asks and self._has_secret_login and not sessions.is_for_administrators(entry.url):
                unchecked.asking_url = unchecked.asking_url or entry.url

    def _fetch_again(self, entry: FrontierEntry, lost_sessions: int) -> NoReturn:
        self.crawler.stats.inc_value("login/fetched_again")
        again = replace(
            entry,
            lost_sessions=lost_sessions,
            cookies=None,
            result=None,
            is_page=False,
            is_parsed=False,
            redirected=False,
        )
        entry.redirected = True
        if entry.answers:
            entry.answers.pop(entry.url, None)
        if lost_sessions >= ALONE_AFTER:
            self.spider.scheduler.add_alone(again)
        else:
            self.context.frontier.add_first(again)
        raise RequestCancelled

    def _note_ending_page(self, url: str) -> None:
        self._ending_pages += 1
        remedy = "If it logs out, add it to the site's deny rules."
        if self._ending_pages > MAX_ENDING_PAGES:
            raise LoginFailed(f"The session keeps ending, last after {shown(url)}. {remedy}")
        logger.warning("The session ends whenever %s is fetched. %s", shown(url), remedy)


def _length(packed_page: bytes) -> int:
    return sum(len(block.text) for block in unpack_page(packed_page).blocks)
