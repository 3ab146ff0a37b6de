"""What tells hits apart: their pictures and dates, and the bounds of a field among them."""

import pytest

from sitesearch.model.access import Visitor
from sitesearch.model.document import Document, Variant
from sitesearch.model.query import BadRequest, FieldStats
from sitesearch.search.parameters import parse_filters, parse_request
from tests.support.engines import ENGINES, SITE, UNTUNED, doc, indexed_corpus, paths

CRAWL = "2026-03-10T12:00:00Z"
LANGUAGES = ("en", "de", "fr", "es", "it")


def page(path, title, image="", **more):
    return doc(
        path, title, f"{title}.", image=image and f"{SITE}/{image}", crawled_at=CRAWL, **more
    )


def small_site(name, **more):
    site = f"https://{name}.example/"
    return [
        Document(url=f"{site}{n}", site=site, title=f"{name} {n}", crawled_at=CRAWL, **more)
        for n in range(3)
    ]


PAGES = [
    *(
        page(f"/shop/{name}", f"Jacket {name}", f"{name}.png", site_section="shop", fields=fields)
        for name, fields in {
            "red": {"price": 59, "tags": ["rain"], "ships": "2026-04-01"},
            "blue": {"price": 189.5, "tags": ["rain", "warm"], "ships": "2026-05-02T10:00:00Z"},
            "green": {"price": [-5, 120], "tags": ["wind", "warm"]},
            "gold": {"price": "on request"},
        }.items()
    ),
    page("/staff/jacket", "Jacket", "red.png", fields={"price": 9999}, groups=("staff",)),
    *(page(f"/staff/{n}", f"Memo {n}", "blue.png", groups=("staff",)) for n in range(21)),
    *(page(f"/boots/{n}", f"Boots {n}", "boots.png", fields={"price": 80}) for n in range(6)),
    *(
        page(f"/sale/{y}", "Winter sale", "share.png", published_at=f"{y}-01-04T00:30:00+02:00")
        for y in range(2021, 2027)
    ),
    *(
        page(
            f"/{language}/tour",
            "Tour",
            "tour.png",
            language=language,
            variant=Variant(set_id="t", other_languages=tuple({*LANGUAGES} - {language})),
        )
        for language in LANGUAGES
    ),
    *(
        page(path, "Folder", site_section=section, **more)
        for path, section, more in [
            ("/contact/", "contact", {}),
            ("/de/contact/index.html", "contact", {}),
            ("/2024/05/caf%C3%A9/", "café", {}),
            ("/tag/roses/", "tag", {"listing": "archive"}),
            ("/board/", "board", {}),
            ("/board/minutes/", "board", {"groups": ("staff",)}),
            ("/help/", "help", {}),
        ]
    ),
    page("/help/returns/", "Returns", site_section="help"),
    page("/edited", "Edited", modified_at="2025-06-01T00:00:00Z"),
    page("/copied", "Copied", modified_at="2025-06-01T00:00:00Z", modified_by_server=True),
    page("/dynamic", "Dynamic", modified_at="2026-03-10T11:59:58Z"),
    page("/breaking", "Breaking", published_at="2026-03-10T11:59:58Z"),
    doc("/script", "Script", image="javascript:alert(1)"),
    *small_site("logo", image="https://logo.example/logo.png", fields={"price": 1}),
    *small_site("built", modified_at="2025-11-05T08:00:00Z"),
    *small_site("clock", published_at="2026-03-10T11:58:00Z"),
    *small_site("launch", published_at="2020-02-02T00:00:00Z"),
]


@pytest.fixture(scope="module", params=ENGINES)
def corpus(request, tmp_path_factory):
    with indexed_corpus(request, tmp_path_factory, PAGES) as filled:
        yield filled


def public(corpus, q, visitor=Visitor(), **options):  # noqa: B008
    return corpus.searcher.search(parse_request(q, **options), UNTUNED, visitor)


def shown(corpus, q, name):
    return {getattr(hit, name) for hit in public(corpus, q).hits}


def test_a_page_shows_its_own_picture_even_if_its_sizes_or_translations_share_it(corpus):
    assert len(shown(corpus, "jacket", "thumbnail") - {""}) == 4  # hidden pages play no part
    assert shown(corpus, "boots", "thumbnail") == {f"{SITE}/boots.png"}
    assert shown(corpus, "tour", "thumbnail") == {f"{SITE}/tour.png"}


def test_a_logo_or_a_default_picture_is_not_shown(corpus):
    assert [shown(corpus, q, "thumbnail") for q in ("winter", "logo", "script")] == [{""}] * 3
    assert shown(corpus, "winter", "image") == {f"{SITE}/share.png"}


def test_yearly_editions_are_suggested_with_their_dates(corpus):
    years = [hit.date[:10] for hit in corpus.suggest("winter sa").hits]
    assert years == [f"{year}-01-04" for year in range(2026, 2020, -1)]


def test_only_a_date_that_is_the_pages_own_is_shown(corpus):
    for q in ("copied", "dynamic", "built", "clock", "jacket"):
        assert shown(corpus, q, "date") == {None}, q
    days = [
        date[:10] for q in ("edited", "breaking", "launch") for date in shown(corpus, q, "date")
    ]
    assert days == ["2025-06-01", "2026-03-10", "2020-02-02"]


def test_stats_give_the_bounds_among_all_the_filtered_matches(corpus):
    names = ["price,ships", "published_at", "tags", "weight"]
    assert public(corpus, "jacket", stats=names, limit=1).stats == {
        "price": FieldStats("number", -5, 189.5),
        "ships": FieldStats("date", "2026-04-01", "2026-05-02"),
    }
    assert public(corpus, "jacket", stats=["price"], filters=["tags:rain"]).stats["price"].min == 59
    assert corpus.suggest("jack", stats=["price"]).stats["price"].max == 9999
    assert public(corpus, "zeppelin", stats=names).stats == {}


def test_a_range_between_the_bounds_of_a_date_keeps_every_match(corpus):
    days = public(corpus, "winter", stats=["published_at"]).stats["published_at"]
    assert days == FieldStats("date", "2021-01-04", "2026-01-04")
    assert public(corpus, "winter", filters=[f"published_at:{days.min}..{days.max}"]).total == 6


def test_stats_follow_a_tokens_groups_and_filter(corpus):
    def highest(**token):
        return public(corpus, "jacket", Visitor(**token), stats=["price"]).stats["price"].max

    assert highest(groups=frozenset(["staff"])) == 9999
    assert highest(filters=parse_filters(["tags:wind"])) == 120


def test_the_sites_sections_are_counted_and_filtered(corpus):
    answer = corpus.search(filters=["site_section:shop"], facets=["site_section"])
    assert answer.facets == {"site_section": {"shop": 4}} and answer.hits[0].site_section == "shop"


def test_a_folder_is_a_section_only_if_the_visitor_can_find_pages_inside_it(corpus):
    def sections(**token):
        return public(corpus, "folder", Visitor(**token), facets=["site_section"]).facets

    assert sections() == {"site_section": {"help": 1}}
    assert sections(groups=frozenset(["staff"])) == {"site_section": {"board": 2, "help": 1}}


def test_a_filter_narrows_a_scope_on_the_same_field(corpus):
    answer = corpus.search("jacket", scope=["tags:rain", "tags:none"], filters=["tags:warm"])
    assert paths(answer) == ["/shop/blue"]


@pytest.mark.parametrize(
    ("names", "remedy"), [(["dir1"], "facet"), ([f"f{n}" for n in range(11)], "at most 10")]
)
def test_stats_of_text_or_of_too_many_fields_are_refused(names, remedy):
    with pytest.raises(BadRequest, match=remedy):
        parse_request(stats=names)


def test_the_readers_version_is_read_from_their_path_unless_it_is_given():
    versions = [parse_request(path=p).version for p in ("/de/docs/v2.1/a", "/next/", "/2024/a")]
    assert versions == ["v2.1", "next", ""]
    assert parse_request(path="/docs/1.0/", version="2").version == "2"
