"""A collection on the search server, as another program sees it."""

from contextlib import closing, contextmanager

import httpx

from sitesearch.index import open_index
from tests.support.engines import SITE, engine_environment


class ByHand:
    """Writes through the product's index, and reads over plain HTTP."""

    def __init__(self, environment, index, http):
        self.environment, self.index, self.http = environment, index, http
        self.alias = f"{environment.index_prefix}-default"

    def write(self, *documents):
        assert self.index.write(documents, []) == []
        self.index.refresh()

    def post(self, path, body):
        """Send a request. `path` follows the alias's name, as "/_search" or ".public/_count"."""
        reply = self.http.post(f"/{self.alias}{path}", json=body)
        assert reply.status_code == 200, reply.text
        assert not reply.json()["_shards"]["failed"], reply.text
        return reply.json()

    def paths(self, query, **more):
        return hit_paths(self.post("/_search", {"query": query, "size": 100, **more}))

    def template(self, query, **parameters):
        body = {"id": self.alias, "params": {"query": query, **parameters}}
        return self.post("/_search/template", body)

    def properties(self):
        (entry,) = self.http.get(f"/{self.alias}/_mapping").json().values()
        return entry["mappings"]["properties"]


def hit_paths(reply):
    return [hit["_source"]["url"].removeprefix(SITE) for hit in reply["hits"]["hits"]]


@contextmanager
def collection_on_server(request, folder):
    """Yield a `ByHand` of a new collection, which has no index yet."""
    with (
        engine_environment(request, folder, "server") as environment,
        closing(open_index(environment, "default")) as index,
        httpx.Client(base_url=environment.elasticsearch_url, trust_env=False, timeout=60) as http,
    ):
        yield ByHand(environment, index, http)
