"""Comments, consent walls, headings and the controls that publishing platforms add."""

import pytest

from tests.extract.reading import composed, indexed, read
from tests.support.pages import prose

POST = "<h1>Open day</h1><div><p>Come on Friday.</p></div>"
SPAM = f"<p>casino {prose('s', 300)}</p>"
FORM = "<form><p>Your address stays private.</p><textarea></textarea></form>"


def body(html, head="", **settings):
    return composed(read(html, head, **settings)).body


@pytest.mark.parametrize(
    "comments",
    [
        f'<div id="comments"><h2>2 thoughts</h2><ol><li class="comment">{SPAM}</ol>{FORM}</div>',
        f'<div class="wp-block-comments"><h2>Comments</h2>{SPAM}<pre>casino</pre></div>',
        f'<h3>Replies</h3><ol class="commentlist"><li>{SPAM}</ol>',
        f'<h2>Comments</h2><div class="comment"><time>May</time>{SPAM}</div>',
        f'<section id="comments"><h2>3 comments</h2><div>{SPAM}</div></section>',
        f'<section class="field--type-comment comment-wrapper">{SPAM}</section>',
        f'<div id="kommentare"><h2>Kommentare</h2>{SPAM}{FORM}</div>',
        f'<div itemscope itemtype="https://schema.org/Comment">{SPAM}</div>',
        f'<div id="respond" class="comment-respond"><h3>Leave a Reply</h3>{FORM}</div>',
    ],
)
def test_a_short_post_loses_its_comments_and_their_form(comments):
    assert body(f"<main>{POST}{comments}</main>") == body(POST)


@pytest.mark.parametrize("description", ["", "A red barn"])
def test_a_post_that_is_only_a_picture_loses_its_comments_too(description):
    post = f'<article><h1>Barn</h1><img alt="{description}"></article>'
    found = body(f'<main>{post}<div class="comments">{SPAM}</div></main>')
    assert found == f"Barn\n{description}".strip()


REPLIES = f'<div class="comments"><div class="comment"><p>kept {prose("r")}</p></div></div>'
LONG = f"<h1>Topic</h1><p>{prose('q', 200)}</p>"


@pytest.mark.parametrize(
    ("html", "url"),
    [
        (f"<h1>Topic</h1>{REPLIES}", "/a"),
        (f"{LONG}{REPLIES}", "/forum/12"),
        (f'<div class="forum-thread">{POST}{REPLIES}</div>', "/a"),
        (f'<h1>Why?</h1><div class="question"><p>It fails.</p></div>{REPLIES}', "/a"),
        (f'<div itemtype="https://schema.org/QAPage">{LONG}{REPLIES}</div>', "/a"),
        (f'{POST}<section id="comments"><h2>Comments</h2><p>kept</p></section>', "/a"),
        (f'{POST}<div class="comment"><p>kept</p></div>', "/a"),
    ],
)
def test_a_discussion_and_a_manuals_section_on_comments_are_content(html, url):
    assert "kept" in indexed(html, url=f"https://example.com{url}")


WALL = f"<p>We use cookies. {prose('w', 300)}</p><button>Accept</button>"


@pytest.mark.parametrize("layout", ["{}<div>{}</div>", "<main>{}{}</main>"])
@pytest.mark.parametrize(
    "wall",
    [
        f'<div role="dialog"><h1>Your choice</h1>{WALL}</div>',
        f'<div aria-modal="true">{WALL}</div>',
        f'<div id="onetrust-consent-sdk"><h2>Privacy</h2>{WALL}</div>',
        f'<div class="cookie-wall"><h2>Privacy</h2>{WALL}</div>',
    ],
)
def test_a_consent_wall_is_not_the_text_of_the_page_behind_it(wall, layout):
    assert body(layout.format(wall, POST)) == body(POST)
    assert body(wall) == ""


def test_a_page_about_cookies_keeps_its_text():
    assert "cookies" in indexed(f'<div class="cookie-policy"><h1>Policy</h1>{WALL}</div>')
    assert "cookies" in indexed(f'<h1>Our cookie</h1><div class="cookie-list">{WALL}</div>')


@pytest.mark.parametrize(
    "heading",
    [
        '<h2 class="anchor stickyNavbar_Vzrq">Paying</h2>',
        '<h2 class="sidebar">Paying</h2>',
        '<div class="share-heading"><h2>Paying</h2></div>',
    ],
)
def test_a_class_name_removes_a_heading_only_with_its_text(heading):
    assert body(f"{POST}{heading}<p>By card.</p>").endswith("Paying\nBy card.")
    assert body(f"{POST}{heading}<nav><p>By card.</p></nav><div class=ad>Buy</div>") == body(POST)


def test_a_table_of_contents_goes_and_links_to_other_pages_stay():
    entries = '<li><a href="#p">1. Paying</a><li><a href="/other">Refunds</a>'
    html = f"{POST}<p>On this page</p><ul>{entries}</ul><h2>Paying</h2><p>By card.</p>"
    assert body(html) == f"{body(POST)}\nRefunds\nPaying\nBy card."


def test_mediawikis_controls_go_in_any_language_unless_the_owner_includes_them():
    head = '<meta name="generator" content="MediaWiki 1.39">'
    html = (
        f'<a class="mw-jump-link" href="#n">Zur Navigation</a>{POST}'
        '<div class="printfooter">Abgerufen von</div><div id="catlinks" {}>Kategorie</div>'
    )
    assert body(html.format(""), head) == body(POST)
    assert body(html.format("data-elastic-include"), head) == f"{body(POST)}\nKategorie"


def test_a_posts_details_are_one_line():
    details = "<div><p>Posted</p><div><time>May 2</time></div><p>in</p><div>News</div></div>"
    html = f'<h1>Open day</h1><div class="entry-content"><p>Come.</p></div>{details}'
    assert body(html) == "Open day\nCome.\nPosted May 2 in News"


def test_streamed_parts_take_the_place_of_their_fallbacks():
    html = (
        '<main><h1>A</h1><!--$?--><template id="B:0"></template><p>Wait</p><!--/$--><p>D</p></main>'
        '<div hidden id="S:0"><p>B</p><template id="P:1"></template></div>'
        '<div hidden id="S:1"><p>C</p></div>'
    )
    assert body(html) == "A\nB\nC\nD"


ARTICLE = f"<h1>Storm</h1><div><p>{prose('a', 200)}</p><p>{prose('b', 200)}</p></div>"
TEASER = f'<div><h3><a href="/next">Next</a></h3><p>unwanted {prose("t", 20)}</p></div>'


@pytest.mark.parametrize(
    "promotion",
    [
        TEASER,
        f"<h2>Latest news</h2>{TEASER}",
        '<div><p>unwanted</p><input type="email"><button>Join</button></div>',
        '<p><a class="btn" href="/buy">unwanted</a></p>',
    ],
)
def test_calls_to_action_after_an_article_go(promotion):
    assert "unwanted" not in indexed(f"<div>{ARTICLE}</div>{promotion}")


def test_a_listing_keeps_its_entries_under_any_heading():
    entry = '<div><h3><a href="/{0}">title{0}</a></h3><p>excerpt{0} {1}</p></div>'
    entries = [entry.format(n, prose(str(n), 50)) for n in range(10)]
    found = indexed(f"<h1>Blog</h1>{''.join(entries[:7])}<h2>More posts</h2>{''.join(entries[7:])}")
    assert {f"{part}{n}" for part in ("title", "excerpt") for n in range(10)} <= found
