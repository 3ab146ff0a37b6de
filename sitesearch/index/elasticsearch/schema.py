"""Create an index on the server, and keep its mapping in step with the pages that are written."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import product

import elasticsearch

from sitesearch.config.environment import Environment
from sitesearch.config.logs import announce
from sitesearch.index.elasticsearch import bulk, mapping, search_template
from sitesearch.index.elasticsearch.analyzers import subfield_language
from sitesearch.index.elasticsearch.client import connect, create_index, translate_errors
from sitesearch.index.elasticsearch.field_types import FieldType
from sitesearch.index.elasticsearch.layout import Layout, TypeCounts, type_terms
from sitesearch.index.elasticsearch.queries import facet_counts
from sitesearch.model.document import Document
from sitesearch.model.errors import EngineRefused, EngineUnavailable

_MAPPING_ATTEMPTS = 5
_MAX_LANGUAGE_TAGS = 1000


class Schema:
    """The mappings and the search template of a collection."""

    def __init__(self, client: elasticsearch.Elasticsearch, prefix: str, collection: str) -> None:
        self._client, self._collection = client, collection
        self.alias = f"{prefix}-{collection}"

    def create(self, name: str) -> None:
        """Create a generation, with what the current one has mapped and still uses."""
        layout = Layout()
        # A rebuild is the remedy for a lost or damaged index, so it must not depend on that index.
        with suppress(elasticsearch.ApiError, EngineUnavailable):
            layout = self._inherited_layout()
        create_index(
            self._client, name, mapping.settings(), mapping.mapping(layout), mapping.BM25_SCALE
        )

    def read(self, target: str) -> tuple[str, Layout]:
        """Return the name and the layout of an index, or of the one that an alias points to.

        The layout serves only queries by hand. So an answer that shows no mapping, as a gateway's
        may not, counts as an empty one, and keeps no page from being written.
        """
        try:
            found = self._client.indices.get_mapping(index=target).body
        except elasticsearch.NotFoundError as missing:
            if missing.message == "index_not_found_exception":
                raise bulk.index_is_gone(target) from None
            raise
        for name, entry in found.items():
            if isinstance(entry, dict) and "mappings" in entry:
                return name, Layout.of(entry["mappings"])
        return target, Layout()

    def extend(self, target: str, documents: Sequence[Document]) -> Layout:
        """Map the documents' languages and custom fields, and return the layout that then holds.

        The server lets no field change its type. So of two writers that add the same name, one is
        refused, and goes by what the other has mapped.
        """
        name, first = self.read(target)
        layout = first
        for attempt in range(1, _MAPPING_ATTEMPTS + 1):
            if (wanted := layout.covering(documents)) == layout:
                break
            try:
                self._client.indices.put_mapping(index=name, properties=wanted.properties())
            except elasticsearch.BadRequestError:
                # Pages can do without one more language or custom field, but not without `title`.
                if attempt == _MAPPING_ATTEMPTS and not layout.title_analyzer:
                    raise
            layout = self.read(name)[1]
        if target == self.alias and layout.body_fields != first.body_fields:
            self.offer_template(layout)
        return layout

    def store_template(self, layout: Layout) -> None:
        """Store the search template, under the alias's name."""
        with translate_errors(self._client):
            try:
                self._client.put_script(id=self.alias, script=search_template.script(layout))
            except elasticsearch.AuthorizationException:
                raise EngineRefused(
                    "This login may not store a search template. Use one that has the cluster "
                    "privilege manage, or cluster:admin/script/put."
                ) from None

    def offer_template(self, layout: Layout) -> None:
        """Store the search template, or else tell the operator how to.

        It takes a cluster privilege, which indexing does not need and a login may lack.
        """
        try:
            self.store_template(layout)
        except (EngineRefused, EngineUnavailable) as error:
            if layout.body_fields:  # otherwise it is offered again with the first pages
                announce(
                    f"The search template {self.alias}, which only other programs use, was not "
                    f"updated. {error} To store it, run: "
                    f"sitesearch search-template --collection {self._collection}",
                    logging.WARNING,
                )

    def withdraw_template(self) -> None:
        """Delete the search template, if there is one and the server lets us."""
        with suppress(elasticsearch.ApiError):
            self._client.delete_script(id=self.alias)

    def has_outdated_types(self) -> bool:
        """Whether the pages have outgrown the type that a custom field got from its first ones."""
        name, layout = self.read(self.alias)
        return bool(layout.custom) and layout.has_outdated_types(self._count_pages(name, layout)[1])

    def _inherited_layout(self) -> Layout:
        name, layout = self.read(self.alias)
        return layout.inherited(*self._count_pages(name, layout))

    def _count_pages(self, name: str, layout: Layout) -> tuple[Counter[str], TypeCounts]:
        """Count an index's pages by language, and by the type of each mapped custom field."""
        terms = type_terms(product(layout.custom, FieldType))
        aggs = {"languages": {"field": "language", "missing": "", "size": _MAX_LANGUAGE_TAGS}}
        if terms:
            aggs["types"] = {"field": mapping.FIELD_TYPES, "include": [*terms], "size": len(terms)}
        self._client.indices.refresh(index=name)
        reply = self._client.search(
            index=name, size=0, aggs={key: {"terms": each} for key, each in aggs.items()}
        )
        counts = {key: facet_counts(each) for key, each in reply.get("aggregations", {}).items()}
        languages: Counter[str] = Counter()
        for tag, count in counts.get("languages", {}).items():
            languages[subfield_language(tag)] += count
        return languages, {terms[term]: count for term, count in counts.get("types", {}).items()}


def install_template(environment: Environment, collection: str) -> str:
    """Store a collection's search template or raise an error, and return the template's id."""
    with connect(environment) as client, translate_errors(client):
        schema = Schema(client, environment.index_prefix, collection)
        schema.store_template(schema.read(schema.alias)[1])
    return schema.alias
