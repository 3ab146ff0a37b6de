"""The search box's tests run in Chromium and in Firefox, against one service."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.box import RECORD_VIOLATIONS, Embedder, outfitter
from tests.support.browser import PROGRAMS, VIEWPORT, launched, new_page, no_script_errors
from tests.support.proxies import DelayingProxy
from tests.support.serving import serving, shop
from tests.support.site import Site

expect.set_options(timeout=15_000)


@pytest.fixture(
    scope="package",
    params=[pytest.param(name, marks=pytest.mark.xdist_group(f"box {name}")) for name in PROGRAMS],
)
def browser(request):
    with launched(request.param) as running:
        yield running


@pytest.fixture(scope="package")
def shared_page(browser):
    """A new page costs more than most of these tests, and the box stores nothing in a browser."""
    with new_page(browser) as page:
        page.add_init_script(RECORD_VIOLATIONS)
        yield page


@pytest.fixture
def tab(shared_page):
    if shared_page.viewport_size != VIEWPORT:
        shared_page.set_viewport_size(VIEWPORT)
    with no_script_errors(shared_page):
        yield shared_page


@pytest.fixture(scope="package")
def host():
    with closing(Site()) as server:
        yield server


@pytest.fixture(scope="package")
def service(tmp_path_factory, host):
    with serving(tmp_path_factory.mktemp("box")) as running:
        running.index_documents(*shop(host.url), *outfitter(host))
        yield running


@pytest.fixture
def proxy(service):
    with closing(DelayingProxy(service.url)) as running:
        yield running


@pytest.fixture
def embed(tab, host, service, proxy):
    return Embedder(tab, host, service, proxy)
