"""Translate clauses into the query DSL that Elasticsearch 8, 9 and OpenSearch share."""

import math
from fractions import Fraction
from typing import Any, assert_never

from sitesearch.index.clauses import (
    Bool,
    Boost,
    Clause,
    ConstantScore,
    DisMax,
    IndexQuery,
    MatchAll,
    Phrase,
    Prefix,
    Term,
    TermSet,
)
from sitesearch.index.doc_values import CUSTOM_PREFIX
from sitesearch.index.elasticsearch.mapping import (
    DOCUMENT_SOURCE,
    PRIOR,
    SEARCH_OBJECT,
    TITLE_ORDER,
)
from sitesearch.model.query import DATE_FIELDS, FACET_VALUES, Filter, Range, Sort

Json = dict[str, Any]

# The URL breaks ties, which would otherwise fall differently on each shard and replica.
BY_SCORE = ["_score", "url"]
_FARTHEST_DATE = 2.5e11  # seconds


def search_body(index_query: IndexQuery) -> Json:
    """Return the body of the `_search` request for a query."""
    query = translate(index_query.clause)
    body: Json = {"from": index_query.offset, "size": index_query.limit, "track_total_hits": True}
    body["_source"] = DOCUMENT_SOURCE
    if index_query.facets:
        body["aggs"] = {str(n): _facet(field) for n, field in enumerate(index_query.facets)}
    if index_query.sort:
        return body | {"query": query, "sort": [_sort(index_query.sort), "url"]}
    if index_query.boosts:
        factors = [{"filter": translate(c), "weight": factor} for c, factor in index_query.boosts]
        query = {"function_score": {"query": query, "functions": factors, "score_mode": "first"}}
    prior = {"field": PRIOR, "missing": 1}
    query = {"function_score": {"query": query, "field_value_factor": prior}}
    return body | {"query": query, "sort": BY_SCORE}


def facet_counts(aggregation: Json) -> dict[str, int]:
    """Return the count of each value in a terms aggregation, however deeply it is nested."""
    while "buckets" not in aggregation:
        aggregation = aggregation["it"]
    return {bucket["key"]: bucket["doc_count"] for bucket in aggregation["buckets"]}


def translate(clause: Clause) -> Json:
    match clause:
        case Term(field, text, weight):
            return {"term": {f"{SEARCH_OBJECT}.{field}": {"value": text, "boost": weight}}}
        case TermSet(field, texts):
            return {"terms": {f"{SEARCH_OBJECT}.{field}": texts, "boost": 0}}
        case ConstantScore(inner, score):
            return {"constant_score": {"filter": translate(inner), "boost": score}}
        case Boost(inner, factor):
            return {"bool": {"must": translate(inner), "boost": factor}}
        case DisMax(clauses):
            queries = [translate(each) for each in clauses]
            return {"dis_max": {"queries": queries}} if queries else {"match_none": {}}
        case Bool(must, should, must_not, min_should):
            groups = {"must": must, "should": should, "must_not": must_not}
            translated = {k: [translate(c) for c in group] for k, group in groups.items()}
            return {"bool": {**translated, "minimum_should_match": 0 if must else min_should}}
        case Phrase(field, texts, weight):
            phrase = {"query": " ".join(texts), "boost": weight}
            return {"match_phrase": {f"{SEARCH_OBJECT}.{field}": phrase}}
        case Prefix(field, text):
            return {"prefix": {f"{SEARCH_OBJECT}.{field}": text}}
        case MatchAll():
            return {"match_all": {}}
        case Filter(name, values) if name.startswith(CUSTOM_PREFIX):
            return _nested(name, {"terms": {"custom.value": values}})
        case Filter(name, values):
            return {"terms": {_keyword_field(name): values}}
        case Range():
            return _range(clause)
        case _:
            assert_never(clause)


def _range(bounds: Range) -> Json:
    given = {"gte": bounds.low, "lte": bounds.high}
    limits = {sign: bound for sign, bound in given.items() if bound is not None}
    if bounds.field.startswith(CUSTOM_PREFIX):
        compared = "custom.local_time" if bounds.local else "custom.number"
        return _nested(bounds.field, {"range": {compared: limits}})
    if bounds.local and bounds.field in DATE_FIELDS:
        return {"range": {f"{SEARCH_OBJECT}.local_{bounds.field}": limits}}
    dates: Json = {"format": "epoch_millis"}
    if bounds.low is not None:
        dates["gte"] = math.ceil(_milliseconds(bounds.low))
    if bounds.high is not None:
        dates["lte"] = math.floor(_milliseconds(bounds.high))
    return {"range": {bounds.field: dates}} if bounds.field in DATE_FIELDS else {"match_none": {}}


def _milliseconds(seconds: float) -> Fraction:
    """Convert seconds exactly, since rounding could make an exclusive bound inclusive."""
    return Fraction(max(-_FARTHEST_DATE, min(seconds, _FARTHEST_DATE))) * 1000


def _facet(field: str) -> Json:
    if not field.startswith(CUSTOM_PREFIX):
        return {"terms": {"field": _keyword_field(field), "size": FACET_VALUES}}
    values = {"terms": {"field": "custom.value", "size": FACET_VALUES}}
    named = {"filter": _name_filter(field), "aggs": {"it": values}}
    return {"nested": {"path": "custom"}, "aggs": {"it": named}}


def _sort(sort: Sort) -> Json:
    order = {"order": "desc" if sort.descending else "asc"}
    if sort.field.startswith(CUSTOM_PREFIX):
        return {
            "custom.order": order
            | {"nested": {"path": "custom", "filter": _name_filter(sort.field)}}
        }
    return {TITLE_ORDER if sort.field == "title" else sort.field: order}


def _nested(field: str, query: Json) -> Json:
    """Match pages in which a value of the custom field matches `query`."""
    return {
        "nested": {"path": "custom", "query": {"bool": {"filter": [_name_filter(field), query]}}}
    }


def _name_filter(field: str) -> Json:
    return {"term": {"custom.name": field.removeprefix(CUSTOM_PREFIX)}}


def _keyword_field(field: str) -> str:
    return "title.keyword" if field == "title" else field
