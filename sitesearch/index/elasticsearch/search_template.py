"""The stored search template, with which any client of the server gets well-ranked public pages.

docs/elasticsearch.md lists its parameters, and docs/benchmarks.md says how its weights were fitted.
The visitor's text goes only into queries that have no syntax and a bounded number of clauses.
"""

import json

from sitesearch.index.analysis import Field
from sitesearch.index.elasticsearch import analyzers, mapping
from sitesearch.index.elasticsearch.layout import Layout
from sitesearch.index.elasticsearch.mapping import SEARCH_OBJECT
from sitesearch.index.elasticsearch.queries import BY_SCORE, Json

# For all languages together. A server may allow as few as 1,024 clauses in a query.
_MAX_STEM_CLAUSES = 700
_PASSAGE_LENGTH = 200
_TYPOS: Json = {"fuzziness": "AUTO:5,8", "prefix_length": 1, "max_expansions": 5}
_MARKS: Json = {"encoder": "html", "pre_tags": ["<mark>"], "post_tags": ["</mark>"]}
_SHOWN = ["url", "title", "description", "image", "language", "published_at", "fields"]

# Mustache that is not JSON by itself, by the text that stands in for it until the body is encoded.
# Every parameter is either inside quotes, where the server escapes it, or goes through `toJson`.
_SECTIONS = {
    "<groups>": '[{{#groups}}"{{.}}",{{/groups}}""]',
    "<filter>": "{{#filter}}{{#toJson}}filter{{/toJson}}{{/filter}}"
    '{{^filter}} {"match_all": {} } {{/filter}}',
}


def script(layout: Layout) -> Json:
    """Return the template for an index that has this layout, as the server stores it."""
    matches = [
        {"dis_max": {"queries": _by_language(layout) or [{"match_none": {}}]}},
        _match(mapping.OWN_NAMES, analyzers.NAME_ANALYZER, 1.2),
        _match(mapping.LINK_NAMES, analyzers.NAME_ANALYZER, 0.3),
        _match("body", analyzers.FUZZY_ANALYZER, 0.05, **_TYPOS),
        _match(f"{SEARCH_OBJECT}.{Field.LABEL_WORDS}", analyzers.FUZZY_ANALYZER, 0.05, **_TYPOS),
        # This finds a query of stop words alone, or of one Chinese character.
        _match("body", "standard", 0.01, kind="match_phrase"),
    ]
    same_inflection = [
        _match(f"{SEARCH_OBJECT}.{Field.WORDS}", analyzers.WORDS_ANALYZER, 0.1),
        _match(f"{SEARCH_OBJECT}.{Field.TITLE_WORDS}", analyzers.WORDS_ANALYZER, 0.2),
    ]
    readable = {"bool": {"should": [mapping.IS_PUBLIC, {"terms": {"groups": "<groups>"}}]}}
    query = {
        "must": {"bool": {"should": matches}},
        "should": same_inflection,
        "filter": [readable, "<filter>"],
    }
    prior = {"field": mapping.PRIOR, "missing": 1}
    body = {
        "query": {"function_score": {"query": {"bool": query}, "field_value_factor": prior}},
        "sort": BY_SCORE,
        "from": "{{from}}{{^from}}0{{/from}}",
        "size": "{{size}}{{^size}}10{{/size}}",
        "_source": _SHOWN,
        "highlight": _MARKS | {"fields": "<highlight>"},
    }
    # Indented, so that no two of JSON's braces stand side by side as Mustache's do.
    text = json.dumps(body, indent=0)
    # On long pages, finding the passages takes longer than the search. So it must be asked for.
    passage = '{ {{#highlight}} "body": ' + json.dumps(_passage(), indent=0) + " {{/highlight}} }"
    for stand_in, section in (_SECTIONS | {"<highlight>": passage}).items():
        text = text.replace(json.dumps(stand_in), section)
    return {"lang": "mustache", "source": text.replace("\n", " ")}


def _by_language(layout: Layout) -> list[Json]:
    """Return a query for each language, which searches that language's pages by their stems."""
    queries = []
    for language, body in sorted(layout.body_fields.items()):
        # Our own stems mostly equal the server's, and also cover the description, the custom
        # fields, and the parts of identifiers and compounds.
        weights = {
            body: 0.5,
            f"{SEARCH_OBJECT}.{Field.TEXT}": 0.5,
            f"title.{language}": 0.8,
            f"headings.{language}": 0.3,
        }
        words = _MAX_STEM_CLAUSES // len(weights) // len(layout.body_fields)
        words, analyzer = min(words, analyzers.MAX_QUERY_WORDS), analyzers.query_analyzer(language)
        signals = [_rarest_words(name, analyzer, weight, words) for name, weight in weights.items()]
        signals.append(_match(body, analyzer, 0.2, kind="match_phrase"))
        # A page in a language that came after the template was stored is open to all the queries.
        others = sorted(layout.body_fields.keys() - {language})
        codes = [code for each in others for code in analyzers.page_languages(each)]
        in_others = {"terms": {f"{SEARCH_OBJECT}.{Field.LANGUAGE}": codes}}
        queries.append({"bool": {"should": signals, "must_not": in_others}})
    return queries


def _rarest_words(field: str, analyzer: str, weight: float, count: int) -> Json:
    """Score as `match` does, but by at most `count` words. `match` fails on a very long text."""
    query = {"like": "{{query}}", "fields": [field], "analyzer": analyzer, "boost": weight}
    limits = {"min_term_freq": 1, "min_doc_freq": 1, "minimum_should_match": 1}
    return {"more_like_this": query | limits | {"max_query_terms": count}}


def _passage() -> Json:
    """Ask for one passage of the body as HTML, with the words marked in about the same form."""
    endings: Json = {"fuzziness": "AUTO:4,6", "prefix_length": 4, "max_expansions": 5}
    return {
        "highlight_query": _match("body", analyzers.WORDS_ANALYZER, 1, **endings),
        "number_of_fragments": 1,
        "fragment_size": _PASSAGE_LENGTH,
        "no_match_size": _PASSAGE_LENGTH,
    }


def _match(field: str, analyzer: str, weight: float, kind: str = "match", **more: object) -> Json:
    return {kind: {field: {"query": "{{query}}", "analyzer": analyzer, "boost": weight, **more}}}
