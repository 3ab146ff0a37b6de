"""The crawl as a command: its output, its settings, and what it says to bad input."""

import json
import os
import pty
import subprocess
from types import SimpleNamespace

import pytest
from scrapy.settings import Settings

from sitesearch.crawl.addon import Addon
from tests.support.pages import Reply, document, page, prose
from tests.support.product import BIN
from tests.support.site import Site


@pytest.mark.parametrize("is_ours", [True, False])
def test_the_add_on_changes_exactly_these_settings(is_ours):
    settings = Settings()
    Addon.update_pre_crawler_settings(settings)
    Addon(SimpleNamespace(has_user_output=True) if is_ours else None).update_settings(settings)
    stock = Settings().copy_to_dict()
    for_every_spider = {
        "ASYNCIO_EVENT_LOOP", "FEED_EXPORT_ENCODING", "LOG_LEVEL", "LOG_VERSIONS",
        "REMOTE_CONTROL_ENABLED", "SPIDER_MODULES", "TELNETCONSOLE_ENABLED",
    }  # fmt: skip
    for_ours = {
        "CONCURRENT_ITEMS", "DEFAULT_DROPITEM_LOG_LEVEL", "DEFAULT_REQUEST_HEADERS",
        "DOWNLOADER", "LOG_FORMATTER", "STATS_CLASS",
        "DOWNLOADER_MIDDLEWARES", "DOWNLOADER_MIDDLEWARES_BASE", "DOWNLOAD_HANDLERS", "EXTENSIONS",
        "EXTENSIONS_BASE", "ITEM_PIPELINES", "ITEM_PROCESSOR", "RETRY_HTTP_CODES", "SCHEDULER",
        "SCRAPER_SLOT_MAX_ACTIVE_SIZE", "SPIDER_MIDDLEWARES", "SPIDER_MIDDLEWARES_BASE",
        "USER_AGENT", "WARN_ON_GENERATOR_RETURN_VALUE",
    }  # fmt: skip
    changed = {name for name, value in settings.copy_to_dict().items() if value != stock[name]}
    assert changed == for_every_spider | (for_ours if is_ours else set())
    assert not settings["TELNETCONSOLE_ENABLED"] and not settings["REMOTE_CONTROL_ENABLED"]
    handlers = settings.getwithbase("DOWNLOAD_HANDLERS")
    assert ({scheme for scheme, path in handlers.items() if path} == {"http", "https"}) == is_ours


def test_the_feed_export_holds_the_finished_documents_on_every_run(site, product):
    paths = ["/", *(f"/p{n}" for n in range(12))]
    menu = "".join(f'<div><a href="{path}">menuword {path}</a></div>' for path in [*paths, "/p1?x"])
    for path in paths:
        site.routes[path] = document(f"{path} | Acme", f"<div>{menu}</div><p>{prose(path)}</p>")
    site.routes["/p1?x"] = site.routes["/p1"]
    out = product.folder / "out.jsonl"
    for _ in range(2):
        done = product.run("scrapy", "crawl", "site", "-a", f"domain={site.url}", "-O", str(out))
        exported = [json.loads(line) for line in out.read_text().splitlines()]
        assert done.returncode == 0 and len(exported) == len(paths)
        assert {row["url"].removeprefix(site.url): row for row in exported} == product.documents()
    assert "menuword" not in exported[0]["body"] and "Acme" not in exported[0]["title"]


def test_a_terminal_gets_a_progress_bar_and_a_summary_in_which_page_text_stays_text(site, product):
    odd = Reply(b"x" * 50, "application/\x9b31m")
    site.routes = {
        "/": page("home", "/dead", "/bad", "/odd"),
        "/bad": Reply(status=500),
        "/odd": odd,
    }
    ours, theirs = pty.openpty()
    command = [BIN / "sitesearch", "crawl", site.url]
    with subprocess.Popen(command, env=product.env | {"TERM": "xterm"}, stderr=theirs, cwd="/"):
        os.close(theirs)
        shown = b""
        with pytest.raises(OSError), os.fdopen(ours, "rb", 0) as terminal:
            while True:
                shown += terminal.read(4096)
    summary = shown.decode().partition("Crawled")[2]
    assert "checked" in shown.decode() and "\x1b" not in summary
    for said in ("Indexed  1", "1 gone", "Failed   1", "/bad: The server answered 500", "search"):
        assert said in summary
    assert summary.count("\n") < 15


def test_arguments_are_remembered_unless_the_file_defines_the_site(site, other, product):
    for server in (site, other):
        server.routes = {
            "/": page(server.url, "/a", "/b"),
            "/a": page("first"),
            "/b": page("second"),
        }
    product.configure(other.url, collection="file")
    for server in (site, other):
        product.output("crawl", server.url, "-a", "deny=/a", "-a", "deny=/b")
        assert server.requested.isdisjoint(["/a", "/b"])
    product.output("crawl")
    assert "/a" not in site.requested and "/a" in other.requested
    listed = json.loads(product.output("sites", "--json"))
    assert {row["site"]: row["indexed"] for row in listed} == {
        f"{site.url}/": 1,
        f"{other.url}/": 3,
    }
    assert (
        "Take it out of that file" in product.run("sitesearch", "sites", "remove", other.url).stderr
    )

    moved = product.run("sitesearch", "crawl", site.url, "--collection", "moved")
    assert moved.returncode == 0 and "from the collection default to moved" in moved.stderr
    assert product.documents() == {} and product.output("export", "--collection", "moved")
    product.output("sites", "remove", site.url)
    assert product.output("export", "--collection", "moved") == ""


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["site"], "-a domain=example.com"),
        (["site", "-a", "domian={url}"], "Did you mean 'domain'"),
        (["site", "-a", "domain=http//oops"], "not a web address"),
        (["site", "-a", "domain={url}", "-a", "deny=re:("], "not a regular expression"),
        (["site", "-a", "domain={url}", "-a", "exclude=>>"], "exclude"),
        (["site", "-a", "domain={url}", "-a", "auth=UNSET_LOGIN"], "UNSET_LOGIN, which is not set"),
        (["sight", "-a", "domain={url}"], "Did you mean 'site'"),
        (["pages"], "-a urls="),
    ],
)
def test_bad_input_gets_one_clear_message_before_any_request(site, product, arguments, said):
    done = product.run("scrapy", "crawl", *(text.format(url=site.url) for text in arguments))
    assert done.returncode == 1 and not site.hits
    assert said in done.stderr and done.stderr.count("\n") == 1


def test_an_unreachable_site_fails_with_the_cause_and_is_not_remembered(product):
    closed = Site()
    closed.close()
    done = product.try_crawl(closed.url)
    assert done.returncode == 1 and "Connection refused" in done.stderr
    assert "Traceback" not in done.stderr and product.output("sites", "--json") == "[]\n"


def test_a_refused_login_at_the_search_server_gets_one_clear_message(site, other, product):
    site.routes = {"/": page("home")}
    other.fallback = Reply('{"error": "no"}', "application/json", 401)
    other.server.RequestHandlerClass.do_POST = other.server.RequestHandlerClass.do_GET
    product.env["ELASTICSEARCH_URL"] = other.url.replace("//", "//elastic:hunter2@")
    done = product.try_crawl(site.url)
    assert done.returncode == 1 and done.stderr.count("ELASTICSEARCH_API_KEY") == 1
    assert "hunter2" not in done.stderr and "Traceback" not in done.stderr
