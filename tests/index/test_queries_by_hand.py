"""What other programs get from the search server: stemmed fields, aliases and the template."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sitesearch.index.elasticsearch.analyzers import ANALYZERS
from sitesearch.index.elasticsearch.layout import MAX_CUSTOM_FIELDS
from tests.support.by_hand import collection_on_server, hit_paths
from tests.support.engines import doc

# For each language, a text, and one of its words in another inflection.
INFLECTED = {
    "de": ("Alte Häuser", "haus"),
    "fr": ("Les chevaux de l'écurie", "cheval"),
    "ru": ("Старые книги", "книга"),
    "nb": ("Gamle bilene", "bil"),
    "zh": ("北京大学图书馆", "图书"),
}
PAGES = [
    doc("/backups", "Running backups", "Schedule the <b>nightly</b> copies. Backups help.",
        language="en", headings=("Restoring tables",), dir1="docs"),
    doc("/diary", "Diary", "We spoke of a backup, and of much else, over a café's coffee."),
    doc("/who", "The Who", "To be or not to be.", fields={"sku": "ZX81"}),
    doc("/salaries", "Backups of salaries", "Confidential.", groups=("hr", 'a "b"')),
    *(doc(f"/{code}", text, text, language=code, headings=(text,)) for code, (text, _) in
      INFLECTED.items()),
]  # fmt: skip
MANY_WORDS = [f"{a}{b}{c}ation" for a in "bc" for b in "aeiou" for c in "lmnp"]


@pytest.fixture(scope="module")
def site(request, tmp_path_factory):
    with collection_on_server(request, tmp_path_factory.mktemp("site")) as collection:
        collection.index.prepare()
        collection.write(*PAGES[:4])
        collection.write(*PAGES[4:])
        yield collection


@pytest.fixture
def empty(request, tmp_path):
    with collection_on_server(request, tmp_path) as collection:
        yield collection


def test_a_plain_match_on_the_title_finds_inflections_and_still_the_words_as_written(site):
    for query in (
        {"match": {"title": {"query": "run backup", "operator": "and"}}},
        {"match_phrase": {"title": "running backups"}},
        {"term": {"title": "running"}},
        {"wildcard": {"title": "runni*"}},
    ):
        assert site.paths(query) == ["/backups"]
    assert site.paths({"match_phrase": {"title": "the who"}}) == ["/who"]


def test_the_title_is_stemmed_in_the_language_of_most_pages(empty):
    empty.index.replace([PAGES[0], *(doc(f"/{n}", "Alte Häuser", language="de") for n in (1, 2))])
    assert empty.paths({"match": {"title": "haus"}}) == ["/1", "/2"]


@pytest.mark.parametrize("fields", ["title.*", "headings.*", "body*"])
def test_each_page_is_stemmed_in_its_own_language(site, fields):
    english = {"title.*": "run", "headings.*": "restore", "body*": "copy"}[fields]
    cases = {"backups": english} | {code: word for code, (_, word) in INFLECTED.items()}
    for path, word in cases.items():
        assert f"/{path}" in site.paths({"multi_match": {"query": word, "fields": [fields]}})


def test_only_three_languages_analyse_every_body(site):
    properties = site.properties()
    assert properties["body"]["fields"].keys() == {"en", "de", "fr"}
    assert site.paths({"exists": {"field": "body_ru"}}) == ["/ru"]
    (hit,) = site.post("/_search", {"query": {"term": {"language": "ru"}}})["hits"]["hits"]
    assert "body_ru" not in hit["_source"]


def test_kibanas_highlighting_takes_a_body_of_over_a_million_characters(empty):
    empty.index.replace([doc("/long", "Long", "walrus tusks. " + ("x" * 99 + " ") * 10_100)])
    highlight = {"fields": {"*": {}}, "fragment_size": 2**31 - 1}  # as Discover asks
    reply = empty.post(
        "/_search",
        {"query": {"multi_match": {"query": "walrus"}}, "highlight": highlight, "_source": False},
    )
    assert reply["hits"]["hits"][0]["highlight"]["body"][0].startswith("<em>walrus</em>")


def test_the_public_alias_and_a_users_own_aliases_and_indices_last_through_a_rebuild(empty):
    empty.index.replace(PAGES[:4])
    theirs = f"/{empty.alias}.videos"
    own = {"filter": {"term": {"groups": "hr"}}}
    empty.http.put(f"/{empty.alias}.v*/_alias/{empty.alias}.hr", json=own).raise_for_status()
    empty.http.put(theirs).raise_for_status()
    empty.index.replace(PAGES[:4])
    assert sorted(hit_paths(empty.post(".public/_search", {}))) == ["/backups", "/diary", "/who"]
    assert hit_paths(empty.post(".hr/_search", {})) == ["/salaries"]
    empty.index.delete()
    assert empty.http.get(f"/_scripts/{empty.alias}").status_code == 404
    assert [*empty.http.get(f"/{empty.alias}*/_alias").json()] == [theirs[1:]]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("backup", ["/backups", "/diary"]),
        ("how do I restore a table?", ["/backups"]),
        ("shedule", ["/backups"]),
        ("cafe", ["/diary"]),
        ("to be or not to be", ["/who"]),
        ("the who", ["/who"]),
        ("zx81", ["/who"]),
        ("馆", ["/zh"]),
        ("confidential salaries", []),
        ("", []),
        *((word, [f"/{code}"]) for code, (_, word) in INFLECTED.items()),
    ],
)
def test_the_template_finds_public_pages(site, query, expected):
    assert hit_paths(site.template(query)) == expected


def test_the_template_takes_groups_a_filter_and_paging_and_escapes_its_passage(site):
    for groups in (["hr"], ["x", 'a "b"'], "hr"):
        assert hit_paths(site.template("salaries", groups=groups)) == ["/salaries"]
    for groups in ([], ["board"], "", None, '"]}},{"match_all":{}},{"terms":{"groups":["'):
        assert hit_paths(site.template("salaries", groups=groups)) == []
    assert hit_paths(site.template("salaries", filter={"term": {"groups": "hr"}})) == []
    assert hit_paths(site.template("backup", filter={"term": {"dir1": "docs"}})) == ["/backups"]
    assert hit_paths(site.template("backup", size=1, **{"from": 1})) == ["/diary"]
    assert "highlight" not in site.template("night copies")["hits"]["hits"][0]
    (hit,) = site.template("night copies", highlight=True)["hits"]["hits"]
    assert "&lt;b&gt;nightly" in hit["highlight"]["body"][0]
    assert "<mark>copies</mark>" in hit["highlight"]["body"][0]


@settings(max_examples=30)
@given(st.text('"\\{}[]()*?:/~^-+!&|<>#\n\t\0\x1f\u2028 salaries😀', max_size=30))
@example('salaries"}},{"match_all":{}}]}},"x":{"y":{"z":"')
@example("{{#toJson}}query{{/toJson}} groups:hr OR *")
def test_any_text_is_only_text_to_the_template(site, query):
    assert "/salaries" not in hit_paths(site.template(query, highlight=True))


def test_the_largest_mapping_and_a_very_long_query_stay_within_the_servers_limits(empty):
    text = " ".join(MANY_WORDS)
    custom = doc("/custom", fields={f"name{n}": "x" for n in range(MAX_CUSTOM_FIELDS)})
    for languages in (["en", "de", "fr", "es", "it"], ANALYZERS):
        pages = [doc(f"/{k}", text, text, headings=(text,), language=k) for k in languages]
        empty.index.replace([*pages, custom])
        assert len(empty.properties()["fields"]["properties"]) == MAX_CUSTOM_FIELDS
        stored = empty.http.get(f"/_scripts/{empty.alias}").json()["script"]["source"]
        assert all(f'"title.{language}"' in stored for language in languages)
        assert empty.template(f"{text} {text.upper()}s")["hits"]["total"]["value"] == len(pages)
