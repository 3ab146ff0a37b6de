"""A page that was found by its meaning alone comes with the passage that was nearest."""

import json

from mcp import StdioServerParameters

from tests.support.embeddings import CAMPUS
from tests.support.mcp_client import connected
from tests.support.product import BIN


def test_a_page_with_none_of_the_words_gives_its_nearest_passage(product, model, tmp_path):
    del product.env["SITESEARCH_EMBEDDINGS"]
    rows = [
        {"url": f"https://example.com{path}", "title": title, "body": body, "language": "en"}
        for path, (title, body) in CAMPUS.items()
    ]
    (tmp_path / "pages.json").write_text(json.dumps(rows))
    product.output("import", str(tmp_path / "pages.json"))
    product.output("embed")
    server = StdioServerParameters(command=str(BIN / "sitesearch"), args=["mcp"], env=product.env)
    with connected(server) as agent:
        (result,) = agent.call("search", query="restaurant")["results"]
    passage = result["passages"][0]
    assert (passage["heading"], passage["url"]) == ("Refectory", "https://example.com/guide#meals")
    assert passage["text"] == "Refectory\nHot lunches and dinners are served every day."
