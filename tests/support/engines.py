"""Helpers that create an index on either engine, fill it and search it."""

import uuid
from contextlib import closing, contextmanager

from sitesearch.config.environment import Environment
from sitesearch.index import open_index
from sitesearch.index.elasticsearch import mapping
from sitesearch.model.collection import Tuning
from sitesearch.model.document import Document
from sitesearch.search.parameters import parse_request
from sitesearch.search.searcher import Searcher
from tests.support.server_indices import drop_indices, list_indices

ENGINES = ["embedded", "server"]
SITE = "https://example.com"
UNTUNED = Tuning()


def doc(path, title="", body="", **more):
    """Return a document at this path of the example site."""
    return Document(url=SITE + path, site=SITE + "/", title=title, body=body, **more)


def server_indices(environment):
    """Return the names of the environment's indices on the search server."""
    return list_indices(environment.elasticsearch_url, environment.index_prefix)


def drop_server_indices(environment):
    drop_indices(environment.elasticsearch_url, environment.index_prefix)


def use_shards(monkeypatch, count):
    """Give this many shards to each index that this process makes on the server from now on."""
    settings = mapping.settings() | {"number_of_shards": count}
    monkeypatch.setattr(mapping, "settings", lambda: settings)


@contextmanager
def engine_environment(request, folder, engine):
    """Yield an environment for the engine with its own index prefix, and clean up afterwards."""
    server = request.getfixturevalue("search_server") if engine == "server" else ""
    prefix = f"test-{uuid.uuid4().hex[:8]}"
    environment = Environment(data_dir=folder, elasticsearch_url=server, index_prefix=prefix)
    try:
        yield environment
    finally:
        if server:
            drop_server_indices(environment)


class Corpus:
    """An index of test documents, with shortcuts for searching it."""

    def __init__(self, index):
        self.index, self.searcher = index, Searcher(index)

    def search(self, q="", tuning=UNTUNED, **options):
        return self.searcher.search(parse_request(q, **options), tuning)

    def suggest(self, q, tuning=UNTUNED, **options):
        return self.searcher.suggest(parse_request(q, **options), tuning)

    def cloud(self, q="", **options):
        return self.searcher.cloud(parse_request(q, **options), UNTUNED).terms

    def paths(self, q="", tuning=UNTUNED, **options):
        return paths(self.search(q, tuning, **options))


def paths(answer):
    """Return the URL path of each hit, in rank order."""
    return [hit.url.removeprefix(SITE) for hit in answer.hits]


@contextmanager
def indexed_corpus(request, tmp_path_factory, documents, engine=None):
    """Yield a `Corpus` of the documents, on `engine` or else on the fixture's parameter."""
    folder = tmp_path_factory.mktemp("index")
    with (
        engine_environment(request, folder, engine or request.param) as environment,
        closing(open_index(environment, "default")) as index,
    ):
        assert index.replace(documents)[1] == []
        yield Corpus(index)
