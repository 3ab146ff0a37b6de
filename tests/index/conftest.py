import threading

import pytest

from tests.support.engines import engine_environment
from tests.support.gateway import Gateway


@pytest.fixture
def direct(request, tmp_path):
    """An environment that reaches the search server without the gateway."""
    with engine_environment(request, tmp_path, "server") as environment:
        yield environment


@pytest.fixture
def gateway(direct):
    with Gateway(direct.elasticsearch_url) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
