"""Private pages from the settings to the API: groups, signed tokens and what the owner is told."""

import json
import time

import jwt
import pytest
from playwright.sync_api import expect

from sitesearch.web.widget.embed import embed_code
from tests.support.engines import doc
from tests.support.pages import Reply, canonical, document, page, prose
from tests.support.serving import serving
from tests.support.site import wait_until


def signed(secret, algorithm="HS256", **claims):
    return jwt.encode({"exp": time.time() + 600, **claims}, secret, algorithm)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("private")) as running:
        running.index_documents(
            doc("/open", "Report for all", dir1="news"),
            doc("/club", "Report for members", dir1="club", groups=("members",)),
            doc("/board", "Report for the board", dir1="board", groups=("7", "the board")),
        )
        yield running


@pytest.fixture
def secret(service):
    return service.keys()["signing"]


def found(service, **parameters):
    answer = service.get("search", q="report", **parameters)
    assert answer.status_code == 200, answer.text
    return {hit["url"].rpartition("/")[2] for hit in answer.json()["hits"]}


def test_a_token_adds_the_pages_of_its_groups(service, secret):
    assert found(service) == found(service, token=signed(secret)) == {"open"}
    assert found(service, token=signed(secret, groups=["the board", "x"])) == {"open", "board"}
    # What other libraries and identity providers put in a token does no harm.
    usual = {"sub": 12, "aud": "search", "iat": time.time() + 90}
    assert found(service, token=signed(secret, groups=[7], **usual)) == {"open", "board"}
    assert found(service, token=service.product.output("token").strip()) == {"open", "club"}


def test_a_tokens_filter_cannot_be_widened_by_the_request(service, secret):
    token = signed(secret, groups="members", filter="dir1:club")
    assert found(service, token=token) == {"club"}
    assert found(service, token=token, filter="dir1:news") == set()


def test_a_bad_token_is_refused_with_its_cause(service, secret):
    causes = {
        signed("x" * 64, groups=["members"]): "signature is wrong",
        signed(secret, exp=1): "has expired",
        jwt.encode({"groups": ["members"]}, secret): "exp",
        signed(None, "none", groups=["members"]): "HS256",
        signed(secret, "HS512"): "HS256",
        signed(secret, groups={"a": 1}): "groups",
        signed(secret, filter="nocolon"): "filter cannot be used",
        "é.b.c": "cannot be used",
        "a" * 16_001: "over 16,000 characters",
    }
    for token, cause in causes.items():
        answer = service.get("search", q="report", token=token)
        assert answer.status_code == 401 and cause in answer.json()["error"], answer.text
    other = service.index_documents(doc("/a", "Report", groups=("members",)), collection="other")
    assert service.get("search", key=other, token=signed(secret)).status_code == 401


def test_swiftypes_routes_keep_to_the_token(service, secret):
    for route in ("search", "suggest"):
        parameters = {"engine_key": service.key(), "q": "report"}
        path = f"/api/v1/public/engines/{route}.json"
        assert "members" not in service.http.get(path, params=parameters).text
        parameters["token"] = signed(secret, groups=["members"])
        assert service.http.post(path, json=parameters).json()["record_count"] == 2


def test_the_box_fetches_and_renews_a_token(service, secret, site, tab):
    tokens = [signed(secret, groups=["members"])]
    site.routes["/token"] = lambda hit: Reply(json.dumps({"token": tokens[-1]}), "application/json")
    site.routes["/guest"] = Reply(status=401)

    def search(attributes):
        code = embed_code(service.url, service.key(), inline=True)
        site.routes["/?q=report"] = document("Club", code.replace(" key=", f" {attributes} key="))
        tab.goto(f"{site.url}/?q=report")
        return tab.locator(".hit")

    expect(search('token-url="/guest"')).to_have_count(1)
    expect(search(f'token="{signed(secret, groups=["7", "members"])}"')).to_have_count(3)
    expect(search(f'token="{signed(secret, groups=["members"], exp=1)}"')).to_have_count(1)
    expect(search('token-url="/token"')).to_have_count(2)
    assert [hit.path for hit in site.hits].count("/token") == 1
    tokens.append(signed(service.keys("--rotate", "signing")["signing"], groups=["7", "members"]))
    assert service.get("search", token=tokens[0]).status_code == 401
    tab.get_by_role("searchbox").press("Enter")
    expect(tab.locator(".hit")).to_have_count(3)


def test_the_settings_hide_pages_and_all_that_comes_from_them(site, each_product, model):
    product = each_product
    del product.env["SITESEARCH_EMBEDDINGS"]
    pool = "It has a swimming pool and a fitness suite."
    site.routes = {
        "/": page("home", "/hr/plans", "/hr/a", "/hr/hub", "/copy-of-a", "/variant", "/contact"),
        "/contact": page("contact"),
        "/hr/plans": document(
            "Sports centre", f'<p>{pool} <a href="/contact">redundancies</a></p>'
        ),
        "/hr/hub": document(
            "Hub", '<a href="/contact">takeover</a>', '<meta name="robots" content="noindex">'
        ),
        "/hr/a": page("twice"),
        "/copy-of-a": page("twice"),
        "/variant": page("variant", head=canonical("/hr/plans")),
    }
    product.crawl(site.url)
    product.output("embed")
    with product.serve() as service:
        assert set(service.paths('"redundancies"')) == {"/contact", "/hr/plans"}
        assert "/hr/plans" in service.paths("gym")
        product.config.write_text(f'[[sites]]\nurl = "{site.url}"\ngroups."/hr/" = ["hr"]\n')
        public = {"/", "/contact", "/copy-of-a"}
        assert wait_until(lambda: set(service.paths("")) == public, 60)
        assert wait_until(lambda: service.paths('"redundancies"') == [], 60)
        assert service.paths('"takeover"') == []
        token = product.output("token", "hr").strip()
        assert wait_until(lambda: "/hr/plans" in service.paths("gym", token=token), 60)
        assert service.paths("gym") == []
    summary = product.try_crawl(site.url).stderr
    assert "Private  1 of the indexed pages" in summary and 'groups rule "/hr/"' in summary
    (line,) = json.loads(product.output("report", "--json"))["sites"][0]["private"]
    assert (line["url"], line["groups"]) == (f"{site.url}/hr/plans", ["hr"])
    assert line["remedy"] in product.output("report")
    diagnosis = product.diagnose(line["url"])
    assert diagnosis["groups"] == ["hr"] and line["remedy"] in diagnosis["notes"]


def test_a_nested_site_does_not_publish_the_outer_sites_private_pages(site, product):
    site.routes = {"/": page("home", "/hr/"), "/hr/": page("salaries")}
    product.crawl(f"{site.url}/hr/")
    assert product.crawl(site.url, access="members")["/hr/"]["groups"] == ["members"]
    assert product.crawl(site.url, access="auto")["/hr/"]["groups"] == []


def test_a_pipeline_and_an_imported_row_give_groups(site, product):
    noindex = '<meta name="robots" content="noindex">'
    site.routes = {"/": page("home", "/vip", "/hub"), "/vip": page("vip")}
    site.routes["/hub"] = page("hub", head=noindex, body='<a href="/">takeover</a>')
    product.extend("""
        class Groups:
            def process_item(self, item):
                if item.url.endswith("vip"):
                    item.groups = ["gold", "platinum"]
                return item

        ITEM_PIPELINES = {"mine.Groups": 500}
    """)
    product.crawl(site.url)
    rows = product.folder / "rows.csv"
    rows.write_text(f"URL,Title,Body,Groups\n{site.url}/row,Row,{prose(1)},hr; board\n")
    assert "1 of them have groups" in product.output("import", str(rows))
    rows.write_text(f"URL,Title\n{site.url}/row,With no word of groups\n")
    product.output("import", str(rows))
    assert product.search("takeover") == []
    expected = {"/": [], "/vip": ["gold", "platinum"], "/row": ["board", "hr"]}
    assert {path: row["groups"] for path, row in product.documents().items()} == expected
    exported = product.folder / "export.jsonl"
    wrong = {"url": f"{site.url}/wrong", "title": "Wrong", "groups": {"hr": True}}
    exported.write_text(product.output("export") + json.dumps(wrong))
    assert "groups holds" in product.run("sitesearch", "import", str(exported)).stderr
    again = product.documents()
    assert {path: row["groups"] for path, row in again.items()} == expected
    assert not any(row["fields"] for row in again.values())
