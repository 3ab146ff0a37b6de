"""One Chromium and its Node driver, run by scrapy-playwright's download handler."""

import asyncio
import itertools
import os
import shutil
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress

from playwright.async_api import Error, Page
from scrapy import Request
from scrapy.crawler import Crawler

from sitesearch.config.environment import child_environment
from sitesearch.crawl.internals.playwright import CLOSE_TIMEOUT, PlaywrightHandler

LAUNCH_TIMEOUT = 60.0

_PROGRAMS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_FEATURES_OFF = (
    # Made anew for each context and never used, these take nearly half of a render's CPU time.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,SpareRendererForSitePerProcess",
    # Our list replaces Playwright's, of which these bear on addresses, redirects and contexts.
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding",
    "AimEnabled,LensOverlay,MediaRouter,OptimizationHints",
)
_FLAGS = (
    # No name resolves, nor does an IP address. Whatever escapes interception goes nowhere.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    # WebRTC alone sends UDP without asking the resolver. Each kind of build has its own switch.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    f"--disable-features={','.join(_FEATURES_OFF)}",
    "--no-first-run",
)
# The browser runs strangers' code, so it is not handed the variables that hold credentials.
_VARIABLES = ("PATH", "HOME", "TMPDIR", "LANG", "LC_", "LD_", "TZ", "XDG_", "FONTCONFIG_", "CHROM")
_CONTEXT = {
    "service_workers": "block",
    "accept_downloads": False,
    "reduced_motion": "reduce",
    # Tall, so that what loads on scrolling into view is in view.
    "viewport": {"width": 1280, "height": 4000},
}


class NoBrowser(Exception):
    """No browser can be started. The message says why, and what to do."""


class Chromium:
    """One browser process. It starts when this is made, and each page gets a context in it."""

    def __init__(self, crawler: Crawler, program: str) -> None:
        """`program` is the owner's choice of browser, if any."""
        self._handler = PlaywrightHandler(crawler)
        self._program, self._user_agent = program, crawler.settings["USER_AGENT"]
        self._names = map(str, itertools.count())
        self._closing: asyncio.Future[None] | None = None
        self._started = asyncio.ensure_future(self._start())

    async def ready(self) -> None:
        """Raises NoBrowser."""
        await asyncio.shield(self._started)

    @property
    def is_lost(self) -> bool:
        """Whether the browser has crashed, or was closed because it hung."""
        launched = self._started.done() and not self._closing and not self._started.exception()
        return bool(self._closing) or (launched and not self._handler.is_connected)

    def new_context(self) -> str:
        """A name for a context of one page's own, so that no page sees another's storage."""
        return next(self._names)

    async def open(
        self, context: str, url: str, prepare: Callable[[Page], Awaitable[None]]
    ) -> None:
        meta = {
            "playwright": True,
            "playwright_context": context,
            "playwright_context_kwargs": _CONTEXT | {"user_agent": self._user_agent},
            "playwright_include_page": True,
            "playwright_page_init_callback": lambda page, _: prepare(page),
            "playwright_page_goto_kwargs": {"wait_until": "commit", "timeout": 0},
            "verbatim_url": True,
        }
        try:
            await self._handler.download_request(Request(url, meta=meta))
        except Error as error:
            # The handler reads the page at once, which we have no use for and a reload upsets.
            if not error.message.startswith("Page.content"):
                raise

    async def discard(self, context: str) -> None:
        """Close a page's context. A browser that cannot even do that has hung, and is closed."""
        try:
            async with asyncio.timeout(CLOSE_TIMEOUT):
                await self._handler.close_context(context)
        except (KeyError, TimeoutError, Error):
            await self.close()

    async def close(self) -> None:
        self._closing = self._closing or asyncio.ensure_future(self._close())
        await asyncio.shield(self._closing)

    async def _start(self) -> None:
        program = _find(self._program)
        variables = child_environment()
        options = {
            "executable_path": program,
            "args": _FLAGS,
            "ignore_default_args": ["--disable-popup-blocking"],
            "env": {name: variables[name] for name in variables if name.startswith(_VARIABLES)},
            "handle_sigint": False,  # Ctrl-C is for the crawl, which then closes the browser
            "timeout": LAUNCH_TIMEOUT * 1000,
        }
        try:
            await self._handler.start(options)
        except Exception as error:  # the driver's own failures are of no particular class
            await self._handler.stop()
            raise NoBrowser(_explain(program, error)) from None

    async def _close(self) -> None:
        # Once the driver runs, stopping it ends a launch too.
        await asyncio.wait([self._started], timeout=CLOSE_TIMEOUT)
        await self._handler.stop()
        with suppress(NoBrowser):
            await self._started


def _find(chosen: str) -> str | None:
    """None leaves it to Playwright, which may have installed a browser of its own."""
    if not chosen:
        return next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if program := shutil.which(os.path.expanduser(chosen)):  # noqa: PTH111
        return program
    raise NoBrowser(f"SITESEARCH_BROWSER is {chosen!r}, which is not a program. {_remedy()}")


def _explain(program: str | None, error: Exception) -> str:
    if program is None and "Executable doesn't exist" in str(error):
        return f"No browser is installed. {_remedy()}"
    cause = str(error).partition("\n")[0].removeprefix("BrowserType.launch: ")[:200].rstrip(".")
    return f"The browser {program or 'of Playwright'} did not start: {cause}. {_remedy()}"


def _remedy() -> str:
    return (
        "Install one with `apt-get install chromium` or "
        f"`{sys.executable} -m playwright install --with-deps chromium`."
    )
