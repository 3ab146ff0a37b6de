"""How well queries that go straight to the search server answer, without sitesearch's own search.

Usage: python -m benchmarks.by_hand SERVER_URL [SITE ...]

The sites and their measures are those of `benchmarks.relevance`.
"""

import argparse
import urllib.parse
from functools import partial
from pathlib import Path

import httpx

from benchmarks.harness import installation
from benchmarks.judgements import MANUALS, Judged, judged_collection, judged_manual
from benchmarks.relevance import show

FIELDS = {
    "multi_match on title and body": ["title", "body"],
    "multi_match on their subfields": ["title.*", "body.*"],
}


def measure(judged: Judged, server: str) -> None:
    with (
        installation(server) as product,
        httpx.Client(base_url=server, trust_env=False, timeout=60) as http,
    ):
        product.crawl(judged.url, concurrency=16)
        alias = f"{product.env['SITESEARCH_INDEX_PREFIX']}-default"

        def paths(endpoint: str, body: object) -> list[str]:
            hits = http.post(f"/{alias}/{endpoint}", json=body).raise_for_status().json()["hits"]
            return [urllib.parse.urlsplit(hit["_source"]["url"]).path for hit in hits["hits"]]

        def by_match(fields: list[str], query: str) -> list[str]:
            match = {"multi_match": {"query": query, "fields": fields}}
            return paths("_search", {"query": match, "_source": ["url"]})

        def by_template(query: str) -> list[str]:
            return paths("_search/template", {"id": alias, "params": {"query": query}})

        for label, fields in FIELDS.items():
            show(label, judged, partial(by_match, fields))
        show("search template", judged, by_template)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server")
    parser.add_argument("sites", nargs="*", help=f"files, or {', '.join(MANUALS)} (the default)")
    options = parser.parse_args()
    for name in options.sites or MANUALS:
        print(Path(name).name, flush=True)
        with judged_manual(name) if name in MANUALS else judged_collection(Path(name)) as judged:
            measure(judged, options.server)


if __name__ == "__main__":
    main()
