"""The addresses of routes after a hash, and the rules that apply to them."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from sitesearch.model.address import normalise_page, resolve, without_route
from sitesearch.model.site import Site
from sitesearch.policy.robots import Robots
from sitesearch.policy.rules import PathRules
from sitesearch.policy.scope import Scope

APP = "https://example.com/app/"


@pytest.mark.parametrize(
    ("fragment", "route"),
    [
        ("#/guide", "#/guide"),
        ("#!/a/../für?id=2&utm_source=x#part", "#!/f%C3%BCr?id=2"),
        *((fragment, "") for fragment in ("#/", "#!/", "#!", "#!tab", "#top", "#a/b", "")),
    ],
)
def test_only_a_route_stays_in_a_page_address(fragment, route):
    assert normalise_page(APP + fragment) == APP + route


@seed(1)
@settings(max_examples=200, deadline=None, database=None)
@given(st.text("/.#?&=%2e!a \\é", max_size=12))
def test_a_route_has_one_spelling_and_never_changes_its_document(route):
    url = normalise_page(f"{APP}#/{route}")
    assert normalise_page(url) == url and without_route(url) == APP
    assert resolve(url, "a") == f"{APP}a" and resolve(url, "") == APP
    assert Scope(APP).contains(url) and not Scope(f"{APP}a/").contains(url)


@pytest.mark.parametrize(
    ("rule", "is_denied"),
    [("/app/#/admin", True), ("/app/admin", True), ("/app/$", True), ("/app/#/a$", False)],
)
def test_a_deny_rule_may_name_the_route_or_its_document(rule, is_denied):
    verdict = PathRules(Site(url=APP, deny=(rule,))).before_fetch(f"{APP}#/admin/users")
    assert bool(verdict) == is_denied


def test_robots_txt_judges_what_the_server_is_asked_for():
    robots = Robots("User-agent: *\nDisallow: /app/$\nDisallow: /*admin", "")
    assert robots.check(f"{APP}#/a") and not robots.check("https://example.com/#/admin")
