"""Tells whoever started a run how it ended."""

import logging
import shlex
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property

from scrapy import signals
from scrapy.crawler import Crawler

from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.readers import access_rules
from sitesearch.catalog.urls import pages, private_pages
from sitesearch.config.logs import announce
from sitesearch.crawl.component import Component
from sitesearch.crawl.http.redaction import without_secrets
from sitesearch.embeddings.progress import embedding_progress
from sitesearch.explain.setting_warnings import setting_warnings
from sitesearch.index import open_index
from sitesearch.model.ecs import ecs_fields
from sitesearch.model.errors import CatalogError, SitesearchError
from sitesearch.model.event import RunEnded
from sitesearch.model.run import Run, RunStatus, message_of
from sitesearch.model.site import DEFAULT_COLLECTION
from sitesearch.model.terminal import printable
from sitesearch.model.verdict import Reason

MAX_LISTED = 5
_OPENINGS = {
    RunStatus.SUCCEEDED: "Crawled {root} in {seconds:.1f} s.",
    RunStatus.FAILED: "The crawl of {root} failed.",
    RunStatus.PAUSED: "The crawl of {root} is paused.",
    RunStatus.STOPPED: "The crawl of {root} was stopped.",
}


class Summary(Component):
    """Prints the summary after Scrapy's own log has ended, and sets the `pages/REASON` stats."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._text = ""
        crawler.signals.connect(self._compose, signals.spider_closed)
        crawler.signals.connect(self._announce, signals.engine_stopped)

    def _compose(self) -> None:
        if (run := self.result.run) is None:
            return
        for reason, count in run.counts.reasons.items():
            self.crawler.stats.set_value(f"pages/{reason}", count)
        try:
            lines = self._about_pages(run) if self.spider.named_urls else self._about_site(run)
            self._text = "\n".join(lines)
        except CatalogError as error:
            self._text = f"The run ended: {run.status}. {error}"

    def _announce(self) -> None:
        result, site = self.result, self.context.site
        if run := result.run:
            collection, at = site.settings.collection, run.finished_at or 0
            ended = RunEnded(at=at, site=site.scope.root, collection=collection, run=run)
            level = logging.ERROR if run.status is RunStatus.FAILED else logging.INFO
            announce(printable(self._text), level, ecs_fields(ended))
        elif result.exit_status:
            problems = filter(None, [result.halt_problem, *result.errors.values()])
            announce(printable(message_of(problems) or "The run was stopped."), logging.ERROR)

    def _about_pages(self, run: Run) -> Iterator[str]:
        with self.context.catalog.read() as connection:
            found = pages.find(connection, self.context.site.id, self.spider.named_urls)
            rules = access_rules(connection, self.context.site.id)
        for url, page in sorted(found.items()):
            if page.failure and page.eligible:
                yield f"{url} stays as it was. {page.failure}"
            elif page.reason is Reason.INDEXED:
                yield f"{url} is {'in the catalog' if run.counts.pending else 'indexed'}."
                if (access := rules.of(page)).audience:
                    yield f"  {access.describe()}"
            else:
                yield f"{url} is not indexed: {page.reason}. {page.evidence}"
        if run.message:
            yield run.message

    def _about_site(self, run: Run) -> Iterator[str]:
        root, collection = self.context.site.scope.root, self._collection
        seconds = (run.finished_at or 0) - run.started_at
        yield _OPENINGS[run.status].format(root=root, seconds=seconds)
        if run.counts.reasons:
            yield from self._counts(run)
        if run.message:
            yield run.message
        if run.resumable and run.status is not RunStatus.FAILED:
            yield "The next crawl goes on from here."
        if run.status is RunStatus.SUCCEEDED:
            option = "" if collection == DEFAULT_COLLECTION else f" --collection {collection}"
            yield f'\nSearch it:              sitesearch search{option} "some words"'
            yield "Put a search box on it: sitesearch serve"
            yield f"See what was left out:  sitesearch report {shlex.quote(root)}"

    def _counts(self, run: Run) -> Iterator[str]:
        context, counts = self.context, run.counts
        skipped = dict(counts.reasons)
        indexed = skipped.pop(Reason.INDEXED, 0)
        for counted_as_failed in (Reason.FETCH_FAILED, Reason.COMPONENT_ERROR):
            skipped.pop(counted_as_failed, None)
        if counts.over_limit:
            skipped[Reason.LIMIT] = counts.over_limit
        news = {"changed": counts.changed, "removed": counts.removed, "unchanged": counts.unchanged}
        details = [f"{count:,} {name}" for name, count in news.items() if count]
        yield f"  Indexed  {indexed:,}" + (f" ({', '.join(details)})" if details else "")
        if skipped:
            by_reason = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
            yield f"  Skipped  {sum(skipped.values()):,} ({by_reason})"
        yield f"  Failed   {counts.failed:,}"
        failures: dict[str, str] = {}
        if counts.failed:  # looking for them reads every page record
            with context.catalog.read() as connection:
                failures = pages.failures(connection, context.site.id, run.started_at, MAX_LISTED)
        for url, failure in failures.items():
            yield f"           {url}: {failure}"
        yield from self._private_pages()
        if counts.withdrawn:
            how = "now refuses them, marks them noindex or disallows them in robots.txt"
            yield f"  Removed  {counts.withdrawn:,} at once: the site {how}"
        if counts.repaired:
            yield f"  Repaired {counts.repaired:,} in which the index differed from the catalog"
        for file in [file for file in self.result.seed_files if file.problem][:MAX_LISTED]:
            yield without_secrets(f"  Warning  The {file.kind} {file.url}: {file.problem}")
        for warning in setting_warnings(context.catalog, context.site):
            yield f"  Warning  {warning.message}"
        if counts.over_limit:
            most = context.settings.max_pages
            ending = f"The crawl ended at max_pages, {most:,}. Raise it with -a max_pages=N."
            yield f"  Warning  {ending}"
        if location := self._index_location():
            yield f"  Index    {location}"
        if (progress := embedding_progress(context.catalog, self._collection)) and progress.total:
            yield f"  Meaning  {progress.describe()}"
            if not progress.is_finished:
                how = "The service embeds the rest. To do it now, run: sitesearch embed"
                yield f"           {progress.problem or how}"

    def _private_pages(self) -> Iterator[str]:
        with self.context.catalog.read() as connection:
            found = private_pages.of_site(connection, self.context.site.id)
            counts = Counter(access for _, access in found)
        if not counts:
            return
        yield f"  Private  {counts.total():,} of the indexed pages. Only a signed token finds them."
        commonest = counts.most_common(MAX_LISTED)
        yield from (f"           {count:,}: {access.describe()}" for access, count in commonest)
        yield f"           {commonest[0][0].remedy}"

    @cached_property
    def _collection(self) -> str:
        """The site may have been moved since the run began."""
        site = self.context.site
        return (sites.get(self.context.catalog, site.id) or site).settings.collection

    def _index_location(self) -> str:
        try:
            index = open_index(self.context.catalog.environment, self._collection)
        except SitesearchError:
            return ""
        with closing(index):
            return index.location
