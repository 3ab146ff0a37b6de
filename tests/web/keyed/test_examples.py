"""The examples of docs/admin-api.md and docs/documents.md, run with curl as they stand."""

import json
from dataclasses import replace

from tests.support.doc_examples import examples, json_values
from tests.support.pages import page
from tests.support.programs import EMBEDDED_ONLY, Program

pytestmark = EMBEDDED_ONLY


def shown(page_name, site):
    """The answers that a page of the docs shows, for the test's site."""
    found = examples(page_name, "json")
    return [json.loads(each.text.replace("https://example.com", site.url)) for each in found]


def test_the_admin_apis_examples(service, site, tmp_path):
    site.routes = {
        "/": page("Home", "/pricing", "/tags/a", "/gone"),
        "/pricing": page("Pricing"),
        "/tags/a": page("Tag"),
    }
    env = {"SEARCH": service.url, "ADMIN_KEY": Program(service).admin_key}
    add, function, *others = examples("admin-api.md", "sh")
    (added,) = json_values(add.run(env, cwd=tmp_path, replace={"https://example.com": site.url}))
    assert [added | {"id": 1}] == shown("admin-api.md", site)

    env["SITE"] = str(added["id"])
    (crawl, findings), (preview, saved), (*_, search) = (
        json_values(replace(each, text=function.text + each.text).run(env, cwd=tmp_path))
        for each in others
    )
    assert crawl["run"]["status"] == "succeeded"
    assert [each["url"] for each in findings["items"]] == [f"{site.url}/gone"]
    assert preview["removed"]["total"] == 1 and "/tags/" in saved["settings"]["deny"]
    assert search["hits"][0]["title"] == "Pricing"


def test_the_examples_of_documents_over_http(service, site, tmp_path):
    cms = Program(service)
    site.routes = {"/": page("Home"), "/news/opening": page("Opening")}
    cms.call("POST", "sites", {"url": site.url, "collection": cms.collection})
    env = {"SEARCH": service.url, "WRITE_KEY": cms.write_key}
    array, lines, fetch = (
        json.loads(each.run(env, cwd=tmp_path, replace={"https://example.com": site.url}))
        for each in examples("documents.md", "sh")
    )
    assert [array, fetch] == shown("documents.md", site)
    assert [item["ok"] for item in lines["items"]] == [True, True]
    cms.wait_for_titles("Home", "Wool hat", "Felt hat", "Opening")
