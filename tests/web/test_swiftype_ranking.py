"""Swiftype's options that change what matches and in which order, and its highlights."""

import json
import math

import pytest

from sitesearch.model.access import Visitor
from sitesearch.model.collection import Tuning
from sitesearch.model.document import Section
from sitesearch.model.query import BadRequest
from sitesearch.search import value_boosts
from sitesearch.search.value_boosts import RESCORED
from sitesearch.web.swiftype.options import SwiftypeOptions
from sitesearch.web.swiftype.records import swiftype_response
from tests.support.engines import ENGINES, SITE, UNTUNED, doc, indexed_corpus

POSTS = RESCORED * 2 + 30
DOCUMENTS = [
    doc("/title", "Running otters", "A day by the river.", fields={"votes": 2, "rank": 0.5}),
    doc("/body", "River", "We saw otters running.", fields={"votes": 50, "rank": 4}),
    doc("/both", "Otters", "They keep running.", fields={"votes": "many"}),
    doc(
        "/author",
        "Poems",
        "Verses.",
        fields={"author": "Ann Otter", "tags": ["verse", "otters & <co>"], "price": 9.5, "left": 0},
    ),
    doc("/heading", "Zoo", "Otters\nFed at ten.", headings=("Otters",),
        sections=(Section("Otters", "otters", 0, 2),), fields={"external_id": "zoo-1"}),
    doc("/secret", "Otters", "Hidden.", fields={"votes": 9000, "notes": "x"}, groups=("staff",)),
    doc("/release", "Release 14.2.1", "Out now."),
    doc("/upgrade", "Upgrading", "Install 14.2 first."),
    # The more votes a post has, the longer it is, and so the lower its plain score.
    *(doc(f"/post/{n}", "Post", "heron " + "word " * n, fields={"votes": n}) for n in range(POSTS)),
]  # fmt: skip


@pytest.fixture(scope="module", params=ENGINES)
def corpus(request, tmp_path_factory):
    with indexed_corpus(request, tmp_path_factory, DOCUMENTS) as indexed:
        yield indexed


def records(corpus, q, *, suggest=False, tuning=UNTUNED, page=1, per_page=20, **by_type):
    body = {name: {"page": value} for name, value in by_type.items()}
    options = SwiftypeOptions(
        f"q={q}&page={page}&per_page={per_page}".encode(), json.dumps(body).encode()
    )
    find = corpus.searcher.suggest if suggest else corpus.searcher.search
    answer = find(options.search_request(), tuning, Visitor())
    return swiftype_response(answer, options)["records"]["page"]


def paths(corpus, q, **options):
    return [record["url"].removeprefix(SITE) for record in records(corpus, q, **options)]


@pytest.mark.parametrize(
    ("q", "fields", "found"),
    [
        ("otter", ["title"], {"/title", "/both"}),
        ('"running otters"', ["title"], {"/title"}),
        ("otter -running", ["title"], {"/both"}),
        ("otter", ["author"], {"/author"}),
        ("otter", ["sections", "tags^2"], {"/heading", "/author"}),
        ("poems ann", ["title", "author"], {"/author"}),
        ("verses", ["title"], set()),
        ("otter", ["title", "url"], {"/title", "/both"}),
        ("otter", ["title", "content"], {"/title", "/body", "/both", "/author", "/heading"}),
        ("otter", ["notes"], {"/title", "/body", "/both", "/author", "/heading"}),
        ("14.2", ["title"], {"/release"}),
        ("otter", ["title", "body"], {"/title", "/body", "/both", "/author", "/heading"}),
    ],
)
def test_search_fields_keep_the_matches_to_those_fields(corpus, q, fields, found):
    assert set(paths(corpus, q, search_fields=fields)) == found


@pytest.mark.parametrize(
    ("q", "fields", "found"),
    [
        ("runni", ["title"], {"/title"}),
        ("ot", ["author"], {"/author"}),
        ("ann ott", ["author"], {"/author"}),
        ("otters", ["sections"], {"/heading"}),
    ],
)
def test_search_fields_hold_for_suggestions(corpus, q, fields, found):
    assert set(paths(corpus, q, search_fields=fields, suggest=True)) == found


def test_the_weights_of_search_fields_change_the_order(corpus):
    for fields, first in [
        (["title^10", "body"], {"/title", "/both"}),
        (["title", "author^10", "body"], {"/author"}),
        (["title", "sections^10", "body"], {"/heading"}),
    ]:
        assert paths(corpus, "otter", search_fields=fields)[0] in first


@pytest.mark.parametrize(
    ("field", "function", "factor"),
    [
        ("votes", "logarithmic", math.log(50)),
        ("votes", "linear", 50),
        ("rank", "exponential", math.exp(4)),
    ],
)
def test_a_functional_boost_multiplies_the_score(corpus, field, function, factor):
    plain = {each["url"]: each["_score"] for each in records(corpus, "otter")}
    boosted = records(corpus, "otter", functional_boosts={field: function})
    assert next(iter(plain)) != boosted[0]["url"] == f"{SITE}/body"
    assert boosted[0]["_score"] == pytest.approx(plain[f"{SITE}/body"] * factor, rel=1e-3)
    assert {each["url"] for each in boosted} == set(plain)


def test_a_boost_reaches_weak_matches_and_paging_lists_each_page_once(corpus):
    options = {"functional_boosts": {"votes": "exponential"}, "per_page": 90}
    listed = [path for page in (1, 2, 3) for path in paths(corpus, "heron", page=page, **options)]
    assert listed[:2] == [f"/post/{POSTS - 1}", f"/post/{POSTS - 2}"]
    assert len(set(listed)) == len(listed) == POSTS


@pytest.mark.parametrize("steps", [0, 5])
def test_a_boost_finds_the_pages_that_lead_neither_by_score_nor_by_value(
    corpus, monkeypatch, steps
):
    def first_ten():
        function = "logarithmic" if steps else "exponential"
        return paths(corpus, "heron", per_page=10, functional_boosts={"votes": function})

    monkeypatch.setattr(value_boosts, "RESCORED", POSTS)
    exact = first_ten()
    monkeypatch.setattr(value_boosts, "RESCORED", 40)
    monkeypatch.setattr(value_boosts, "_MAX_STEPS", steps)
    assert first_ten() == exact


def test_a_pin_and_a_sort_come_before_a_boost(corpus):
    boosts = {"functional_boosts": {"votes": "exponential"}}
    tuning = Tuning(pins={"otter": (f"{SITE}/author",)})
    assert paths(corpus, "otter", tuning=tuning, **boosts)[:2] == ["/author", "/body"]
    assert paths(corpus, "otter", sort_field="title", **boosts)[0] == "/heading"


def test_a_filter_on_external_id_finds_the_record_that_has_it(corpus):
    first, second, *others = records(corpus, "otter")
    ids = [first["external_id"], second["external_id"]]
    assert records(corpus, "otter", filters={"external_id": ids}) == [first, second]
    assert len(paths(corpus, "otter", filters={"id": [f"!{each}" for each in ids]})) == len(others)
    assert paths(corpus, "", filters={"external_id": "zoo-1"}) == ["/heading"]


def test_numbers_and_lists_are_highlighted_or_fall_back(corpus):
    wanted = {name: {"fallback": True} for name in ("price", "left", "missing")}
    wanted |= {"tags": {}, "author": {"size": 100}, "title": {}}
    (record,) = records(corpus, "otter", search_fields=["tags"], highlight_fields=wanted)
    assert record["highlight"] == {
        "price": "9.5",
        "left": "0",
        "tags": "verse, <em>otters</em> &amp; &lt;co&gt;",
        "author": "Ann <em>Otter</em>",
    }
    (record,) = records(corpus, "poems", highlight_fields={"tags": {"fallback": True, "size": 5}})
    assert record["highlight"] == {"tags": "verse"}


def test_jquerys_spelling_of_the_options_gives_the_same_request():
    form = b"search_fields[page][]=title%5E3&search_fields[page][]=body"
    form += b"&functional_boosts[page][n]=linear"
    body = {
        "search_fields": {"page": ["title^3", "body"]},
        "functional_boosts": {"page": {"n": "linear"}},
    }
    request = SwiftypeOptions(form, b"").search_request()
    assert request == SwiftypeOptions(b"", json.dumps(body).encode()).search_request()
    assert request.weights == (("title", 3),) and request.value_boosts


@pytest.mark.parametrize(
    "form",
    [
        "search_fields[page][]=title^high",
        "search_fields[page][]=title^-1",
        "search_fields[page]=" + ",".join(f"f{n}" for n in range(21)),
        "functional_boosts[page][votes]=square",
        "functional_boosts[page]=linear",
    ],
)
def test_a_wrong_option_is_refused_by_its_name(form):
    with pytest.raises(BadRequest, match=form.partition("[")[0]):
        SwiftypeOptions(form.encode(), b"").search_request()
