import random

from sitesearch.extract.compose import main_text, removed_template_text
from sitesearch.extract.template import learn_template
from sitesearch.model.page import Block, Page, Template
from tests.extract.reading import composed, read
from tests.support.pages import prose

MENU = "<div><a href=/a>Shop</a></div><div><a href=/b>Help</a></div>"
COPY = "https://example.com/0/print/"
PROMISE = "We deliver to every customer in the land, every day, whatever the weather may be."


def site_page(n, content="", title="Page {} | Acme", **settings):
    content = content or f"<h1>Page {n}</h1><p>{prose(str(n))}</p>"
    html = f"<div>{MENU}</div><div>{content}</div><p>{PROMISE}</p>"
    return read(html, title=title.format(n), url=f"https://example.com/{n}", **settings)


PAGES = [site_page(n) for n in range(12)]
TEMPLATE = learn_template(PAGES)


def test_what_most_pages_repeat_leaves_their_bodies_and_titles():
    assert main_text(PAGES[3], TEMPLATE) == ("Page 3", f"Page 3\n{prose('3')}")
    assert removed_template_text(PAGES[3], TEMPLATE) == ["Shop", "Help", PROMISE]


def test_the_order_of_the_pages_does_not_matter():
    pages = PAGES + [site_page(1, f"<p>{n}</p>") for n in range(5)]
    assert learn_template(random.Random(1).sample(pages, len(pages))) == learn_template(pages)


def test_under_ten_distinct_pages_nothing_is_learned():
    assert learn_template(PAGES[:9] * 3) == Template()
    assert learn_template(PAGES[:10]) == TEMPLATE


def test_copies_of_a_page_do_not_turn_its_text_into_template():
    story = f"<h1>Storm</h1><p>{prose('storm')}</p>"
    copies = [site_page(n, f"{story}<p>Visit {n}</p>", "Storm, view {}") for n in range(20, 50)]
    assert prose("storm") in main_text(copies[0], learn_template(PAGES + copies))[1]


def test_repeated_headings_and_labels_inside_the_content_stay():
    content = "<h2>Name</h2><p>f{0}</p><h2>Synopsis</h2><p>Returns</p><p>{1}</p>"
    pages = [site_page(n, content.format(n, prose(str(n)))) for n in range(12)]
    assert (
        main_text(pages[0], learn_template(pages))[1]
        == f"Name\nf0\nSynopsis\nReturns\n{prose('0')}"
    )


def test_a_page_is_never_emptied():
    page = site_page(99, "<h1>Delivery</h1>", "Acme")
    assert PROMISE in main_text(page, TEMPLATE)[1]
    assert (main_text(page, TEMPLATE)[0], removed_template_text(page, TEMPLATE)) == (
        "Acme",
        ["Shop", "Help"],
    )


def test_text_and_titles_that_the_owner_chose_stay():
    assert PROMISE in main_text(site_page(1, include=("p",)), TEMPLATE)[1]
    titled = read("<p>x</p>", '<meta property="st:title" content="Hats | Acme">')
    assert main_text(titled, TEMPLATE)[0] == "Hats | Acme"


def test_the_site_name_leaves_either_end_and_a_title_on_every_page_yields_to_the_heading():
    for title in ("Acme: Page {}", "Docs » Page {} — Acme", "Acme"):
        pages = [site_page(n, title=title) for n in range(10)]
        assert main_text(pages[4], learn_template(pages))[0] == "Page 4"


def test_each_language_has_its_own_template_and_files_have_no_say():
    def plain(n, language, footer, content_type="text/html"):
        blocks = (Block(prose(f"{language}{n}")), Block(footer))
        return Page(url=f"/{n}", language=language, blocks=blocks, content_type=content_type)

    pages = [plain(n, *each) for n in range(10) for each in (("en", "Legal"), ("de", "Recht"))]
    pages += [plain(n, "fr", "Page", "application/pdf") for n in range(30)]
    assert learn_template(pages).blocks == ("Legal", "Recht")


def test_everything_in_a_document_but_its_body_is_bounded():
    long = "k" * 40_000
    many = tuple(Block(f"h{n}", 2, long, (f"t{n}",)) for n in range(3000))
    page = Page(
        url=f"https://example.com/caf%C3%A9/{long}/x/y",
        title=long,
        description=long,
        keywords=tuple(f"{n}{long}" for n in range(99)),
        image=long,
        blocks=(Block(long), *many),
    )
    found = composed(page)
    assert (found.dir1, len(found.dir2), found.image) == ("café", 200, "")
    assert (len(found.title), len(found.description)) == (300, 1000)
    assert (len(found.keywords), len(found.sections), len(found.terms)) == (50, 1000, 2000)
    assert len(found.keywords[0]) == 200
    assert found.body.startswith(long) and found.body.endswith("h2999")


WARNING = "Always disconnect the pump from the mains before you open its cover or change any part."


def learned_body(content):
    pages = [site_page(n, content.format(n=n, own=prose(str(n)))) for n in range(12)]
    return main_text(pages[0], learn_template(pages))[1].replace(prose("0"), "OWN").split("\n")


def test_a_sentence_that_most_pages_have_inside_their_text_stays():
    content = f"<h1>Pump {{n}}</h1><p>{WARNING}</p><p>{{own}}</p>"
    assert learned_body(content) == ["Pump 0", WARNING, "OWN"]


def test_a_table_that_ends_the_content_keeps_the_values_that_most_pages_share():
    table = "<table><tr><th>Material<td>wool<tr><th>Colour<td>red</table>"
    content = "<h1>Hat {n}</h1><p>{own}</p>" + table
    assert learned_body(content) == ["Hat 0", "OWN", "Material", "wool", "Colour", "red"]


def test_a_line_that_varies_does_not_make_content_of_the_menu_or_footer_beside_it():
    content = (
        "<div>Home / {n}</div><div>Sale</div><h2>Hat {n}</h2><p>{own}</p>"
        "<p>We ship to the whole world.</p><div>Made in 0.{n} s</div>"
    )
    assert learned_body(content) == ["Home / 0", "Hat 0", "OWN", "Made in 0.0 s"]


def test_a_heading_stays_though_every_menu_has_its_words():
    page = site_page(99, f"<h1>Help</h1><p>{prose('help')}</p>")
    assert main_text(page, TEMPLATE)[1] == f"Help\n{prose('help')}"


def test_a_site_name_leaves_a_title_that_is_written_without_spaces():
    pages = [site_page(n, title="第{}页_新闻网") for n in range(10)]
    assert main_text(pages[4], learn_template(pages))[0] == "第4页"


def test_the_template_is_learned_though_every_page_has_a_bare_copy():
    copies = [
        read(f"<h1>Page {n}</h1><p>{prose(str(n))}</p>", title=f"Page {n} | Acme", url=f"{COPY}{n}")
        for n in range(12)
    ]
    assert learn_template(copies + PAGES) == TEMPLATE


def test_short_pages_with_one_title_are_not_taken_for_copies_of_their_footer():
    pages = [site_page(n, f"<p>{prose(str(n), 8)}</p>", "Acme") for n in range(12)]
    assert main_text(pages[1], learn_template(pages))[1] == prose("1", 8)
