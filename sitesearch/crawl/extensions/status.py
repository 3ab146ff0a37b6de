"""Whether a run has succeeded, and if not, why."""

import shlex
from collections.abc import Sequence

from sitesearch.crawl.spiders.base import BaseSpider
from sitesearch.indexing.flusher import FlushResult
from sitesearch.indexing.flushing import pending_message
from sitesearch.model import address
from sitesearch.model.errors import ErrorCode
from sitesearch.model.fetch import PageRecord
from sitesearch.model.run import Problem, RunStatus
from sitesearch.model.verdict import Reason
from sitesearch.policy.guard import Hold

MAX_SERVER_ERRORS = 10  # so many never fail a run that has few indexed pages to compare them with


def status_of(
    spider: BaseSpider,
    hold: Hold | None,
    flushed: FlushResult,
    named: Sequence[PageRecord],
    indexed: int,
) -> tuple[RunStatus, tuple[Problem, ...]]:
    """Return the status of a run that has ended, and its problems.

    `named` are the records of the pages that the run was asked for by name, and `indexed` is the
    number of the site's crawled pages in the index.
    """
    result = spider.run_result
    halt = (result.halt_problem,) if result.halt_problem else ()
    if result.halt_status is RunStatus.FAILED:
        return RunStatus.FAILED, (*halt, *result.errors.values(), *_offer_of_http(spider))
    problems = [*filter(None, [result.start_problem]), *result.errors.values()]
    if message := _most_pages_failed(spider, indexed):
        problems.append(Problem(ErrorCode.PAGES_FAILED, message))
    if hold:
        changes = "1 change" if len(hold.urls) == 1 else f"{len(hold.urls):,} changes"
        message = (
            f"The guard holds {changes}, because {hold.cause}. "
            "The index keeps those pages as they were.\n"
            "If the site is at fault, mend it and crawl again. If it was meant, run: "
            f"sitesearch confirm {spider.crawl_context.site.scope.root}"
        )
        problems.append(Problem(ErrorCode.CHANGES_HELD, message))
    if flushed.wrong_index:
        problems.append(Problem(ErrorCode.WRONG_INDEX, flushed.problem))
    elif result.counts.pending and flushed.problem:
        message = pending_message(flushed.problem, result.counts.pending)
        problems.append(Problem(ErrorCode.CHANGES_PENDING, message))
    if problems:
        return RunStatus.FAILED, tuple(problems)
    if result.halt_status:
        return result.halt_status, halt
    if message := _nothing_indexed(spider, named):
        return RunStatus.FAILED, (Problem(ErrorCode.NOTHING_INDEXED, message),)
    return RunStatus.SUCCEEDED, ()


def no_seed_file(kind: str) -> str:
    """The message of a poll that could read none of the site's sitemaps, or of its feeds."""
    return f"No {kind} could be read. Name one with -a {kind}s=URL, or crawl the whole site."


def _offer_of_http(spider: BaseSpider) -> list[Problem]:
    """The crawler never falls back to http by itself, since anyone on the way could force that."""
    result, url = spider.run_result, spider.crawl_context.settings.url
    is_unknown = not (result.site_answered or result.counts.reasons)
    if not (result.https_failed and is_unknown and url.startswith("https:")):
        return []
    command = f"sitesearch crawl {shlex.quote(address.with_http(url))}"
    return [Problem(ErrorCode.NO_HTTPS, f"If the site serves only plain http, run: {command}")]


def _most_pages_failed(spider: BaseSpider, indexed: int) -> str:
    """A message, if the site is in more trouble than single failed pages are."""
    writer, counts = spider.crawl_context.buffer.writer, spider.run_result.counts
    if 2 * writer.failed_pages > indexed:
        trouble = f"{writer.failed_pages:,} of the site's {indexed:,} pages failed, and are kept."
    elif spider.full_crawl and writer.server_errors > max(MAX_SERVER_ERRORS, counts.checked / 2):
        trouble = (
            f"{writer.server_errors:,} of {counts.checked:,} pages answered with a server error."
        )
    else:
        return ""
    return f"{trouble} Mend the site, and crawl again."


def _nothing_indexed(spider: BaseSpider, named: Sequence[PageRecord]) -> str:
    """A message, if the run was of no use."""
    context, result = spider.crawl_context, spider.run_result
    if spider.named_urls:
        useful = (p for p in named if not p.failure and (p.eligible or p.eligible_at or p.target))
        return "" if any(useful) else "None of these pages could be indexed."
    if not context.full and all(file.problem for file in result.seed_files):
        return no_seed_file(spider.run_kind)
    if not result.counts.reasons.get(Reason.INDEXED):
        start = context.settings.url
        return f"It found nothing to index. See why with: sitesearch diagnose {start}"
    return ""
