"""Links that are not an <a> to a document: link elements, embedded files, viewers and routes."""

import pytest

from tests.extract.reading import read

HOST = "https://example.com"
DOCSIFY = '<base href="/"><script src="/docsify.min.js"></script>'


def targets(body, head="", path="/docs/page"):
    return [link.url.removeprefix(HOST) for link in read(body, head, url=HOST + path).links]


def test_pages_of_one_folder_resolve_queries_and_empty_links_against_themselves():
    body = '<a href="?page=2">Next</a><a href=" ?all">All</a><a href=" ">Self</a><a href="c">C</a>'
    for page in ("/docs/a", "/docs/b"):
        assert targets(body, path=page) == [f"{page}?page=2", f"{page}?all", "/docs/c"]


def test_link_elements_name_translations_and_neighbours():
    head = (
        '<link rel="alternate" hreflang="de" href="/de/"><link rel="Next" href="?page=2">'
        '<link rel="prev" href="first"><link rel="alternate" hreflang="en" href="page">'
        '<link rel="alternate" hreflang="de" type="application/rss+xml" href="/de/feed">'
        '<link rel="alternate" href="/print"><link rel="next nofollow" href="/no">'
    )
    assert targets("", head) == ["/de/", "/docs/page?page=2", "/docs/first"]


@pytest.mark.parametrize(
    "markup",
    [
        '<embed src="/a.pdf#toolbar=0" type="application/pdf">',
        '<object data="../a.pdf"></object><object data="/logo" type="image/svg+xml"></object>',
        '<iframe src="/pdfjs/web/viewer.html?file=%2Fa.pdf#page=2"></iframe>',
        '<object><param name="SRC" value="/a.pdf"><param name="zoom" value="2"></object>',
        '<iframe src="about:blank" data-src="/a.pdf"></iframe>',
        '<iframe src="/pdfjs/web/viewer.html#file=/a.pdf&page=2"></iframe>',
        '<iframe src="/ViewerJS/#../a.pdf"></iframe>',
        '<a href="/lib/web/viewer.php?zoom=1&file=../../a.pdf">Read</a>',
        f'<iframe src="https://mozilla.github.io/pdf.js/web/viewer.html?file={HOST}/a.pdf"></iframe>',
        f'<iframe src="//docs.google.com/gview?embedded=true&url={HOST}/a.pdf"></iframe>',
        '<embed src="https://view.officeapps.live.com/op/embed.aspx'
        '?src=https%3A%2F%2Fexample.com%2Fa.pdf">',
    ],
)
def test_a_file_is_found_and_its_viewer_is_not(markup):
    assert targets(markup) == ["/a.pdf"]


@pytest.mark.parametrize(
    "path", ["/get.php?file=a.pdf", "/library/viewer.html?file=1234", "/using-pdfjs?file=notes"]
)
def test_a_download_script_or_a_page_that_takes_an_id_is_no_viewer(path):
    assert targets(f'<a href="{path}">A</a>') == [path]


def test_links_in_an_app_lead_to_routes():
    references = ["#/a", "#/b?id=2", "#!/c#part", "#top", "#", "#!", "/other/#/d", "#/"]
    body = "".join(f'<a href="{each}">x</a>' for each in references)
    assert targets(body, path="/#/a") == ["/#/b?id=2", "/#!/c", "/other/#/d", "/other/", "/"]


def test_in_docsify_an_id_is_an_anchor():
    body = '<a href="#/a?id=one">x</a><a href="#/b?id=two">x</a><a href="#/?id=three">x</a>'
    assert targets(body, DOCSIFY, "/#/a") == ["/#/b", "/"]


@pytest.mark.parametrize(("path", "route"), [("/#/a", "/a"), ("/", "/")])
def test_a_heading_in_an_app_has_the_fragment_that_the_app_links_to_it_by(path, route):
    body = (
        f'<h2 id="für"><a href="#{route}?id=f%C3%BCr">One</a></h2><p>Text of the first.</p>'
        '<h2 id="two">Two</h2><p>Text of the second.</p><a href="#/b?id=two">x</a>'
    )
    anchors = [block.anchor for block in read(body, DOCSIFY, url=HOST + path).blocks if block.level]
    assert anchors == [f"{route}?id=f%C3%BCr", ""]


def test_a_wiki_s_tools_are_not_followed_and_its_stub_is_a_redirect():
    wiki = '<meta name="generator" content="MediaWiki 1.39.5">'
    body = (
        '<a href="/w/index.php?title=A&amp;action=edit">Edit</a><a href="/wiki/A?oldid=3">Link</a>'
        '<li id="t-whatlinkshere"><a href="/wiki/Spezial:Linkliste/A">Links</a></li>'
        '<a href="/w/index.php?title=B">B</a><a class="external" href="/shop?action=list">Shop</a>'
    )
    assert targets(body, wiki) == ["/w/index.php?title=B", "/shop?action=list"]
    assert len(targets(body)) == 5
    stub = '<div class="redirectMsg"><ul class="redirectText"><li><a href="/wiki/B#Part">B'
    assert read(stub, wiki).refresh == f"{HOST}/wiki/B"


def test_a_date_is_no_link_text():
    body = '<a href="/a"><time>May 4</time></a><a href="/b"><time>May 4</time> Fair</a>'
    assert [link.text for link in read(body).links] == ["", "May 4 Fair"]


def test_the_source_of_a_sphinx_page_is_not_followed():
    body = '<a href="_sources/page.rst.txt">Source</a><a href="sources/list.txt">List</a>'
    assert targets(body) == ["/docs/sources/list.txt"]
