"""The `Index` interface on Elasticsearch or OpenSearch.

Each rebuild makes a new index on the server, called a generation. A collection is an alias that
points to its current generation.
"""

import secrets
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

import elasticsearch

from sitesearch.config.environment import Environment
from sitesearch.index.analysis import FORMAT, Field
from sitesearch.index.batches import batches
from sitesearch.index.clauses import IndexQuery, Term
from sitesearch.index.elasticsearch import bulk, mapping
from sitesearch.index.elasticsearch.client import (
    connect,
    error_for_status,
    server_url,
    translate_errors,
)
from sitesearch.index.elasticsearch.queries import Json, facet_counts, search_body, translate
from sitesearch.index.interface import IndexStatistics, Results, WriteFailure
from sitesearch.index.tokenizer import stemmer_name
from sitesearch.model.document import Document, page_id
from sitesearch.model.errors import EngineRefused

_SEARCH_TIMEOUT = 10
_BATCH_CHARACTERS = 4_000_000
_BACKOFF_SECONDS = (0.5, 1, 2, 4, 8, 16)
_TERMS_COUNTED_EXACTLY = 24
_SCROLL_SIZE = 200
_JSON = "application/json"


class ElasticsearchIndex:
    """A collection's index on the server. `Index` documents the public methods."""

    def __init__(self, environment: Environment, collection: str) -> None:
        self._client = connect(environment)
        self._search_client = self._client.options(request_timeout=_SEARCH_TIMEOUT)
        self._alias = f"{environment.index_prefix}-{collection}"
        # No collection's name has a dot, so this never matches another collection's index.
        self._generation_prefix = f"{self._alias}.v"

    @property
    def location(self) -> str:
        return f"{server_url(self._client)}/{self._alias}"

    def prepare(self) -> str:
        with translate_errors(self._client):
            current = [name for name, is_current in self._list_generations().items() if is_current]
        if len(current) == 1 and current[0].startswith(f"{self._generation_prefix}{FORMAT}-"):
            return current[0]
        return self.replace(())[0]

    def write(self, documents: Sequence[Document], deletions: Sequence[str]) -> list[WriteFailure]:
        with translate_errors(self._client):
            return bulk.send(self._client, self._alias, documents, deletions, is_alias=True)

    def refresh(self) -> None:
        with translate_errors(self._client):
            self._client.indices.refresh(index=self._alias, ignore_unavailable=True)

    def replace(self, documents: Iterable[Document]) -> tuple[str, list[WriteFailure]]:
        name = f"{self._generation_prefix}{FORMAT}-{secrets.token_hex(6)}"
        indices = self._client.indices
        with translate_errors(self._client):
            self._remove_other_generations()
            try:
                indices.create(index=name, settings=mapping.SETTINGS, mappings=mapping.MAPPING)
                refusals = []
                for batch in batches(documents, _BATCH_CHARACTERS):
                    refusals += self._write_with_retries(name, batch)
                indices.refresh(index=name)
                old = [
                    index for index, is_current in self._list_generations().items() if is_current
                ]
                indices.update_aliases(
                    actions=[
                        *({"remove": {"index": index, "alias": self._alias}} for index in old),
                        {"add": {"index": name, "alias": self._alias}},
                    ]
                )
            finally:
                with suppress(elasticsearch.ApiError, elasticsearch.TransportError):
                    self._remove_other_generations()  # if this fails, the next rebuild removes them
        return name, refusals

    def documents(self) -> Iterator[Document]:
        with translate_errors(self._client):
            reply = self._search({"size": _SCROLL_SIZE, "sort": "_doc"}, scroll="5m")
            while reply and reply["hits"]["hits"]:
                yield from (mapping.from_source(hit["_source"]) for hit in reply["hits"]["hits"])
                reply = self._client.scroll(scroll_id=reply["_scroll_id"], scroll="5m").body
            if reply:
                self._client.options(ignore_status=404).clear_scroll(scroll_id=reply["_scroll_id"])

    def count(self) -> int:
        return self.statistics(()).page_count

    def search(self, index_query: IndexQuery) -> Results:
        if not (reply := self._search(search_body(index_query))):
            return Results()
        return Results(
            reply["hits"]["total"]["value"],
            [(h["_score"] or 0, mapping.from_source(h["_source"])) for h in reply["hits"]["hits"]],
            {
                f: facet_counts(reply["aggregations"][str(n)])
                for n, f in enumerate(index_query.facets)
            },
        )

    def statistics(self, terms: Sequence[Term]) -> IndexStatistics:
        exact = 0 < len(terms) <= _TERMS_COUNTED_EXACTLY
        aggs: Json = {"languages": {"terms": {"field": "language", "missing": "", "size": 300}}}
        if exact:
            aggs["terms"] = {"filters": {"filters": [translate(term) for term in terms]}}
        if not (reply := self._search({"size": 0, "track_total_hits": True, "aggs": aggs})):
            return IndexStatistics(0, {}, [0] * len(terms))
        found, pages = reply["aggregations"], reply["hits"]["total"]["value"]
        if exact:
            counts = [bucket["doc_count"] for bucket in found["terms"]["buckets"]]
        else:
            counts = [min(count, pages) for count in self._approximate_doc_freqs(terms)]
        stemmers: Counter[str] = Counter()
        for language, count in facet_counts(found["languages"]).items():
            stemmers[stemmer_name(language)] += count
        return IndexStatistics(pages, stemmers, counts)

    def fuzzy_words(self, word: str, max_edits: int) -> set[str]:
        term = {
            "field": f"{mapping.SEARCH_OBJECT}.{Field.WORDS}",
            "max_edits": max_edits,
            "prefix_length": 0,
            "min_word_length": 2,
            "size": 12,
            "sort": "frequency",
            "suggest_mode": "always",
        }
        reply = self._search({"size": 0, "suggest": {"it": {"text": word, "term": term}}})
        entries = reply["suggest"]["it"] if reply else ()
        return {option["text"] for entry in entries for option in entry["options"]}

    def close(self) -> None:
        self._client.close()

    def _approximate_doc_freqs(self, terms: Sequence[Term]) -> list[int]:
        """Read document frequencies from the term dictionary.

        This is quick for any number of terms, but the counts include deleted pages.
        """
        if not terms:
            return []
        page = {
            f: " ".join(t.text for t in terms if t.field == f) for f in {t.field for t in terms}
        }
        reply = self._read(
            "_termvectors", {"doc": {mapping.SEARCH_OBJECT: page}}, term_statistics="true"
        )
        vectors = reply["term_vectors"] if reply else {}
        known = {
            field: vectors.get(f"{mapping.SEARCH_OBJECT}.{field}", {}).get("terms", {})
            for field in page
        }
        return [known[term.field].get(term.text, {}).get("doc_freq", 0) for term in terms]

    def _search(self, body: Json, **parameters: str) -> Json | None:
        reply = self._read("_search", body, allow_partial_search_results="false", **parameters)
        if reply is not None and "hits" not in reply:
            raise error_for_status(self._client, 200, "")
        return reply

    def _read(self, endpoint: str, body: Json, **parameters: str) -> Json | None:
        """Send a read request to the alias. Return the reply, or None if there is no index."""
        path, headers = f"/{self._alias}/{endpoint}", {"accept": _JSON, "content-type": _JSON}
        request = partial(
            self._search_client.perform_request, "POST", path, params=parameters, headers=headers
        )
        with translate_errors(self._client):
            try:
                return dict(request(body=body).body)
            except elasticsearch.ApiError as error:
                if error.meta.status not in (404, 503):
                    raise
            # Try once more: a rebuild may have deleted the old generation just as this request
            # began to read it.
            try:
                return dict(request(body=body).body)
            except elasticsearch.NotFoundError as missing:
                if missing.message == "index_not_found_exception":
                    return None
                raise

    def _write_with_retries(self, name: str, documents: Sequence[Document]) -> list[WriteFailure]:
        """Write documents to a new generation, and return the permanent failures.

        Temporary failures are retried with backoff, and raise in the end. Otherwise an overloaded
        server could cause a complete index to be replaced by one that lacks documents.
        """
        permanent = []
        for pause in _BACKOFF_SECONDS:
            refusals = bulk.send(self._client, name, documents, is_alias=False)
            permanent += [refusal for refusal in refusals if not refusal.temporary]
            to_retry = {refusal.id: refusal.message for refusal in refusals if refusal.temporary}
            if not to_retry:
                return permanent
            documents = [document for document in documents if page_id(document.url) in to_retry]
            time.sleep(pause)
        raise error_for_status(self._client, 429, to_retry.popitem()[1])

    def _list_generations(self) -> dict[str, bool]:
        """Return the name of each generation, and whether the alias points to it."""
        found = self._client.indices.get_alias(
            index=[self._alias, f"{self._generation_prefix}*"], ignore_unavailable=True
        ).body
        if not all(isinstance(entry, dict) and "aliases" in entry for entry in found.values()):
            raise error_for_status(self._client, 200, "")
        if self._alias in found:
            raise EngineRefused(
                f"{self.location} is an index that sitesearch did not make. "
                "Delete it, or set SITESEARCH_INDEX_PREFIX to another name."
            )
        return {name: self._alias in entry["aliases"] for name, entry in found.items()}

    def _remove_other_generations(self) -> None:
        for name, is_current in self._list_generations().items():
            if not is_current:
                self._client.indices.delete(index=name, ignore_unavailable=True)
