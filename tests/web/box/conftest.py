"""The search box's tests run in Chromium and in Firefox."""

import pytest

from tests.support.browser import PROGRAMS, launched


@pytest.fixture(
    scope="module",
    params=[pytest.param(name, marks=pytest.mark.xdist_group(f"box {name}")) for name in PROGRAMS],
)
def browser(request):
    with launched(request.param) as running:
        yield running
