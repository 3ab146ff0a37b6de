"""Logging in through the browser, for a form that needs scripts or a single sign-on host."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from playwright.async_api import Error, Locator, Page
from scrapy.crawler import Crawler

from sitesearch.crawl.browser.chromium import Chromium, NoBrowser
from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestCancelled
from sitesearch.crawl.login.browser_network import LoginNetwork
from sitesearch.crawl.login.browser_state import read_state
from sitesearch.crawl.login.errors import LoginFailed, LoginRefused, shown
from sitesearch.crawl.login.form import FormOutcome, no_form_message, quote_alert
from sitesearch.crawl.login.session import Session
from sitesearch.extract.html.forms import FormPage

INTERVAL = 0.1
# Seconds with no request under way:
QUIET = 0.5  # before a form is filled in, or a login is taken as complete
PATIENCE = 5.0  # before a page is taken to have nothing more to show
_CSS_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"'})


class BrowserLogin(Component):
    """One attempt. Each field is typed once, on whichever of the login's pages asks for it."""

    def __init__(self, crawler: Crawler, session: Session) -> None:
        super().__init__(crawler)
        self._session, self._scope = session, self.context.url_filter.scope
        self._network = LoginNetwork(crawler, session)
        self._untyped = dict(session.fields)
        # The field that shows whether the form is still there: the password, once one is typed.
        # Another, such as "name", may also be on an ordinary page.
        self._form_field = [*session.fields][-1]

    async def log_in(self, url: str) -> FormOutcome:
        """Raises LoginFailed, LoginRefused or RequestCancelled."""
        chromium = Chromium(self.crawler, self.context.catalog.environment.browser)
        seconds = 3 * self.context.settings.render_timeout
        try:
            await chromium.ready()
            async with asyncio.timeout(seconds):
                await chromium.open(chromium.new_context(), url, self._prepare)
                return await self._fill_in()
        except NoBrowser as error:
            raise LoginFailed(f"The login needs a browser. {error}") from None
        except (TimeoutError, Error) as error:
            self._check_network()
            if isinstance(error, TimeoutError):
                cause = f"took longer than three times render_timeout, {seconds:g} s"
            else:  # its message may quote what was typed
                cause = "made the browser fail"
            kind = LoginFailed if self._untyped else LoginRefused
            raise kind(f"The login at {shown(url)} {cause}.") from None
        finally:
            self._network.end()
            await chromium.close()

    async def _prepare(self, page: Page) -> None:
        self._page = page
        await self._network.intercept(page)

    async def _fill_in(self) -> FormOutcome:
        while self._untyped:
            if not (inputs := await self._wait_for_inputs()):
                names = (await self._read()).input_names
                if len(self._untyped) == len(self._session.fields):
                    raise LoginFailed(no_form_message(self._page.url, self._session, names))
                raise LoginRefused(await self._stopped(f"does not ask for {min(self._untyped)}"))
            await self._submit(inputs)
        # A form that is still there may be waiting for its script, or for a redirect.
        while await self._is_at_login():
            if await self._wait(QUIET) >= PATIENCE:
                break
        if not self._scope.trusts(self._page.url):
            raise LoginRefused(await self._stopped("does not lead back to the site"))
        doubt = await self._stopped("shows the form again") if await self._shows_form() else ""
        return FormOutcome(await read_state(self._page, self._scope), self._page.url, doubt)

    async def _wait_for_inputs(self) -> dict[str, Locator]:
        while True:
            quiet = await self._wait(QUIET)
            if (inputs := await self._inputs(self._untyped)) or quiet >= PATIENCE:
                return inputs

    async def _submit(self, inputs: dict[str, Locator]) -> None:
        for name, field in inputs.items():
            kind = await field.evaluate("field => field.type")
            if kind.startswith("select"):
                await field.select_option(self._untyped.pop(name))
            elif kind == "checkbox":
                await field.check()
                del self._untyped[name]
            else:
                await field.fill(self._untyped.pop(name))
            if kind == "password":
                self._form_field = name
        self._network.note_activity()
        field = inputs.get(self._form_field, field)
        # The form's own button, or else the first that follows the field.
        in_form = "ancestor::form//*[@type='submit' or (self::button and not(@type))]"
        after = "following::*[self::button or @type='submit' or @type='button'][not(@aria-pressed)]"
        for path in (in_form, after):
            button = field.locator(f"xpath={path}").locator("visible=true").first
            if await button.count():
                await button.click()
                return
        await field.press("Enter")

    async def _is_at_login(self) -> bool:
        await self._wait(QUIET)
        return not self._scope.trusts(self._page.url) or await self._shows_form()

    async def _shows_form(self) -> bool:
        return bool(await self._inputs([self._form_field]))

    async def _inputs(self, names: Iterable[str]) -> dict[str, Locator]:
        """The visible inputs that have these names or ids."""
        found = {}
        with suppress(Error):  # the page is giving way to another
            for name in names:
                quoted = name.translate(_CSS_ESCAPES)
                selector = f':is(input, select):is([name="{quoted}"], [id="{quoted}"]):visible'
                if await (field := self._page.locator(selector).first).count():
                    found[name] = field
        return found

    async def _wait(self, seconds: float) -> float:
        """Wait until no request has been under way for this long. Returns for how long none has."""
        while True:
            await asyncio.sleep(INTERVAL)
            self._check_network()
            if (quiet := self._network.quiet_for()) >= seconds:
                return quiet

    def _check_network(self) -> None:
        if self.result.halted.is_set():
            raise RequestCancelled
        if self._network.failure:
            raise self._network.failure

    async def _stopped(self, how: str) -> str:
        alert = quote_alert((await self._read()).alert, self._session)
        return f"{shown(self._page.url)} {how}.{alert}"

    async def _read(self) -> FormPage:
        return FormPage(await self._page.content(), self._page.url)
