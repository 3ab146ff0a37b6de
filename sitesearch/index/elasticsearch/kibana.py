"""Create Kibana data views for the collections and the events, through Kibana's API."""

import base64
import json
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

import urllib3

from sitesearch.config.environment import Environment
from sitesearch.index.elasticsearch.client import split_login, ssl_context_for
from sitesearch.index.elasticsearch.events import events_pattern
from sitesearch.index.elasticsearch.mapping import DERIVED_FIELDS
from sitesearch.model.errors import ConfigError, EngineRefused, EngineUnavailable

DataView = dict[str, Any]

_DATA_VIEW_API = "/api/data_views/data_view"
_REMEDIES = {
    401: "Set KIBANA_API_KEY, or put a user and password in KIBANA_URL.",
    403: "The login needs all privileges on Kibana's Data View Management.",
}
_WRONG_URL_REMEDY = (
    "Check that KIBANA_URL names Kibana 8 or later itself, with https, a base path or /s/SPACE "
    "where it has one."
)


def data_views(environment: Environment, collections: Iterable[str]) -> list[DataView]:
    """Return a data view for each collection, and one for the events.

    A collection's view names its alias, because a wildcard would also match an index that is being
    rebuilt.
    """
    prefix = environment.index_prefix
    # The views of pages have no time field, or Kibana's time picker would hide the pages that have
    # not changed lately.
    views: list[DataView] = [
        {
            "id": f"{prefix}-{collection}",
            "name": f"{prefix} pages: {collection}",
            "title": f"{prefix}-{collection}",
            "sourceFilters": [{"value": f"{name.removesuffix('*')}*"} for name in DERIVED_FIELDS],
        }
        for collection in collections
    ]
    events = {
        "id": f"{prefix}.events",
        "name": f"{prefix} events",
        "title": events_pattern(environment),
        "timeFieldName": "@timestamp",
    }
    return [view | {"allowNoIndex": True} for view in [*views, events]]


class Kibana:
    """A client for the data views API of the Kibana that the environment names."""

    def __init__(self, environment: Environment) -> None:
        if not environment.kibana_url:
            raise ConfigError("Set KIBANA_URL to Kibana's address, such as http://localhost:5601.")
        url, login = split_login(environment.kibana_url, "KIBANA_URL", 5601)
        self.url = url.partition("/app/")[0]  # the URL may have been copied from a browser
        self._headers = {"kbn-xsrf": "true"}
        if key := environment.kibana_api_key:
            if not (key.isascii() and key.isprintable()):
                raise ConfigError("KIBANA_API_KEY holds a stray character. Copy it again.")
            self._headers["Authorization"] = f"ApiKey {_encoded(key) if ':' in key else key}"
        elif login:
            self._headers["Authorization"] = f"Basic {_encoded(':'.join(login))}"
        context = None
        if environment.elasticsearch_ca_certs:
            context = ssl_context_for(environment.elasticsearch_ca_certs)
            context.load_default_certs()
        # With retries off, urllib3 follows no redirects, so the login cannot reach another host.
        self._pool = urllib3.PoolManager(retries=False, timeout=30, ssl_context=context)

    def ensure(self, view: DataView) -> bool:
        """Create the data view if it is missing, and return whether it was created.

        An existing view is left alone, because people customise theirs. All spaces share their
        ids, so where another space has the view's id, this one's gets the space's name added.
        """
        space = found[1] if (found := re.search("/s/([^/]+)$", self.url)) else "default"
        ids = view["id"], f"{view['id']}.in-{space}"
        for id in ids:
            reply = self._request("GET", f"{_DATA_VIEW_API}/{quote(id)}")
            if reply.status != 404:
                self._require_view(reply, view)
                return False
        for id in ids:
            reply = self._request("POST", _DATA_VIEW_API, {"data_view": view | {"id": id}})
            if reply.status == 200 or b"] conflict" not in reply.data:
                break
        self._require_view(reply, view)
        return True

    def _require_view(self, reply: urllib3.BaseHTTPResponse, view: DataView) -> None:
        """Raise an error that names the remedy, unless the reply is a data view."""
        try:
            answer = dict(json.loads(reply.data))
        except (ValueError, TypeError):
            answer = {}
        if reply.status == 200 and "data_view" in answer:
            return
        cause = f"HTTP {reply.status} {str(answer.get('message', ''))[:300]}".strip()
        if reply.status >= 500:
            raise EngineUnavailable(f"Kibana at {self.url} is not ready ({cause}). Try again.")
        remedy = _REMEDIES.get(reply.status, _WRONG_URL_REMEDY)
        if "Duplicate" in cause:
            remedy = "Rename the data view that has this name."
        elif "] conflict" in cause:
            remedy = "Another space has a data view with this id. Share it here, or delete it."
        raise EngineRefused(f"{self.url} did not make {view['name']!r} ({cause}). {remedy}")

    def _request(self, method: str, path: str, body: object = None) -> urllib3.BaseHTTPResponse:
        try:
            return self._pool.request(method, self.url + path, json=body, headers=self._headers)
        except urllib3.exceptions.SSLError as error:
            raise EngineRefused(
                f"No secure connection could be made to Kibana at {self.url}: {error}. Check that "
                "it speaks https, and add its certificate authority to ELASTICSEARCH_CA_CERTS."
            ) from None
        except urllib3.exceptions.HTTPError:
            raise EngineUnavailable(
                f"Kibana at {self.url} does not answer. Check that it is up, and KIBANA_URL."
            ) from None


def _encoded(login: str) -> str:
    return base64.b64encode(login.encode()).decode()
