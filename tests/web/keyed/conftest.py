"""The keyed routes' tests share a service on each engine. Each test makes its own collection."""

from contextlib import ExitStack

import pytest

from tests.support.postgres import fresh_database
from tests.support.serving import serving

SETUPS = [
    pytest.param(name, marks=pytest.mark.xdist_group(f"keyed {name}"))
    for name in ("embedded", "server")
]


@pytest.fixture(scope="package", params=SETUPS)
def service(request, tmp_path_factory):
    """A service with no server, and then one on the search server and PostgreSQL."""
    with ExitStack() as stack:
        options = {"SHOP_LOGIN": "crawler:open-sesame"}  # for a site's `auth`
        if request.param == "server":
            postgres = request.getfixturevalue("postgres_server")
            options["database"] = stack.enter_context(fresh_database(postgres))
            options["server"] = request.getfixturevalue("search_server")
        running = stack.enter_context(serving(tmp_path_factory.mktemp("keyed"), **options))
        yield running
        assert "Traceback" not in running.log
