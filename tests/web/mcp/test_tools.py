"""What the tools answer, through the SDK's client in process, on both engines."""

import json
import re
from contextlib import closing
from dataclasses import replace
from itertools import combinations
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import MCPError

from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.sites import collections
from sitesearch.config.environment import Environment
from sitesearch.extract.compose import compose
from sitesearch.model.access import Visitor
from sitesearch.model.errors import EngineUnavailable
from sitesearch.model.page import Block, Page, Template
from sitesearch.search.best_passages import PassageScorer
from sitesearch.search.page_text import json_size, spans
from sitesearch.web.mcp import fetch_tool, search_tool
from sitesearch.web.mcp.reader import Reader
from sitesearch.web.mcp.server import create_server
from tests.support.engines import ENGINES, SITE, doc, indexed_corpus
from tests.support.mcp_client import connected
from tests.support.pages import prose


def composed(path, title, *blocks, **more):
    blocks = tuple(Block(each) if isinstance(each, str) else each for each in blocks)
    page = Page(url=SITE + path, title=title, blocks=blocks, **{"language": "en", **more})
    return compose(page, Template(), site=f"{SITE}/", crawled_at="")


def filler(seed, paragraphs):
    return [prose(seed + number, 70) for number in range(paragraphs)]


MANUAL = composed(
    "/docs/manual/",
    "Manual",
    Block("Manual", 1, "top"),
    "The walrus_limit is explained further down.",
    *filler(0, 60),
    Block("Settings", 2, "settings"),
    *filler(100, 5),
    Block("Memory", 3, "mémoire vive"),
    *filler(200, 10),
    "walrus_limit (integer)",
    "Sets how many tusks are kept. Raise it on a large beach.",
    "# not a heading",
    *filler(300, 10),
    Block("Note", 4),
    "A narwhal is no substitute.",
    Block("Backups", 2, "backups"),
    *filler(400, 60),
)
SCRIPTS = {
    "zh": "数据库的备份需要定期进行，以免丢失重要的资料。",
    "th": "การสำรองข้อมูลควรทำเป็นประจำ",
    "ru": "Резервные копии нужно делать регулярно. ",
    "en": '"\x01\\😀' * 5 + " quokka ",
}
# Every part of these is as long as it may be, in the characters that take the most room.
LARGE = [
    composed(
        f"/large/{language}/{number}",
        text * 30,
        *(
            block
            for part in range(40 if number == 0 else 3)
            for block in (Block(text * 9, 2 + part % 3, f"{part}{text[:12]}"), text * 70)
        ),
        language=language,
        description=text * 50,
        fields={f"field{n}": text * n for n in range(30)},
    )
    for language, text in SCRIPTS.items()
    for number in range(10)
]
LONG_ADDRESSES = [
    composed(f"/{quote(SCRIPTS['th']) * repeats}{number}", "Birds", f"{word} {prose(number, 200)}")
    for word, repeats in (("heron", 3), ("egret", 7))
    for number in range(10)
]
DOCUMENTS = [
    MANUAL,
    composed("/caf%C3%A9?item=1", "Café", "Open daily."),
    composed("/app/#/guide", "Guide", Block("Guide", 1), Block("Otters", 2, "/guide?id=o"), "Hi."),
    composed("/app/", "App", "The app's first screen."),
    composed("/report.pdf", "Report", "Summary.", Block("Puffins nest here.", 0, "page=2")),
    composed("/c", "Languages", *["Cats can catch crickets, clearly."] * 150, "C is compiled."),
    doc("/hat", "Wool hat", description="Warm and dry.", fields={"price": 25}),
    replace(composed("/board", "Board minutes", "The walrus merger."), groups=("board",)),
]


@pytest.fixture(scope="module", params=ENGINES)
def agent(request, tmp_path_factory):
    large = [*LARGE, *LONG_ADDRESSES] if request.param == "embedded" else []
    with (
        indexed_corpus(request, tmp_path_factory, [*DOCUMENTS, *large]) as corpus,
        closing(open_catalog(Environment(data_dir=tmp_path_factory.mktemp("data")))) as catalog,
    ):
        reader = Reader(catalog, collections.ensure(catalog, "default"), corpus.searcher, Visitor())

        async def with_reader(work):
            return work(reader)

        with connected(create_server(with_reader)) as connection:
            yield connection


# An answer is cut to its size after the engine has given the pages.
on_one_engine = pytest.mark.parametrize("agent", ["embedded"], indirect=True)


def first_passage(agent, query):
    return agent.call("search", query=query)["results"][0]["passages"][0]


def test_the_tools_are_read_only_have_schemas_and_name_their_sites(agent):
    tools = agent.tools()
    assert list(tools) == ["search", "fetch"]
    for tool in tools.values():
        assert tool.annotations.read_only_hint and tool.annotations.open_world_hint is False
        assert tool.input_schema["type"] == tool.output_schema["type"] == "object"
        assert f"of {SITE}/" in tool.description


def test_a_passage_is_the_definition_with_its_headings_and_link(agent):
    passage = first_passage(agent, "walrus_limit")
    assert passage["text"].startswith("walrus_limit (integer)\nSets how many tusks are kept.")
    assert passage["heading"] == "Settings › Memory"
    section, _, directive = passage["url"].partition(":~:")
    assert section == f"{SITE}/docs/manual/#m%C3%A9moire%20vive"
    assert directive.startswith("text=walrus_limit%20%28integer%29")
    # A match in the explanation brings the term that is explained.
    assert first_passage(agent, "raising it for tusks")["start"] == passage["start"]
    assert agent.call("fetch", url=section)["text"].startswith("### [Memory](#m%C3%A9")
    assert agent.call("fetch", url=passage["url"])["start"] == passage["start"]
    read_on = agent.call("fetch", url=section, start=passage["start"])
    assert read_on["text"].startswith("walrus_limit") and "\n\\# not a heading" in read_on["text"]


def test_a_heading_with_no_anchor_links_to_the_section_around_it(agent):
    passage = first_passage(agent, "narwhals")
    assert passage["heading"] == "Settings › Memory › Note"
    assert "%20vive:~:text=" in passage["url"] and "A narwhal" in passage["text"]


def test_a_word_inside_other_words_does_not_choose_the_passage(agent):
    (result,) = agent.call("search", query="c", filters=[f"url:{SITE}/c"])["results"]
    assert [each["text"].endswith("C is compiled.") for each in result["passages"]] == [True]


def test_a_pdf_is_linked_by_page_and_a_page_with_no_text_has_its_fields(agent):
    assert first_passage(agent, "puffin")["url"] == f"{SITE}/report.pdf#page=2"
    text = agent.call("fetch", url=f"{SITE}/report.pdf#page=2")["text"]
    assert text == "Summary.\n\n## [Page 2](#page=2)\nPuffins nest here."
    (hat,) = agent.call("search", query="", filters=["price:20..30"])["results"]
    assert (hat["description"], hat["fields"]) == ("Warm and dry.", {"price": 25})
    assert agent.call("fetch", url=hat["url"])["fields"] == {"price": 25}


@on_one_engine
@pytest.mark.parametrize("query", ["备份", "สำรองข้อมูล", "копия", "quokka"])
def test_answers_keep_to_their_size_in_any_script(agent, query):
    for limit in (1, 10):
        result = agent.result("search", query=query, limit=limit)
        assert len(result.content[0].text.encode()) <= search_tool.MAX_ANSWER_BYTES
        results = result.structured_content["results"]
        assert len(results) == limit
        assert all(query[:4] in each["passages"][0]["text"] for each in results)


@on_one_engine
def test_no_result_is_lost_unnoticed_for_its_long_address(agent):
    all_ten, some = (agent.call("search", query=word, limit=10) for word in ("heron", "egret"))
    assert len(all_ten["results"]) == 10 and all_ten["results"][0]["passages"]
    assert "note" not in all_ten and "Use a lower limit" in some["note"]
    assert max(map(json_size, (all_ten, some))) <= search_tool.MAX_ANSWER_BYTES


@on_one_engine
@pytest.mark.parametrize("document", [MANUAL, *LARGE[::10]], ids=lambda each: each.url)
def test_the_parts_of_a_page_keep_to_their_size_and_add_up_to_it(agent, document):
    parts = [agent.call("fetch", url=document.url)]
    while start := parts[-1].get("next_start"):
        parts.append(agent.call("fetch", url=document.url, start=start))
    assert len(parts) > 1 and max(map(json_size, parts)) <= fetch_tool.MAX_ANSWER_BYTES
    assert ["outline" in part for part in parts] == [True] + [False] * (len(parts) - 1)
    whole = "".join(part["text"] for part in parts)
    plain = re.sub(r"(?m)^\n?#+ (?:\[(.*)\]\(#.*\)$)?|^\\(?=#)", r"\1", whole)
    assert plain == document.body


def test_the_outline_of_a_long_page_leads_to_its_sections(agent):
    outline = agent.call("fetch", url=MANUAL.url)["outline"]
    headings = ["# Manual", "## Settings", "### Memory", "#### Note", "## Backups"]
    assert [each["heading"] for each in outline] == headings
    part = agent.call("fetch", url=MANUAL.url, start=outline[-1]["start"])
    assert part["text"].startswith("## [Backups](#backups)\n")
    for fragment in ("#backups", "#BACKUPS", "#backups:~:text=some%20words"):
        assert agent.call("fetch", url=MANUAL.url + fragment)["start"] == part["start"]
    assert "top of the page" in agent.call("fetch", url=f"{MANUAL.url}#gone")["note"]


def test_fetch_takes_other_spellings_of_an_address(agent):
    spellings = {
        "http://WWW.example.com:80/docs/manual": "Manual",
        "example.com/docs/manual/index.html?utm_source=chat": "Manual",
        " <https://example.com/docs/x/../manual/#:~:text=walrus>\n": "Manual",
        "/docs/manual": "Manual",
        "//example.com/docs/manual/#/looks/like/a/route": "Manual",
        "https://example.com/café/?item=1": "Café",
        "https://example.com/caf%c3%a9?item=1": "Café",
        first_passage(agent, "otters")["url"]: "Guide",
        "https://example.com/app/#/guide?id=o": "Guide",
        "https://example.com/app/#/": "App",
    }
    assert {url: agent.call("fetch", url=url)["title"] for url in spellings} == spellings


def test_a_private_page_and_a_missing_one_get_the_same_answer(agent, site):
    urls = [f"{SITE}/board", f"{SITE}/nothing", f"{SITE}/café?item=2", site.url, "http://[", ""]
    (message,) = {agent.error("fetch", url=url) for url in urls}
    assert "Use search" in message and site.hits == []
    assert "Board" not in json.dumps(agent.call("search", query="walrus merger"))


def test_notes_and_errors_tell_a_model_what_to_do(agent):
    def note(**arguments):
        return agent.call("search", **arguments)["note"]

    assert "corrected to: puffins" in note(query="puffinz")
    assert "No page has all the words" in note(query="puffins narwhal")
    assert "no filters" in note(query="puffins", filters=["dir1:blog"])
    assert "left out all pages with: nest." in note(query="puffins -nest")
    assert agent.titles('puffins "-nest"') == ["Report"]
    assert "earlier" in note(query="puffins", page=2)
    assert agent.titles("puffins", limit="1", filters=None) == ["Report"]
    assert "Give query, and optionally limit" in agent.error("search", q="puffins")
    assert "<= 10" in agent.error("search", query="puffins", limit=50)
    assert "Write it as dir1:blog" in agent.error("search", query="", filters=["blog"])
    assert "below 11" in agent.error("fetch", url="/café?item=1", start=11)
    with pytest.raises(MCPError, match="Use search or fetch"):
        agent.result("crawl")


def test_an_outage_is_a_tool_error_that_names_no_server():
    async def with_reader(work):
        raise EngineUnavailable("http://engine.internal does not answer.")

    with connected(create_server(with_reader)) as agent:
        assert list(agent.tools()) == ["search", "fetch"]
        message = agent.error("search", query="walrus")
    assert "Try again" in message and "internal" not in message


@settings(max_examples=60)
@given(st.text(st.sampled_from('ab .\n"\x01é備😀'), max_size=300), st.integers(10, 80))
def test_spans_cover_any_text_within_their_size(text, size):
    pieces = [text[start:end] for start, end in spans(text, 0, len(text), size)]
    assert "".join(pieces) == text and all(json_size(piece) <= size for piece in pieces)


PIECES = st.sampled_from(["otter ", "otters.", "a ", "\n", ":\n", "備份", "İ", "\u2028", "x" * 90])


@settings(max_examples=80)
@given(st.lists(st.tuples(st.lists(PIECES, min_size=1).map("".join), st.integers(0, 3))))
def test_the_passages_of_any_page_fit_and_do_not_overlap(blocks):
    document = composed("/any", "Any", *(Block(text, level) for text, level in blocks))
    passages = PassageScorer(document, {"otter": 2, "備份": 1}, "", 120).best(None)
    assert bool(passages) == bool(document.body.strip("\n"))
    assert all(2 < json_size(document.body[each.start : each.end]) <= 120 for each in passages)
    assert not any(first.overlaps(second) for first, second in combinations(passages, 2))
