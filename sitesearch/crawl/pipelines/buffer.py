"""Collects the results of a run, and writes them to the catalog in batches, off the event loop."""

import asyncio
import logging

from msgspec.structs import replace

from sitesearch.catalog.urls.page_writer import PageWriter
from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.crawl.result import RunResult
from sitesearch.crawl.workers.tesseract import INSTALL_IT, NOT_INSTALLED
from sitesearch.model.errors import CatalogError
from sitesearch.model.fetch import FetchResult, PageRecord, ParseData
from sitesearch.model.verdict import Action, Reason, Verdict
from sitesearch.policy import responses
from sitesearch.policy.url_filter import UrlFilter

logger = logging.getLogger(__name__)

BATCH = 1000
MAX_WAITING = 4 * BATCH


def empty_verdict(parse_data: ParseData) -> Verdict:
    """Return the verdict on a page or file with no text, which for a scan names the remedy."""
    if parse_data.ocr_setup == NOT_INSTALLED:
        return replace(responses.EMPTY, evidence=f"It is a scan, and {INSTALL_IT}")
    return responses.EMPTY


class ResultBuffer:
    """Every URL's result ends here, whether it became an item or not.

    In a dry run nothing is written, and the results stay in `waiting`.
    """

    def __init__(
        self, writer: PageWriter, url_filter: UrlFilter, run_result: RunResult, *, dry_run: bool
    ) -> None:
        self.writer, self.dry_run = writer, dry_run
        self.waiting: list[FetchResult] = []
        self._earlier: dict[str, PageRecord] = {}  # the records of those that are unchanged
        self._rules, self._run_result = url_filter.rules, run_result
        self._writing = asyncio.Lock()

    def apply_path_rules(self, result: FetchResult) -> None:
        """The owner's rules need no evidence from the site, so they also beat a failed fetch."""
        if result.verdict.action in (Action.INDEX, Action.KEEP):
            result.verdict = self._rules.before_index(result.url) or result.verdict

    def add(self, entry: FrontierEntry) -> None:
        """Take the result of an entry that was requested."""
        entry.finished = True
        if not entry.store or (result := entry.result) is None:
            return
        self.apply_path_rules(result)
        if result.verdict.action is Action.INDEX and result.parse_data and result.parse_data.empty:
            result.verdict = empty_verdict(result.parse_data)
        verdict, counts = result.verdict, self._run_result.counts
        # A redirect to another spelling of the same URL is no news of the page.
        if entry.redirected and verdict.target == entry.url:
            return
        if verdict.reason is Reason.OFF_SITE and not self.dry_run:
            return
        if result.content and not result.follow:
            result.content = replace(result.content, links=b"")
        self.waiting.append(result)
        counts.checked += 1
        counts.failed += verdict.action is Action.KEEP
        if verdict.action is Action.INDEX and entry.record and not result.content:
            counts.unchanged += entry.record.reason is Reason.INDEXED
            self._earlier[entry.url] = entry.record

    def add_unfetched(self, result: FetchResult) -> None:
        """Take a verdict that needed no request. Links that leave the site get no row."""
        if result.verdict.reason is not Reason.OFF_SITE or self.dry_run:
            self.waiting.append(result)

    @property
    def is_behind(self) -> bool:
        return len(self.waiting) > MAX_WAITING

    async def commit(self) -> None:
        """Return once all that was added so far is in the catalog. A failure halts the run."""
        if self.dry_run:
            return
        async with self._writing:
            taken, self.waiting = self.waiting, []
            earlier, self._earlier = self._earlier, {}
            try:
                for at in range(0, len(taken), BATCH):
                    await asyncio.to_thread(self.writer.record, taken[at : at + BATCH], earlier)
            except CatalogError as error:
                self._run_result.fail(error.code, str(error))
            except Exception as error:
                logger.exception("Writing to the catalog failed")
                self._run_result.note_error(error)
