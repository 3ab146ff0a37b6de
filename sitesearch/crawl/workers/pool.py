"""The worker processes that parse responses. A broken or huge one costs only itself."""

import logging
import os
import signal
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from sitesearch.crawl.workers.parse_tasks import initialize, parse_response
from sitesearch.crawl.workers.process import Worker, WorkerDied
from sitesearch.extract.sniff import ContentKind
from sitesearch.model.errors import Unreadable
from sitesearch.model.fetch import PackedContent, ParseData
from sitesearch.model.page import Template
from sitesearch.model.seed import SeedEntry
from sitesearch.model.site import Site

T = TypeVar("T")
logger = logging.getLogger(__name__)

MAX_PAGE_WORKERS = min(os.cpu_count() or 1, 4)
BUSY = 2_000_000  # bytes of pages that wait for a worker before another is started


class ParserPool:
    """Files have a worker of their own, so that a slow PDF holds up no page."""

    def __init__(self, site: Site, template: Template) -> None:
        self._site, self.template = site, template
        self._initialize = partial(initialize, site, template)
        self._for_pages: list[Worker] = []
        self._for_files: list[Worker] = []

    def start(self) -> None:
        """Start the first worker, so that it is ready when the first page arrives."""
        self._for_pages.append(Worker(partial(self._initialize, for_files=False)))

    async def parse(
        self, body: bytes, url: str, content_type: str, kind: ContentKind, disposition: str = ""
    ) -> tuple[ParseData, PackedContent]:
        """`disposition` is the Content-Disposition header. Raises Unreadable, with the cause."""
        worker = self._page_worker() if kind is ContentKind.HTML else self._file_worker()
        parse = partial(parse_response, body, url, content_type, kind, disposition)
        return await self._call(worker, parse, url)

    async def parse_feed(self, body: bytes, url: str, content_type: str) -> list[SeedEntry]:
        from sitesearch.extract.feeds import read_feed

        return await self._call(
            self._file_worker(), partial(read_feed, body, url, content_type), url
        )

    async def use_template(self, template: Template) -> None:
        """A page that is fingerprinted under the final template needs no second pass later."""
        self.template = template
        self._initialize = partial(initialize, self._site, template)
        for worker in list(self._for_pages):
            await worker.call(partial(self._initialize, for_files=False))

    def close_all_but_one(self) -> Worker:
        """End the parsing. The worker that is left can do other work until `close`."""
        kept, *others = self._for_pages
        for worker in (*others, *self._for_files):
            worker.close()
        self._for_pages, self._for_files = [kept], []
        return kept

    def close(self) -> None:
        for worker in (*self._for_pages, *self._for_files):
            worker.close()

    def _page_worker(self) -> Worker:
        worker = min(self._for_pages, key=lambda worker: worker.backlog)
        if worker.backlog > BUSY and len(self._for_pages) < MAX_PAGE_WORKERS:
            self._for_pages.append(worker := Worker(partial(self._initialize, for_files=False)))
        return worker

    def _file_worker(self) -> Worker:
        if not self._for_files:
            self._for_files.append(Worker(partial(self._initialize, for_files=True)))
        return self._for_files[0]

    async def _call(self, worker: Worker, function: Callable[[], T], url: str) -> T:
        seconds = self._site.file_timeout
        try:
            return await worker.call(function, seconds)
        except MemoryError:
            raise Unreadable("reading it takes more memory than file_memory allows") from None
        except WorkerDied as death:
            if death.status == -signal.SIGALRM:
                raise Unreadable(
                    f"reading it takes longer than file_timeout, {seconds:g} s"
                ) from None
            raise Unreadable(
                "it crashed its reader, or took more memory than file_memory"
            ) from None
        except RuntimeError as bug:
            logger.debug("Reading %s failed: %s", url, bug)
            raise Unreadable(f"its reader failed ({str(bug).splitlines()[-1][:200]})") from None
