"""A progress bar, on a terminal only."""

import asyncio
import sys

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from sitesearch.crawl.session import Component


class ProgressBar(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not sys.stderr.isatty() or self.session.rehearsal:
            raise NotConfigured
        crawler.signals.connect(self._open, signals.spider_opened)

    def _open(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.fields[state]}"),
            TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
        )
        self._bar.start()
        self.session.resources.callback(self._bar.stop)
        self.session.resources.callback(asyncio.ensure_future(self._draw()).cancel)

    async def _draw(self) -> None:
        session, counts = self.session, self.session.counts
        task = self._bar.add_task(session.site.scope.key, total=None, state="starting")
        while True:
            await asyncio.sleep(0.2)
            # One more than is known, since the index is written after the last page.
            total = counts.checked + counts.queued + 1
            state = f"{counts.checked:,} checked, {counts.queued:,} to go"
            if counts.failed:
                state += f", {counts.failed:,} failed"
            if session.complete or session.ending:
                state = f"{counts.checked:,} checked, updating the index"
            self._bar.update(task, completed=counts.checked, total=total, state=state, refresh=True)
