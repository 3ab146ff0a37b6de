"""The console's tests run on two installations: one with no server, and one as in production."""

from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect

from tests.support.browser import accessibility_faults
from tests.support.console import Owner
from tests.support.postgres import fresh_database
from tests.support.serving import serving

expect.set_options(timeout=60_000)  # under load, a crawl takes longer than the default 5 seconds

# A group stays with one worker, which then starts its shared service once.
SETUPS = [
    pytest.param(name, marks=pytest.mark.xdist_group(f"console {name}"))
    for name in ("embedded", "production")
]


@pytest.fixture(scope="package", params=SETUPS)
def in_production(request):
    return request.param == "production"


@pytest.fixture(scope="package")
def start_service(request, in_production, tmp_path_factory):
    """Give a context manager that runs a new service. It takes the arguments of `serving`.

    In production that is on the search server and PostgreSQL, behind nginx with https.
    """
    server = request.getfixturevalue("search_server") if in_production else ""
    postgres = request.getfixturevalue("postgres_server") if in_production else ""

    @contextmanager
    def start(*arguments, **options):
        with ExitStack() as stack:
            if in_production:
                database = stack.enter_context(fresh_database(postgres))
                options |= {"server": server, "database": database, "https": True}
            folder = tmp_path_factory.mktemp("console")
            yield stack.enter_context(serving(folder, *arguments, **options))

    return start


@pytest.fixture(scope="package")
def owner(start_service):
    """An owner who is signed in to the service that the tests share. Each makes a collection."""
    with start_service() as service:
        yield Owner(service)
        assert "Traceback" not in service.log


@pytest.fixture
def tab(tab):
    """A tab whose screens refresh without their pause of one to five seconds."""
    tab.add_init_script("""{
        const original = setTimeout, pauses = [1000, 2000, 3000, 5000];
        setTimeout = (run, ms, ...rest) => original(run, pauses.includes(ms) ? 300 : ms, ...rest);
    }""")
    return tab


@pytest.fixture
def check_accessibility(in_production, tab):
    """Give a function that runs axe on the tab. Both set-ups have the same screens, so one does."""

    def check():
        if not in_production:
            assert accessibility_faults(tab) == []

    return check
