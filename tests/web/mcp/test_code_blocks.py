"""`fetch` gives code with the line breaks and the indentation that it has on the page."""

import json
from contextlib import closing
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.sites import collections
from sitesearch.config.environment import Environment
from sitesearch.extract.editing import editable_values, with_edits
from sitesearch.extract.imports import read_sent_rows
from sitesearch.extract.imports.pages import page_from_html
from sitesearch.index import open_index
from sitesearch.indexing.importing import Importer
from sitesearch.model.access import Visitor
from sitesearch.search.searcher import Searcher
from sitesearch.web.mcp.code_blocks import CodeBlocks
from sitesearch.web.mcp.fetch_tool import FetchArguments, fetch
from sitesearch.web.mcp.reader import Reader

URL = "https://example.com/code"
CODE = "def f(x):\n    # a comment\n    if x < 1:\n        return  1\n\n    return 2"


def page_of(html):
    return page_from_html(f'<body data-swiftype-index="true">{html}', URL)


def code_blocks(page):
    body = "\n".join(block.text for block in page.blocks)
    return CodeBlocks(body, page.blocks), len(body)


def markdown(html):
    code, length = code_blocks(page_of(html))
    return code.markdown(0, length)


def test_fetch_gives_code_in_a_fence_with_its_layout(tmp_path):
    html = f"<h2>Use</h2><p>Call it:</p><pre><code>{escape(CODE)}\n</code></pre><p># Done.</p>"
    environment = Environment(data_dir=tmp_path)
    with (
        closing(open_catalog(environment)) as catalog,
        closing(open_index(environment, "default")) as index,
    ):
        rows = read_sent_rows(json.dumps({"url": URL, "html": html}).encode(), 1)
        Importer(catalog, "default", print).load(rows)
        collection = collections.ensure(catalog, "default")
        output = fetch(Reader(catalog, collection, Searcher(index), Visitor()), FetchArguments(URL))
    assert output.text == f"## Use\nCall it:\n```\n{CODE}\n```\n\\# Done."


@pytest.mark.parametrize(
    "lines",
    [
        "<span>a:</span><br>  <span>b</span><br><span>    </span><span>b</span>",
        "<div>a:</div><div>  <span>b</span></div><div>    b</div>",
    ],
)
def test_code_with_an_element_for_each_line_shares_one_fence(lines):
    assert markdown(f"<pre>{lines}</pre><p>  b</p>") == "```\na:\n  b\n    b\n```\nb"


def test_a_page_cannot_close_or_open_a_fence():
    assert markdown("<pre>a\n```\nb</pre><p>```</p>") == "````\na\n```\nb\n````\n\\```"


def test_what_a_pipeline_takes_out_of_code_is_not_stored():
    page = page_of("<pre>login:\n  password: hunter2</pre>")
    values = editable_values(page)
    edited = with_edits(page, values | {"body": values["body"].replace("hunter2", "")})
    assert "hunter2" not in repr(edited)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 100))
def test_the_parts_join_to_the_whole_wherever_they_are_cut(cut):
    code, length = code_blocks(page_of(f"<p>Before</p><pre>{escape(CODE)}</pre><p>After</p>"))
    cut = min(cut, length)
    assert code.markdown(0, cut) + code.markdown(cut, length) == code.markdown(0, length)
