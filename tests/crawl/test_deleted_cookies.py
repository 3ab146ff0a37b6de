"""A cookie that a site deletes is not sent back."""

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from sitesearch.crawl.http.cookies import cookie_header, store_cookies
from tests.support.forked import run_spider
from tests.support.pages import Reply, page


def setting(cookie, target):
    return Reply(status=302, headers={"Location": target, "Set-Cookie": cookie})


def test_a_deleted_cookie_goes_with_no_redirect_and_no_retry(product, site):
    busy = iter([Reply(status=500, headers={"Set-Cookie": "b=; Max-Age=0"})])
    site.routes = {
        "/": page("home", "/set", "/never", "/set-b"),
        "/set": setting("a=1", "/delete"),
        "/delete": setting("a=1; Max-Age=0", "/after"),
        "/never": setting("c=1; Max-Age=0", "/after-never"),
        "/set-b": setting("b=1", "/busy"),
        "/busy": lambda hit: next(busy, page("retried")),
        "/after": page("after"),
        "/after-never": page("never"),
    }
    assert run_spider(product, "site", domain=site.url)[0] == 0
    assert site.requested >= site.routes.keys()
    sent = sorted((hit.path, hit.headers["Cookie"]) for hit in site.hits if hit.headers["Cookie"])
    assert sent == [("/busy", "b=1"), ("/delete", "a=1")]


def test_the_last_of_a_responses_headers_for_a_cookie_decides():
    jar, url = CookieJar(), "https://example.com/"
    headers = ["a=1", "a=; Max-Age=0", "b=; Max-Age=0", "b=2", "c=3; Max-Age=-1"]
    store_cookies(jar, Response(url, headers={"Set-Cookie": headers}), Request(url))
    assert cookie_header(jar, url) == "b=2"
