"""A user's item pipelines."""

import json

import pytest

from tests.support.pages import Reply, document, page, prose, rss

NOINDEX = '<meta name="robots" content="noindex">'


def pipeline(body, order=300):
    return f"""
        from itemadapter import ItemAdapter
        from scrapy.exceptions import DropItem

        class Mine:
            def process_item(self, item):
                page = ItemAdapter(item)
                {body}
                return item

        ITEM_PIPELINES = {{"mine.Mine": {order}}}
    """


def pages(count):
    routes = {f"/p{n}": Reply(page(f"word{n}"), etag=True) for n in range(count)}
    return routes | {"/": page("home", *routes)}


def test_a_pipeline_sets_every_field(site, each_product):
    site.routes = {"/": page("home")}
    each_product.extend(
        pipeline(
            'import datetime; page.update(title="New", description="Told", keywords=["a", "b"], '
            'body="Zebra text", language="sv-SE", image="/i.png", modified_at="2 May 2024", '
            'published_at=datetime.date(2024, 1, 2), fields={"price": 1.234, "tags": ("x", "y")})'
        )
    )
    expected = {
        "title": "New",
        "description": "Told",
        "keywords": ["a", "b"],
        "body": "Zebra text",
        "headings": [],
        "language": "sv",
        "image": f"{site.url}/i.png",
        "published_at": "2024-01-02T00:00:00Z",
        "modified_at": "2024-05-02T00:00:00Z",
        "fields": {"price": 1.234, "tags": ["x", "y"]},
    }
    assert expected.items() <= each_product.crawl(site.url)["/"].items()
    assert each_product.search("zebra") == ["/"]


@pytest.mark.parametrize("order", [0, 300, 999])
def test_what_leaves_the_body_is_in_no_heading_section_or_link_text(site, product, order):
    secret = '<h2 id="hunter2-plan">The hunter2 plan</h2><dl><dt>hunter2</dt><dd>A key</dd></dl>'
    menu = '<nav><a href="/a">hunter2 page</a></nav>'
    site.routes = {
        "/": document("Home", f"{menu}<main><p>{prose('home')}</p></main>"),
        "/a": page("first", body=f'{secret}<p>See <a href="/b">about hunter2</a> now.</p>'),
        "/b": page("second"),
    }
    product.extend(pipeline('page["body"] = page["body"].replace("hunter2", "")', order))
    found = product.crawl(site.url)
    assert set(found) == {"/", "/a", "/b"} and "hunter2" not in json.dumps(found)
    assert "The plan" in found["/a"]["headings"]


def test_only_pages_that_are_about_to_be_indexed_reach_a_pipeline(site, product):
    site.routes = {
        "/": Reply(page("home", "/hidden", "/dead", "/empty", "/tag", "/same"), etag=True),
        "/hidden": page("hidden", head=NOINDEX),
        "/empty": document("Empty", ""),
        "/tag": page("tag"),
        "/same": page("same"),
    }
    log = product.folder / "log"
    product.extend(pipeline(f'print(page["url"], file=open({str(log)!r}, "a"))', order=1))
    product.crawl(site.url, noindex=["/tag"])
    product.crawl(site.url)
    assert sorted(log.read_text().split()) == [f"{site.url}/", f"{site.url}/same"]
    assert [hit.status for hit in site.hits if hit.path == "/"] == [200, 304]


def test_an_edited_pipeline_reaches_unchanged_pages_and_may_drop_most_of_a_site(site, product):
    site.routes = pages(20)
    product.extend(pipeline("pass"))
    assert len(product.crawl(site.url)) == 21
    product.extend(pipeline('if page["title"] != "word7": raise DropItem("not seven")'))
    for _ in range(2):
        assert set(product.crawl(site.url)) == {"/p7"}
    assert product.diagnose(f"{site.url}/p1")["evidence"] == "mine.Mine dropped it: not seven."
    product.extend(pipeline("pass"))
    assert len(product.crawl(site.url)) == 21


def test_a_maintenance_page_that_a_pipeline_drops_does_not_empty_the_index(site, product):
    site.routes = pages(20)
    product.extend(pipeline('if "soon" in page["body"]: raise DropItem("a notice")'))
    product.crawl(site.url)
    site.routes, site.fallback = {}, page("Back soon")
    assert "guard holds" in product.try_crawl(site.url).stderr
    assert len(product.documents()) == 21


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ('page["price"]', "mine.Mine raised KeyError"),
        ('page["url"] = "https://example.com/"', "url cannot be changed"),
        ("return None", "Return the item"),
        ('page["body"] = 7', "Give it text"),
    ],
)
def test_a_failing_pipeline_keeps_its_page_and_fails_the_run(site, product, fault, said):
    site.routes = pages(3)
    product.crawl(site.url)
    del site.routes["/p2"]
    site.routes["/p1"] = page("changed")
    product.extend(pipeline(f'if page["title"] == "changed": {fault}'))
    done = product.try_crawl(site.url)
    summary = done.stderr.partition("The crawl of")[2]
    assert done.returncode == 1 and said in summary and "bug in sitesearch" not in summary
    found = product.documents()
    assert found["/p1"]["title"] == "word1" and "/p2" not in found


@pytest.mark.parametrize("method", ["__init__", "open_spider", "close_spider"])
def test_a_pipeline_that_cannot_start_or_end_fails_the_run(site, product, method):
    site.routes = pages(2)
    product.extend(f"""
        class Mine:
            def {method}(self):
                raise OSError("no database")

        ITEM_PIPELINES = {{"mine.Mine": 300}}
    """)
    done = product.try_crawl(site.url)
    assert done.returncode == 1 and "mine.Mine raised OSError: no database" in done.stderr
    assert "running" not in product.output("sites")


@pytest.mark.parametrize("copy", ["page.asdict()", "__import__('copy').deepcopy(item)"])
def test_a_pipeline_may_pass_on_a_copy(site, product, copy):
    site.routes = {"/": page("home")}
    product.extend(pipeline(f'item = {copy}; item["title"] = "Copied"'))
    assert product.crawl(site.url)["/"]["title"] == "Copied"


def test_a_feeds_own_text_passes_the_pipelines_too(site, product):
    entry = f"<title>Fed</title><link>{site.url}/fed</link><content:encoded>{prose('x', 200)}"
    site.routes = {"/": page("home"), "/rss": rss(f"{entry}</content:encoded>")}
    product.extend(pipeline('page["title"] += "!"'))
    found = product.crawl(site.url, feeds=["/rss"], feed_content=True)
    assert found["/fed"]["title"] == "Fed!" and "/fed" not in site.requested
