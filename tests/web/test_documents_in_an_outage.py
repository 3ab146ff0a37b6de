"""Documents that are sent while the search server is away."""

from contextlib import closing

from tests.support.programs import Program
from tests.support.proxies import DelayingProxy
from tests.support.serving import serving
from tests.support.site import wait_until


def test_rows_are_accepted_while_the_engine_is_away_and_found_once_it_is_back(
    tmp_path, search_server
):
    with (
        closing(DelayingProxy(search_server, prefix="/")) as proxy,
        serving(tmp_path, server=proxy.url) as service,
    ):
        cms, proxy.away = Program(service), True
        assert cms.send([{"url": "https://example.com/hat", "title": "Hat"}])[0]["ok"]
        assert wait_until(lambda: any(cms.collection in path for path in proxy.requests), 30)
        assert service.get("search", key=cms.search_key).status_code == 503
        proxy.away = False
        cms.wait_for_titles("Hat")
        assert "Traceback" not in service.log
