"""The search box's tests run in Chromium and in Firefox, against one service."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.box import Embedder, outfitter
from tests.support.browser import PROGRAMS, launched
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
