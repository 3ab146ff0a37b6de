"""Search by meaning as an owner and a visitor meet it, with the default model."""

import json

import httpx

from tests.support.embeddings import campus_routes
from tests.support.pages import document
from tests.support.site import wait_until


def metrics(product, service):
    headers = {"Authorization": f"Bearer {product.output('metrics-key').strip()}"}
    return httpx.get(f"{service.url}/metrics", headers=headers, trust_env=False).text


def test_pages_are_found_by_meaning_within_the_querys_limits(site, each_product, model):
    del each_product.env["SITESEARCH_EMBEDDINGS"]
    site.routes = campus_routes()
    crawled = each_product.try_crawl(site.url)
    assert "0 of 6 pages can be found by meaning" in crawled.stderr
    said = each_product.output("embed")
    assert "5 of 6 pages" in said and "language of 1" in said
    assert each_product.search("mental health") == ["/care"]
    assert each_product.output("search", "gym").startswith("No page has this word.")
    with each_product.serve() as service:
        assert service.paths("gym") == ["/sport"] and service.paths("jobs") == ["/posts"]
        (hit,) = service.search("where to eat")["hits"]
        assert hit["section"] == {"title": "Refectory", "url": f"{site.url}/guide#meals"}
        assert hit["snippet"] == "Hot lunches and dinners are served every day."
        for q in ("xqzzy", "plutonium zebra", '"gym"', "gym -pool", 'gym "low mood" -stress'):
            assert service.paths(q) == [], q
        assert service.paths("gym", filter="title:Vacancies") == []
        assert service.search("gym", facet="title")["facets"] == {"title": {"Sports centre": 1}}
        assert service.search("gym")["partial"] and not service.search("confiden")["partial"]
        cloud = service.call("/api/v1/cloud", key=service.keys["search"], q="staff")[1]
        terms = [term["text"] for term in json.loads(cloud)["terms"]]
        assert terms and not any(service.search(f"staff {term}")["partial"] for term in terms)
        assert service.paths("restaurant") == ["/guide"]  # which is a German word too
        assert service.paths("wann ist die Bibliothek geschlossen") == ["/de"]
        suggested = service.call("/api/v1/suggest", key=service.keys["search"], q="gym")[1]
        assert json.loads(suggested)["total"] == 1


def test_the_service_embeds_in_the_background_and_follows_pings(site, product, model):
    del product.env["SITESEARCH_EMBEDDINGS"]
    site.routes = campus_routes()
    product.crawl(site.url)
    with product.serve() as service:
        assert wait_until(lambda: service.paths("gym") == ["/sport"], 60)
        assert wait_until(lambda: 'state="done"} 5.0' in metrics(product, service), 60)
        beds = "<main><p>Six halls of residence have rooms for students.</p></main>"
        site.routes["/beds"] = document("Accommodation", beds)
        service.ping(f"{site.url}/beds")
        assert wait_until(lambda: service.paths("housing") == ["/beds"], 60)


def test_without_the_model_search_is_by_keywords_and_the_owner_is_told_once(site, product):
    del product.env["SITESEARCH_EMBEDDINGS"]
    product.env |= {"HF_HUB_CACHE": str(product.folder / "empty"), "HF_HUB_OFFLINE": "1"}
    site.routes = campus_routes()
    product.crawl(site.url)
    done = product.run("sitesearch", "embed")
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert "cannot be downloaded" in done.stderr and "SITESEARCH_EMBEDDINGS" in done.stderr
    log = product.folder / "background.log"
    with product.serve() as service:
        assert wait_until(lambda: "cannot be downloaded" in log.read_text(), 60)
        assert 'embedding_failing{collection="default"} 1.0' in metrics(product, service)
        assert (service.paths("pool"), service.paths("gym")) == (["/sport"], [])
    assert log.read_text().count("keywords") == 1


def test_a_site_in_another_language_needs_no_model(site, product):
    del product.env["SITESEARCH_EMBEDDINGS"]
    product.env |= {"HF_HUB_CACHE": str(product.folder / "empty"), "HF_HUB_OFFLINE": "1"}
    site.routes = {"/": campus_routes()["/de"]}
    product.crawl(site.url)
    assert "0 of 1 pages" in product.output("embed")
    done = product.run("sitesearch", "search", "library Bibliothek")
    assert "1 result" in done.stdout and not done.stderr
