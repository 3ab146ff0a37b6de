"""A progress bar, on a terminal only."""

import asyncio
import sys

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from sitesearch.crawl.component import Component


class ProgressBar(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not sys.stderr.isatty() or self.context.dry_run:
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
        self.context.resources.callback(self._bar.stop)
        self.context.resources.callback(asyncio.ensure_future(self._draw()).cancel)

    async def _draw(self) -> None:
        result, counts = self.result, self.result.counts
        task = self._bar.add_task(self.context.site.scope.key, total=None, state="starting")
        while True:
            await asyncio.sleep(0.2)
            # One more than is known, since the index is written after the last page.
            total = counts.checked + counts.queued + 1
            state = f"{counts.checked:,} checked, {counts.queued:,} to go"
            if counts.failed:
                state += f", {counts.failed:,} failed"
            if result.complete or result.halted.is_set():
                state = f"{counts.checked:,} checked, updating the index"
            self._bar.update(task, completed=counts.checked, total=total, state=state, refresh=True)
