"""The console's tests run on two installations: one with no server, and one as in production."""

from contextlib import ExitStack, contextmanager

import pytest

from tests.support.console import Owner
from tests.support.postgres import fresh_database
from tests.support.serving import serving

# A group stays with one worker, which then starts its shared service once.
SETUPS = [
    pytest.param(name, marks=pytest.mark.xdist_group(f"console {name}"))
    for name in ("embedded", "production")
]


@pytest.fixture(scope="package", params=SETUPS)
def start_service(request, tmp_path_factory):
    """Give a context manager that runs a new service. It takes the arguments of `serving`.

    In production that is on the search server and PostgreSQL, behind nginx with https.
    """
    in_production = request.param == "production"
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
