"""Real browsers, driven through Playwright."""

import shutil
from contextlib import contextmanager

import pytest

PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@contextmanager
def launched(name):
    """Start Debian's "chromium" or "firefox". The test is skipped if it is not installed."""
    package, other_name = PROGRAMS[name]
    program = shutil.which(package) or shutil.which(other_name)
    if not program:
        pytest.skip(f"no {name} on PATH: apt-get install {package}")
    from playwright.sync_api import sync_playwright

    # The channel makes Playwright speak WebDriver BiDi, which a stock Firefox understands.
    options = {"args": FLAGS} if name == "chromium" else {"channel": "moz-firefox"}
    with sync_playwright() as playwright:
        running = playwright[name].launch(executable_path=program, **options)
        yield running
        running.close()


# Playwright keeps an event loop running in this thread, which other modules must not meet.
@pytest.fixture(scope="module")
def browser():
    with launched("chromium") as running:
        yield running


@pytest.fixture
def tab(browser):
    """A page of its own. An error that one of its scripts does not catch fails the test."""
    context = browser.new_context(
        viewport={"width": 1200, "height": 800},
        reduced_motion="reduce",
        ignore_https_errors=True,  # the https proxy's certificate is self-signed
    )
    page = context.new_page()
    page.set_default_timeout(15_000)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    context.close()
    assert errors == []


def accessibility_faults(page) -> list[str]:
    """What axe finds wrong with the page as it stands."""
    from axe_playwright_python.sync_playwright import Axe

    return [
        f"{violation['id']}: {node['html'][:200]} {node.get('failureSummary')}"
        for violation in Axe().run(page).response["violations"]
        for node in violation["nodes"]
    ]
