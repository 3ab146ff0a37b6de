"""Fixtures for the tests of polls from the scheduler's own process."""

import subprocess

import pytest

from tests.support.pages import xml
from tests.support.polls import MAP, without_runs


@pytest.fixture
def installed(install, product, site, monkeypatch):
    site.routes = {"/sitemap.xml": xml(MAP)}
    catalog, scheduler = install(product)
    monkeypatch.setattr(subprocess, "Popen", None)  # no process may be started
    return catalog, without_runs(scheduler)
