"""OpenSearch with no tuning: a `multi_match` on title and body, with the language's analyzer."""

import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from sitesearch.index.tokenizer import language_code, snowball_name, stemmer_name

_ANALYZERS = {"ja": "cjk", "ko": "cjk", "zh": "cjk", "th": "thai"}


@contextmanager
def plain_index(
    server: str, documents: dict[str, dict[str, Any]]
) -> Iterator[Callable[[str], list[str]]]:
    """Index the documents, given by path, and yield a function from a query to the top paths."""
    languages = Counter(language_code(document["language"]) for document in documents.values())
    language = languages.most_common(1)[0][0]
    analyzer = _ANALYZERS.get(language, snowball_name(stemmer_name(language)))
    text = {"type": "text", "analyzer": analyzer}
    index = f"/plain-{uuid.uuid4().hex[:8]}"

    def find(query: str) -> list[str]:
        match = {"multi_match": {"query": query, "fields": ["title", "body"]}}
        reply = http.post(f"{index}/_search", json={"query": match, "_source": ["path"]})
        return [hit["_source"]["path"] for hit in reply.raise_for_status().json()["hits"]["hits"]]

    with httpx.Client(base_url=server, trust_env=False, timeout=60) as http:
        mappings = {"dynamic": False, "properties": {"title": text, "body": text}}
        http.put(index, json={"mappings": mappings}).raise_for_status()
        try:
            for path, document in documents.items():
                source = {"path": path, "title": document["title"], "body": document["body"]}
                http.post(f"{index}/_doc", json=source).raise_for_status()
            http.post(f"{index}/_refresh").raise_for_status()
            yield find
        finally:
            http.delete(index)
