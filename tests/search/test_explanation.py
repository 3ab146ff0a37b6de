"""`sitesearch search --explain`: the signals and factors that it names make up each real score."""

import json
import math
import re

import httpx
import pytest

from sitesearch.embeddings.interface import NearPage
from sitesearch.model.collection import Tuning
from sitesearch.model.document import page_id
from sitesearch.search.parameters import parse_request
from sitesearch.search.searcher import Searcher
from tests.support.doc_examples import examples
from tests.support.engines import ENGINES, SITE, doc, indexed_corpus
from tests.support.pages import prose

PAGES = [
    doc("/docs/backups", "Running backups", "Restore nightly backups.", headings=("Restoring",),
        link_texts=("backups", "copies"), published_at="2020-05-01", fields={"brand": "Nightly"}),
    doc("/blog/note", "A note", "We restore furniture.", description="Nightly work"),
    doc("/archive", "Archive", "Old backups", listing="archive"),
    doc("/help", "Help", "Ask us."),
    doc("/safe", "Snapshots", "Keep your data safe."),
    doc("/day-2024", "Open day 2024", "Open day. Open day.", link_texts=("open day", "a", "b")),
    doc("/day-2025", "Open day 2025", "Open day. Open day.", link_texts=("open day",)),
    *(doc(f"/{n}", f"Story {n}", prose(n, 20)) for n in range(12)),
]  # fmt: skip
TUNING = Tuning(
    pins={"backups": (f"{SITE}/help",)},
    boosts={"/docs/": 2, "/": 1.1},
    synonyms=(("backups", "snapshots"),),
    weights={"fields.brand": 2},
)


class NearOnePage:
    """Stands in for the vectors, whose own tests need a model."""

    languages = ()

    def usable_model(self):
        return self

    def nearest(self, text, count):
        return [NearPage(page_id(f"{SITE}/safe"), 0.6, 0, is_related=True)]


@pytest.fixture(scope="module", params=ENGINES)
def corpus(request, tmp_path_factory):
    with indexed_corpus(request, tmp_path_factory, PAGES) as made:
        yield made


def explain(corpus, q, vectors=None, **options):
    explained = Searcher(corpus.index, vectors).explain(parse_request(q, **options), TUNING)
    return explained, {each.url.removeprefix(SITE): each for each in explained.explanations}


@pytest.mark.parametrize("q", ["backups", "restore nightly backups", '"old backups"', "furnit", ""])
def test_signals_and_factors_make_up_the_score_of_the_same_answer(corpus, q):
    explained, _ = explain(corpus, q, NearOnePage())
    assert explained.answer == Searcher(corpus.index, NearOnePage()).search(
        parse_request(q), TUNING
    )
    assert explained.answer.hits
    for hit, why in zip(explained.answer.hits, explained.explanations, strict=True):
        score = sum(signal.score for signal in why.signals) * math.prod(why.factors.values())
        assert hit.pinned or score == pytest.approx(hit.score, rel=0.01)


def test_fields_priors_boosts_pins_synonyms_and_meaning_are_named(corpus):
    _, why = explain(corpus, "backups")
    assert why["/help"].notes == ["Pinned for this query, as number 1."]
    named = {(signal.name, signal.words) for signal in why["/docs/backups"].signals}
    assert named >= {("in the title", "backups"), ("the whole text of a link to it", "backups")}
    assert why["/docs/backups"].factors.keys() == {
        "the different texts of links to it", "its date, 2020-05-01", "the boost for /docs/"
    }  # fmt: skip
    assert why["/archive"].factors == {
        "being a listing of other pages": 0.2,
        "the boost for /": 1.1,
    }
    assert {signal.words for signal in why["/safe"].signals} == {"snapshots (for backups)"}
    assert why["/safe"].notes == []
    _, why = explain(corpus, "snap-shots")
    assert {signal.words for signal in why["/safe"].signals} == {"snapshots (for snap shots)"}
    assert why["/safe"].notes == []

    _, why = explain(corpus, "restore nightly copies", NearOnePage())
    assert [signal.name for signal in why["/safe"].signals] == ["near in meaning"]
    assert "in fields.brand" in {signal.name for signal in why["/docs/backups"].signals}
    assert "in the description" in {signal.name for signal in why["/blog/note"].signals}
    assert why["/blog/note"].notes == ["It lacks: copies."]


def test_a_series_a_sort_and_no_query_are_explained(corpus):
    _, why = explain(corpus, "open day")
    assert [*why] == ["/day-2025", "/day-2024"] and "series" in why["/day-2025"].notes[0]
    _, why = explain(corpus, "restore", sort="title")
    assert why["/blog/note"].notes == ["Placed by its title, so it has no score."]
    assert explain(corpus, "?!")[0].request == ""


def test_the_request_is_the_engines_own(corpus):
    explained, _ = explain(corpus, "restore")
    if not (server := re.match("http://[^/]+", corpus.index.location)):
        assert 'Term(field=title, type=Str, "restor")' in explained.request
        return
    method, path, body = explained.request.split(maxsplit=2)
    reply = httpx.request(method, server[0] + path, json=json.loads(body), trust_env=False)
    urls = [hit["_source"]["url"] for hit in reply.json()["hits"]["hits"]]
    assert urls == [hit.url for hit in explained.answer.hits]


def test_the_documented_command_shows_the_sum_and_no_secret(each_product):
    product = each_product
    rows = [{"url": f"{SITE}/a", "title": "Running backups\x1b[2J", "body": "Restore a backup."}]
    (product.folder / "rows.json").write_text(json.dumps(rows))
    product.output("import", str(product.folder / "rows.json"))
    env = product.env | {"ELASTICSEARCH_API_KEY": "id:swordfish"} if product.server else product.env
    if product.server:
        env["ELASTICSEARCH_URL"] = product.server.replace("//", "//me:swordfish@")
    (command,) = examples("search.md", "sh", "Why a page ranks where it does")
    output = command.run(env, cwd=product.folder)
    assert re.search(r"\+ +\d+\.\d\d  in the title: backup\n", output)
    assert "The request to the engine:" in output
    assert "swordfish" not in output and "\x1b" not in output
