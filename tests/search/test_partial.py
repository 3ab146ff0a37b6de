"""An answer says that no page has all the words only when a visitor would agree."""

import pytest

from sitesearch.model.collection import Tuning
from sitesearch.search.parameters import parse_request
from tests.support.engines import ENGINES, SITE, doc, indexed_corpus, paths
from tests.support.pages import prose

PAGES = [
    doc("/red", "Red parka", "A waterproof parka with a hood.", fields={"price": 90}),
    doc("/blue", "Blue parka", "A waterproof parka with a lining.", fields={"price": 60}),
    doc("/wool", "Wool parka", "A parka of merino, from Shetland.", fields={"price": 10}),
    doc("/falls", "Walks", "The waterfall is an hour away."),
    doc("/gifts", "Gifts", "Vouchers for birthdays."),
    *(doc(f"/{n}", f"Story {n}", prose(n)) for n in range(20)),
]


@pytest.fixture(scope="module", params=ENGINES)
def corpus(request, tmp_path_factory):
    with indexed_corpus(request, tmp_path_factory, PAGES) as filled:
        yield filled


def test_a_word_that_starts_a_pages_word_is_not_missing(corpus):
    for q in ("water", "parka water"):
        answer = corpus.search(q)
        assert answer.total == 3 and answer.prefix and not answer.partial
    assert paths(corpus.search("parka water", sort="price")) == ["/blue", "/red"]
    assert corpus.search("merino water").partial
    assert corpus.search("parka water", filters=["price:10"]).partial
    assert not corpus.search("parka").prefix


@pytest.mark.parametrize(
    ("q", "prefix"), [("waterproof parka", False), ("water", False), ("parka wa", True)]
)
def test_every_term_of_the_cloud_leads_to_a_page_with_all_the_words(corpus, q, prefix):
    tuning = Tuning(pins={q: (f"{SITE}/gifts",)})
    ask = corpus.suggest if prefix else corpus.search
    assert "/gifts" in paths(ask(q, tuning))
    terms = corpus.searcher.cloud(parse_request(q, prefix=prefix), tuning).terms
    assert {"hood", "lining"} <= {term.text for term in terms}
    for term in terms:
        answer = ask(f'"{term.text}" {q}')
        assert answer.total and not answer.partial, term
