"""What a visitor gets is the same, scores aside, as if the hidden pages had never been indexed."""

import random
from contextlib import ExitStack

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs, to_builtins

from sitesearch.model.access import Visitor
from sitesearch.model.collection import Tuning
from sitesearch.model.document import Variant
from sitesearch.search.parameters import parse_filters, parse_request
from tests.support.engines import ENGINES, SITE, doc, indexed_corpus
from tests.support.pages import VOCABULARY

# Each audience has words of its own, some of which are a typo away from another's.
OWN_WORDS = {
    (): ["zorblat", "quindle", "wifi", "brochure"],
    ("members",): ["zorblag", "salamander", "wi-fi", "lobbyword"],
    ("hr", "board"): ["quindles", "redundancies", "salamandra", "zorb"],
    ("board",): ["merger", "quandle", "riverstone", "lobby"],
}
TUNING = Tuning(
    pins={"river": (f"{SITE}/3/3", f"{SITE}/1/1", f"{SITE}/0/4")},
    synonyms=(("brochure", "merger"), ("valley", "salamander")),
    boosts={"/1/": 2.0},
)
VISITORS = {
    "guest": (Visitor(), lambda d: not d.groups),
    "hr": (Visitor(frozenset({"hr", "other"})), lambda d: not d.groups or "hr" in d.groups),
    "filtered": (
        Visitor(frozenset({"members"}), parse_filters(["-dir1:1", "price:..40"])),
        lambda d: d.groups in ((), ("members",)) and d.dir1 != "1" and d.fields["price"] <= 40,
    ),
}


def generated(number):
    """Fields of one length, since an engine takes the average length from all pages."""
    rng = random.Random(number)
    folder, groups = rng.choice(list(enumerate(OWN_WORDS)))
    own = [word for word in OWN_WORDS[groups] if word != "wi-fi"]
    body = rng.choices(VOCABULARY, k=18) + rng.choices(own, k=2)
    if "wi-fi" in OWN_WORDS[groups]:
        body[:2] = ["wi-fi"]
    return doc(
        f"/{folder}/{number}",
        f"{rng.choice(VOCABULARY)} {rng.choice(VOCABULARY + own)}",
        " ".join(body),
        dir1=str(number % 3) if number % 2 else f"only{folder}",
        language="de" if groups == ("board",) else "en",
        fields={"price": number, "team": f"team{folder}"},
        groups=groups,
        variant=Variant(set_id=str(number // 3), order=number, versions=(f"{number % 3}.0",))
        if number < 24
        else None,
    )


PAGES = [generated(number) for number in range(70)]
WORDS = [*VOCABULARY[:8], *(word for words in OWN_WORDS.values() for word in words)]
TYPED = st.sampled_from(WORDS).flatmap(
    lambda w: st.sampled_from([w, w, w[:-1], w[:3], w[0] + w[2:], f"{w}x", f'"{w}"', f"-{w}"])
)


@pytest.fixture(scope="module", params=ENGINES)
def indexes(request, tmp_path_factory):
    """The whole index, and for each visitor one with only the pages that they may read."""
    with ExitStack() as stack:

        def filled(documents):
            return stack.enter_context(indexed_corpus(request, tmp_path_factory, documents))

        yield filled(PAGES), {k: filled([*filter(v[1], PAGES)]) for k, v in VISITORS.items()}


def without_order(answer):
    hits = sorted((structs.replace(hit, score=0) for hit in answer.hits), key=lambda hit: hit.url)
    return to_builtins(structs.replace(answer, hits=hits))


@settings(max_examples=60)
@given(
    who=st.sampled_from(list(VISITORS)),
    words=st.lists(TYPED, max_size=3),
    filters=st.sampled_from([[], [], ["team:team1"], ["-dir1:0"]]),
    sort=st.sampled_from(["", "", "price"]),
    version=st.sampled_from(["", "1.0"]),
)
def test_hidden_pages_leave_no_trace(indexes, who, words, filters, sort, version):
    whole, alone, visitor = indexes[0].searcher, indexes[1][who].searcher, VISITORS[who][0]
    facets = ["dir1", "team", "language"]
    request = parse_request(
        " ".join(words), limit=100, filters=filters, facets=facets, sort=sort, version=version
    )
    for route in ("search", "suggest"):
        found = getattr(whole, route)(request, TUNING, visitor)
        assert without_order(found) == without_order(getattr(alone, route)(request, TUNING))
    found, expected = whole.cloud(request, TUNING, visitor), alone.cloud(request, TUNING)
    assert {term.text for term in found.terms} == {term.text for term in expected.terms}


def test_scores_do_not_tell_how_many_hidden_pages_have_a_word(indexes):
    whole, alone = indexes[0].searcher, indexes[1]["guest"].searcher
    for q in ("river", "stone garden", "zorblat"):
        found = whole.search(parse_request(q), Tuning(), Visitor()).hits
        expected = alone.search(parse_request(q), Tuning()).hits
        assert [hit.score for hit in found] == pytest.approx([h.score for h in expected], rel=0.02)


def test_a_word_that_only_hidden_pages_have_is_corrected_like_any_typo(indexes):
    searcher, request = indexes[0].searcher, parse_request("zorblag")
    assert searcher.search(request, Tuning(), Visitor()).corrected == "zorblat"
    assert searcher.search(request, Tuning(), Visitor(frozenset({"members"}))).corrected is None
    assert searcher.search(request, Tuning()).corrected is None
