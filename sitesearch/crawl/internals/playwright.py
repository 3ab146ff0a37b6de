"""scrapy-playwright's download handler, started and stopped by hand.

Listed in DOWNLOAD_HANDLERS, it would start two Node drivers for every crawl, needed or not.
"""

import asyncio
import logging
import os
from contextlib import suppress
from dataclasses import replace
from typing import Any

from playwright.async_api import Browser, BrowserType, Error
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.provider import PlaywrightBrowserProvider

CLOSE_TIMEOUT = 3.0


class _SandboxProvider(PlaywrightBrowserProvider):  # type: ignore[misc]
    async def launch_browser(self) -> Browser:
        """In Chromium's sandbox, where that can be had: not as root, nor in many containers."""
        kind: BrowserType = self.browser_type
        options = self.config.launch_options
        if os.geteuid():
            with suppress(Error):
                return await kind.launch(**options, chromium_sandbox=True)
        return await kind.launch(**options)


class PlaywrightHandler(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    async def start(self, options: dict[str, Any]) -> None:
        """Start the driver, and a browser with these launch options."""
        # It warns, with a traceback, of failures that become the page's verdict.
        logging.getLogger("scrapy-playwright").setLevel(logging.ERROR)
        self.browser_provider_cls = _SandboxProvider
        self.config: Any = replace(
            self.config,
            launch_options=options,
            startup_context_kwargs={},
            target_closed_max_retries=0,
            restart_disconnected_browser=False,
            # A browser elsewhere would not have our flags, which keep it off the network.
            cdp_url=None,
            connect_url=None,
            browser_type_name="chromium",
        )
        await self._launch()
        await self._maybe_launch_browser()

    @property
    def is_connected(self) -> bool:
        return hasattr(self, "browser") and bool(self.browser.is_connected())

    async def close_context(self, name: str) -> None:
        """Raises KeyError if there is no such context."""
        await self.context_wrappers[name].context.close()

    async def stop(self) -> None:
        """The driver kills a browser that it has asked to close before, and that still runs."""
        for name in ("browser", "browser_provider"):
            if part := getattr(self, name, None):
                with suppress(TimeoutError, Error):
                    await asyncio.wait_for(part.close(), CLOSE_TIMEOUT)
