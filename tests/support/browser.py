"""Real browsers, driven through Playwright."""

import re
import shutil
from contextlib import contextmanager

import pytest

# Chromium's headless shell opens a page with a third of the work of the whole browser.
PROGRAMS = {
    "chromium": ("chromium-headless-shell", "chromium", "chromium-browser"),
    "firefox": ("firefox-esr", "firefox"),
}
VIEWPORT = {"width": 1200, "height": 800}
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
FIREFOX_OPTIONS = {
    "channel": "moz-firefox",  # makes Playwright speak WebDriver BiDi, as a stock Firefox does
    # Playwright waits for ever for a page that comes from the back-forward cache. It turns that
    # cache off in Chromium by itself.
    "firefox_user_prefs": {"browser.sessionhistory.max_total_viewers": 0},
}
# Firefox reports a request that was blocked or failed as an error of the page, even if a script
# catches it, or it is the browser's own request for an icon.
_FIREFOX_NOTICE = re.compile("settings blocked|CORS request did not succeed")


def find_program(name):
    return next(filter(None, map(shutil.which, PROGRAMS[name])), None)


@contextmanager
def launched(name):
    """Start Debian's "chromium" or "firefox". The test is skipped if it is not installed."""
    if not (program := find_program(name)):
        pytest.skip(f"no {name} on PATH: apt-get install {PROGRAMS[name][0]}")
    from playwright.sync_api import sync_playwright

    options = {"args": FLAGS} if name == "chromium" else FIREFOX_OPTIONS
    with sync_playwright() as playwright:
        running = playwright[name].launch(executable_path=program, **options)
        yield running
        running.close()


# Playwright keeps an event loop running in this thread, which other modules must not meet.
@pytest.fixture(scope="module")
def browser():
    with launched("chromium") as running:
        yield running


@contextmanager
def new_page(browser):
    """A page in a profile of its own."""
    context = browser.new_context(
        viewport=VIEWPORT,
        reduced_motion="reduce",
        ignore_https_errors=True,  # the https proxy's certificate is self-signed
    )
    page = context.new_page()
    page.set_default_timeout(15_000)
    yield page
    context.close()


@contextmanager
def no_script_errors(page):
    """Fail if one of the page's scripts has an error that it does not catch."""
    errors = []
    page.on("pageerror", lambda error: errors.append(error.message))
    yield page
    assert [error for error in errors if not _FIREFOX_NOTICE.search(error)] == []


@pytest.fixture
def tab(browser):
    with new_page(browser) as page, no_script_errors(page):
        yield page


def accessibility_faults(page) -> list[str]:
    """What axe finds wrong with the page as it stands."""
    from axe_playwright_python.base import AXE_SCRIPT

    # `Axe.run` would fetch the whole report, with every check that passed, which takes far longer.
    page.evaluate(f"() => {{ {AXE_SCRIPT}\n}}")
    return page.evaluate("""async () => {
      const { violations } = await axe.run({ resultTypes: ["violations"] });
      return violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`));
    }""")
