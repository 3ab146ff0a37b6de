"""The `Index` interface on Elasticsearch or OpenSearch.

Each rebuild makes a new index on the server, called a generation. A collection is an alias that
points to its current generation.
"""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

import elasticsearch

from sitesearch.config.environment import Environment
from sitesearch.index import generations
from sitesearch.index.batches import batches
from sitesearch.index.clauses import Clause, IndexQuery, Term
from sitesearch.index.elasticsearch import bulk, mapping
from sitesearch.index.elasticsearch.client import (
    connect,
    error_for_status,
    server_url,
    translate_errors,
)
from sitesearch.index.elasticsearch.layout import Layout
from sitesearch.index.elasticsearch.queries import Json, search_body
from sitesearch.index.elasticsearch.reader import ACROSS_SHARDS, Reader
from sitesearch.index.elasticsearch.schema import Schema
from sitesearch.index.flags import VariantEntry
from sitesearch.index.interface import (
    NO_DIGESTS,
    Digests,
    Index,
    IndexStatistics,
    Results,
    WriteFailure,
)
from sitesearch.model.document import Document, page_id
from sitesearch.model.errors import EngineRefused

_SEARCH_TIMEOUT = 10
_BATCH_CHARACTERS = 4_000_000
_BACKOFF_SECONDS = (0.5, 1, 2, 4, 8, 16)
_DOCUMENTS_PER_REPLY, _DIGESTS_PER_REPLY = 200, 5000
_JSON = "application/json"


class ElasticsearchIndex(Index):
    """A collection's index on the server. `Index` documents the public methods."""

    def __init__(self, environment: Environment, collection: str) -> None:
        self._client = connect(environment)
        self._search_client = self._client.options(request_timeout=_SEARCH_TIMEOUT)
        self._reader = Reader(self._search)
        self._schema = Schema(self._client, environment.index_prefix, collection)
        self._alias = self._schema.alias

    @property
    def location(self) -> str:
        return f"{server_url(self._client)}/{self._alias}"

    def identity(self) -> str:
        with translate_errors(self._client):
            return " ".join(self._current_generations())

    def write(
        self, documents: Sequence[Document], deletions: Sequence[str], digests: Digests = NO_DIGESTS
    ) -> list[WriteFailure]:
        with translate_errors(self._client):
            layout = self._schema.extend(self._alias, documents) if documents else Layout()
            return bulk.send(
                self._client, self._alias, documents, deletions, digests, layout, is_alias=True
            )

    def refresh(self) -> None:
        with translate_errors(self._client):
            self._client.indices.refresh(index=self._alias, ignore_unavailable=True)

    def replace(
        self, documents: Iterable[Document], digests: Digests = NO_DIGESTS, owner: str = ""
    ) -> tuple[str, list[WriteFailure]]:
        name = f"{self._alias}.{generations.new_name(owner)}"
        indices = self._client.indices
        # What cannot be deleted now is deleted by the next rebuild.
        best_effort = suppress(elasticsearch.ApiError, elasticsearch.TransportError)
        with translate_errors(self._client):
            self._remove_other_generations()
            try:
                self._schema.create(name)
                refusals = []
                for batch in batches(documents, _BATCH_CHARACTERS):
                    refusals += self._write_with_retries(name, batch, digests)
                indices.refresh(index=name)
            except BaseException:
                # Only this one, because a process that has taken over the lock may build another.
                with best_effort:
                    indices.delete(index=name, ignore_unavailable=True)
                raise
            self._move_aliases(name)
            with best_effort:
                self._remove_other_generations()
            with best_effort:
                self._schema.offer_template(self._schema.read(name)[1])
        return name, refusals

    def has_outdated_types(self) -> bool:
        with translate_errors(self._client):
            return bool(self.identity()) and self._schema.has_outdated_types()

    def delete(self) -> None:
        with translate_errors(self._client):
            for name in self._list_generations():
                if self._is_generation(name):
                    self._client.indices.delete(index=name, ignore_unavailable=True)
            self._schema.withdraw_template()

    def documents(self) -> Iterator[Document]:
        hits = self._scroll({"size": _DOCUMENTS_PER_REPLY, "_source": mapping.DOCUMENT_SOURCE})
        return (mapping.from_source(hit["_source"]) for hit in hits)

    def digests(self, id_prefix: str = "") -> Digests:
        ours = {"prefix": {mapping.DIGEST: id_prefix}}
        # A document that was written or updated by another program has no digest.
        others = {"bool": {"must_not": {"exists": {"field": mapping.DIGEST}}}}
        body = {
            "size": _DIGESTS_PER_REPLY,
            "query": {"bool": {"should": [ours, others]}},
            "_source": False,
            "docvalue_fields": [mapping.DIGEST],
        }
        return {
            hit["_id"]: hit.get("fields", {}).get(mapping.DIGEST, [""])[0].partition(":")[2]
            for hit in self._scroll(body)
            if hit["_id"].startswith(id_prefix)
        }

    def count(self) -> int:
        return self.statistics(()).page_count

    def search(self, index_query: IndexQuery) -> Results:
        return self._reader.search(index_query)

    def best_ids(self, clause: Clause, limit: int) -> dict[str, float]:
        return self._reader.best_ids(clause, limit)

    def variants(self, clause: Clause, limit: int) -> list[VariantEntry]:
        return self._reader.variants(clause, limit)

    def statistics(self, terms: Sequence[Term], hidden: Clause | None = None) -> IndexStatistics:
        return self._reader.statistics(terms, hidden)

    def fuzzy_words(self, word: str, max_edits: int, hidden: Clause | None = None) -> set[str]:
        return self._reader.fuzzy_words(word, max_edits, hidden)

    def describe(self, index_query: IndexQuery) -> str:
        body = json.dumps(search_body(index_query), ensure_ascii=False)
        return f"POST /{self._alias}/_search?search_type={ACROSS_SHARDS}\n{body}"

    def close(self) -> None:
        self._client.close()

    def _scroll(self, body: Json) -> Iterator[Json]:
        """Yield every hit of a search, in no order."""
        with translate_errors(self._client):
            reply = self._search(body | {"sort": "_doc"}, scroll="5m")
            while reply and reply["hits"]["hits"]:
                yield from reply["hits"]["hits"]
                reply = self._client.scroll(scroll_id=reply["_scroll_id"], scroll="5m").body
            if reply:
                self._client.options(ignore_status=404).clear_scroll(scroll_id=reply["_scroll_id"])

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

    def _write_with_retries(
        self, name: str, documents: Sequence[Document], digests: Digests
    ) -> list[WriteFailure]:
        """Write documents to a new generation, and return the permanent failures.

        Temporary failures are retried with backoff, and raise in the end. Otherwise an overloaded
        server could cause a complete index to be replaced by one that lacks documents.
        """
        permanent, layout = [], self._schema.extend(name, documents)
        for pause in _BACKOFF_SECONDS:
            refusals = bulk.send(self._client, name, documents, (), digests, layout, is_alias=False)
            permanent += [refusal for refusal in refusals if not refusal.temporary]
            to_retry = {refusal.id: refusal.message for refusal in refusals if refusal.temporary}
            if not to_retry:
                return permanent
            documents = [document for document in documents if page_id(document.url) in to_retry]
            time.sleep(pause)
        raise error_for_status(self._client, 429, to_retry.popitem()[1])

    def _move_aliases(self, name: str) -> None:
        """Move the collection's aliases to a new generation, in one step.

        They are its own, the one for its public pages, and any `<alias>.NAME` that a user added.
        """
        actions, aliases = [], {}
        for index, own in self._list_generations().items():
            for alias, definition in own.items():
                if alias.partition(".")[0] == self._alias:
                    actions.append({"remove": {"index": index, "alias": alias}})
                    aliases[alias] = definition
        aliases |= {self._alias: {}, f"{self._alias}.public": {"filter": mapping.IS_PUBLIC}}
        actions += [{"add": {"index": name, "alias": k, **v}} for k, v in aliases.items()]
        self._client.indices.update_aliases(actions=actions)

    def _list_generations(self) -> dict[str, Json]:
        """Return the name of each generation, with the aliases that point to it."""
        found = self._search_client.indices.get_alias(
            index=[self._alias, f"{self._alias}.v*"], ignore_unavailable=True
        ).body
        if not all(isinstance(entry, dict) and "aliases" in entry for entry in found.values()):
            raise error_for_status(self._client, 200, "")
        if self._alias in found:
            raise EngineRefused(
                f"{self.location} is an index that sitesearch did not make. "
                "Delete it, or set SITESEARCH_INDEX_PREFIX to another name."
            )
        # The pattern also finds a user's own `<alias>.videos`, or the index behind such an alias.
        return {
            name: entry["aliases"]
            for name, entry in found.items()
            if self._is_generation(name) or self._alias in entry["aliases"]
        }

    def _is_generation(self, name: str) -> bool:
        alias, _, rest = name.partition(".")  # no prefix and no collection's name has a dot
        return alias == self._alias and generations.is_name(rest)

    def _current_generations(self) -> list[str]:
        return sorted(name for name, own in self._list_generations().items() if self._alias in own)

    def _remove_other_generations(self) -> None:
        for name, aliases in self._list_generations().items():
            if self._alias not in aliases:
                self._client.indices.delete(index=name, ignore_unavailable=True)
