"""The search index: one interface, implemented on Tantivy and on Elasticsearch.

Text analysis (`tokenizer`, `analysis`) and the query tree (`clauses`) are shared, so that both
engines match and score alike.
"""

from sitesearch.config.environment import Environment
from sitesearch.index.analysis import Analyser
from sitesearch.index.interface import Index


def open_index(
    environment: Environment, collection: str, analyser: Analyser | None = None
) -> Index:
    """Return the collection's index on the engine that the environment chooses.

    This call neither reads nor creates the index. The embedded engine writes with `analyser`.
    """
    if environment.uses_elasticsearch:
        from sitesearch.index.elasticsearch.engine import ElasticsearchIndex

        return ElasticsearchIndex(environment, collection)
    from sitesearch.index.tantivy.engine import TantivyIndex

    return TantivyIndex(environment, collection, analyser)
