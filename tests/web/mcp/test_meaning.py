"""A page that was found by its meaning alone comes with the passage that was nearest."""

import json
from contextlib import closing

from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.sites import collections
from sitesearch.config.environment import DEFAULT_EMBEDDINGS, Environment
from sitesearch.embeddings.semantic_index import QueryModel
from sitesearch.index import open_index
from sitesearch.model.access import Visitor
from sitesearch.search.searcher import Searcher
from sitesearch.web.mcp.reader import Reader
from sitesearch.web.mcp.search_tool import SearchArguments, search
from tests.support.embeddings import CAMPUS


def test_a_page_with_none_of_the_words_gives_its_nearest_passage(product, model, tmp_path):
    del product.env["SITESEARCH_EMBEDDINGS"]
    rows = [
        {"url": f"https://example.com{path}", "title": title, "body": body, "language": "en"}
        for path, (title, body) in CAMPUS.items()
    ]
    (tmp_path / "pages.json").write_text(json.dumps(rows))
    product.output("import", str(tmp_path / "pages.json"))
    product.output("embed")
    environment = Environment(data_dir=product.folder / "data", embeddings=DEFAULT_EMBEDDINGS)
    with (
        closing(open_catalog(environment)) as catalog,
        closing(open_index(environment, "default")) as index,
    ):
        searcher = Searcher(index, QueryModel(catalog).index_of("default"))
        reader = Reader(catalog, collections.ensure(catalog, "default"), searcher, Visitor())
        output = search(reader, SearchArguments("restaurant"))
    (result,) = output.results
    passage = result.passages[0]
    assert (passage.heading, passage.url) == ("Refectory", "https://example.com/guide#meals")
    assert passage.text == "Refectory\nHot lunches and dinners are served every day."
