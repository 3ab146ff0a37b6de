"""One small interface, with Elasticsearch and Tantivy behind it."""

from sitesearch.config.environment import Environment
from sitesearch.index.interface import Index


def open_index(environment: Environment, collection: str) -> Index:
    """The collection on the engine that the environment chooses. Nothing is read or made yet."""
    if environment.uses_elasticsearch:
        from sitesearch.index.elasticsearch.engine import ElasticsearchIndex

        return ElasticsearchIndex(environment, collection)
    from sitesearch.index.tantivy.engine import TantivyIndex

    return TantivyIndex(environment, collection)
