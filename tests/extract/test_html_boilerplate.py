import pytest

from sitesearch.extract.compose import main_text
from sitesearch.model.page import Template
from tests.extract.reading import composed, indexed, read
from tests.support.pages import prose

TEXT = f"<h1>Storm</h1><p>{prose('a', 150)}</p><p>{prose('b', 150)}</p>"
SHORT = "<h1>Storm</h1><p>It rained.</p>"
LINKS = "".join(f'<li><a href="/{n}">unwanted {n}</a></li>' for n in range(5))


@pytest.mark.parametrize("text", [TEXT, SHORT], ids=["long", "short"])
@pytest.mark.parametrize(
    "layout",
    [
        f"<nav>{LINKS}</nav>{{}}<footer><p>unwanted of the law</p></footer>",
        '<header>unwanted</header><div role="navigation">unwanted</div><div>{}</div>',
        '<div id="sidebar">unwanted</div><div>{}</div><div class="site-footer">unwanted</div>',
        "<div>unwanted</div><main>{}</main><div>unwanted</div>",
        '<header><h1><a href="/">unwanted</a></h1></header><main>{}</main>',
        f'<div class="cookie-banner"><p>unwanted {prose("c")}</p></div><div>{{}}</div>',
        "<main>{}<aside>unwanted</aside></main><dialog>unwanted</dialog><noscript>unwanted</noscript>",
    ],
)
def test_site_wide_elements_go_so_that_a_printer_friendly_copy_is_alike(layout, text):
    assert main_text(read(layout.format(text)), Template()) == main_text(read(text), Template())


@pytest.mark.parametrize(
    "candidate",
    [
        '<div class="postShareButtons">unwanted</div>',
        f'<div class="comments"><p>unwanted {prose("c")}</p></div>',
        f"<div><h2>Related posts</h2><p>unwanted</p><ul>{LINKS}</ul></div>",
        f"<ul>{LINKS}</ul>",
        "<form><label>unwanted</label><select><option>unwanted</select></form><button>unwanted</button>",
    ],
)
def test_unlikely_candidates_beside_an_article_go(candidate):
    assert indexed(f"<main><div>{TEXT}</div>{candidate}</main>") == indexed(TEXT)


@pytest.mark.parametrize("wrapper", ["{}", "<div>{}</div>", "<article>{}</article>"])
@pytest.mark.parametrize(
    "content",
    [
        '<ul class="nav nav-tabs" role="tablist"><li><a href="#a">kept</a></li></ul>',
        '<div role="tabpanel" hidden>kept</div>',
        '<div class="accordion"><button>kept</button><div style="display:none">x</div></div>',
        "<details><summary>More</summary>kept</details>",
        '<table><tr><td class="author"><a href="/a">kept</a></td></tr></table>',
        '<pre><span class="comment">kept</span></pre>',
        '<aside class="footnote">kept</aside>',
    ],
)
def test_tabs_accordions_tables_code_and_notes_are_content(wrapper, content):
    assert "kept" in indexed(f"<main>{wrapper.format(TEXT)}{content}</main>")


@pytest.mark.parametrize(
    "html",
    [
        f"{TEXT}<aside>kept</aside><p>More.</p>",
        f"{TEXT}<p>Press <button>kept</button> to go on.</p>",
        f'{TEXT}<div id="comments"><h2>Comments</h2><p>kept</p></div>',
        f'{TEXT}<ul class="menu"><li>Soup 4.50</li><li>kept 9.00</li></ul>',
        f'{TEXT}<div class="has-sidebar tag-social">kept</div>',
        f'<h1>Our cookies</h1><p>{prose("a", 99)}</p><div class="cookie-list">kept</div>',
        f'<div class="layout-sidebar"><p>kept {prose("a")}</p></div><p>Imprint</p>',
        f"<form><p>kept {prose('a')}</p></form>",
        f"<nav><a href=/>Home</a><p>kept {prose('a', 200)}</p>",
        f"<div id=app></div><noscript><p>kept {prose('a', 200)}</p></noscript>",
        f"<main><p>Teaser</p></main><div><p>kept {prose('a', 200)}</p></div>",
        f"<header><h1>kept</h1></header><main><p>{prose('a', 400)}</p></main>",
        "<main><h1>Site map</h1><nav><a href=/a>kept</a></nav></main>",
        "<nav><a href=/a>kept</a></nav>",
    ],
)
def test_text_that_only_looks_like_boilerplate_stays(html):
    assert "kept" in indexed(html)


def test_a_listing_keeps_its_items_whatever_they_are_called():
    item = '<div class="related-product"><a href="/{0}">hat{0} in wool</a><p>19.50</p></div>'
    found = indexed(f"<h1>Hats</h1>{''.join(map(item.format, range(6)))}")
    assert {f"hat{n}" for n in range(6)} <= found


def test_a_forum_keeps_the_replies_to_a_long_post_and_each_label_once():
    post = '<article class="post"><p>post{} {}</p><div>Reply</div></article>'
    posts = "".join(post.format(n, prose(str(n), 40 if n else 400)) for n in range(4))
    body = composed(read(f"<h1>Topic</h1>{posts}")).body
    assert all(f"post{n}" in body for n in range(4))
    assert body.count("Reply") == 1


def test_a_second_copy_of_an_element_goes_but_a_repeat_in_a_table_stays():
    panel = f"<div><h2>Panel</h2><p>{prose('p')}</p></div>"
    row = f"<tr><td>Row</td><td>{prose('r')}</td></tr>"
    body = composed(read(f"{TEXT}{panel * 2}<table>{row * 3}</table>")).body
    assert (body.count("Panel"), body.count("Row")) == (1, 3)


APP = '<script src="/app.js"></script>'
ANALYTICS = (
    '<script async src="https://www.googletagmanager.com/gtag/js"></script>'
    "<script>window.dataLayer = []; gtag('js', new Date())</script>"
)
LAYOUT = f"<nav>{LINKS}</nav>{{}}<footer><p>{prose('f', 60)}</p></footer>"


@pytest.mark.parametrize(
    "html",
    [
        APP,
        f'<div id="root"></div>{APP}{ANALYTICS}',
        f"<noscript>You need to enable JavaScript.</noscript><my-app></my-app>{APP}",
        f'<div id="app"><img src="spinner.gif"></div>{APP}',
        f"<h1>Shop</h1><div>Loading products…</div>{APP}",
        f"<p>Please enable JavaScript to see this site.</p>{APP}",
        LAYOUT.format(f"<main></main>{APP}"),
        LAYOUT.format(f'<div class="view"></div>{APP}'),
        '<h1>News</h1><p>The latest.</p><ul id="list"></ul><script>list.innerHTML = x</script>',
    ],
)
def test_an_empty_page_that_scripts_would_fill_is_a_shell(html):
    assert read(html).shell


@pytest.mark.parametrize(
    "html",
    [
        "",
        '<div id="root"></div>',
        ANALYTICS,
        f"<p>Closed today.</p>{ANALYTICS}",
        f'<h1>Contact</h1><p>Call us.</p><div id="modal"></div>{APP}',
        f"<h1>Lazy loading</h1><p>Images wait.</p>{APP}",
        f'<main><img src="poster.png"></main>{APP}',
        '<p>Type a word.</p><form></form> <ul id="hits"></ul><script>hits.innerHTML = x</script>',
        f'<div id="root">{SHORT}</div><noscript>Please enable JavaScript.</noscript>{APP}',
        f'{TEXT}<div id="app">Loading...</div>{APP}',
        f"<main data-pagefind-ignore>{TEXT}</main>{APP}",
        '<div id="root"></div><script type="application/ld+json">{}</script>',
    ],
)
def test_a_page_that_is_merely_short_is_no_shell(html):
    assert not read(html).shell


@pytest.mark.parametrize(
    "content",
    [
        '<form class="product-form"><span>kept 19.50</span><button>Buy</button></form>',
        '<ul class="nav nav-tabs"><li><a href="#a">kept</a></li></ul>',
        '<nav><div role="tablist"><button role="tab">kept</button></div></nav>',
        '<button class="collapsible">kept</button><div>Yes.</div>',
        '<div><button data-bs-toggle="collapse">kept</button></div>',
        '<div class="member-bio">kept</div>',
        '<div class="card"><div class="card-footer">kept</div></div>',
        "<blockquote><p>Well said.</p><footer>kept</footer></blockquote>",
        "<div><p>Take care.</p><aside>kept</aside></div>",
        '<div class="code-toolbar"><pre>kept()</pre></div>',
        '<div class="market-share"><table><tr><td>kept<td>1<tr><td>B<td>2</table></div>',
        "<aside><dl><dt>Where<dd>kept</dl></aside>",
        f'<section class="social-security"><h2>Pensions</h2><p>kept {prose("s")}</p></section>',
        "<p><span>Colour</span><span>kept</span></p>",
        "<p>ke&shy;pt</p>",
    ],
)
def test_content_with_the_name_or_the_tag_of_boilerplate_stays(content):
    assert "kept" in indexed(f"<main>{TEXT}{content}</main>")


def test_a_recipe_after_its_article_stays_and_a_teaser_goes():
    recipe = f"<section><h2>kept</h2><p>{prose('r')}</p></section>"
    teaser = f"<div><a href=/next>Next</a><p>unwanted {prose('t')}</p></div>"
    found = indexed(f"<main><article>{TEXT}</article>{recipe}{teaser}</main>")
    assert {"kept", "unwanted"} & found == {"kept"}


def test_the_links_between_a_page_and_its_printer_friendly_copy_go():
    page = read(f"<main>{SHORT}<p><a href=/print>Printer-friendly version</a></p></main>")
    copy = read(f"{SHORT}<a href=/storm>« Back to the article</a>")
    assert page.blocks == copy.blocks == read(SHORT).blocks
