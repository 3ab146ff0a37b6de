import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.model import address
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import Site
from sitesearch.policy.rules import PathRules
from sitesearch.policy.scope import Scope
from sitesearch.policy.user_agent import token

DOCS = Scope("https://example.com/docs/")


@pytest.mark.parametrize("path", ["/docs", "/docs/", "/docs/index.html", "/docs/intro.html"])
def test_spellings_of_a_folder_are_one_site(path):
    assert Scope(f"http://www.example.com{path}").key == DOCS.key


def test_a_version_is_a_folder_and_not_a_file():
    assert Scope("https://example.com/docs/3.11").root == "https://example.com/docs/3.11/"


@pytest.mark.parametrize(
    ("url", "inside", "trusted"),
    [
        ("https://example.com/docs", True, True),
        ("https://www.example.com/docs/a?b", True, True),
        ("http://example.com/docs/a", True, False),
        ("https://example.com/docs-old/", False, True),
        ("https://example.com/docs/..%2Fadmin", False, True),
        ("https://example.com:8443/docs/", False, False),
        ("https://example.com.example.net/docs/", False, False),
        ("https://blog.example.com/docs/", False, False),
    ],
)
def test_what_is_inside_and_what_gets_credentials(url, inside, trusted):
    assert (DOCS.contains(url), DOCS.trusts(url)) == (inside, trusted)


@given(st.lists(st.sampled_from(["..", ".", "%2e%2E", "docs", "a", ""]), max_size=6))
def test_dot_segments_cannot_escape_the_scope(segments):
    url = address.resolve("https://example.com/docs/", "./" + "/".join(segments))
    assert ".." not in url
    assert DOCS.contains(url) == f"{url}/".startswith("https://example.com/docs/")


def test_a_token_is_for_one_host_and_port_and_can_be_revoked():
    ours = token("secret", "https://example.com/a")
    assert ours == token("secret", "http://www.example.com/")
    others = token("secret", "https://example.com:8443/"), token("other", "https://example.com/")
    assert ours not in (*others, token("secret", "https://example.com/", 1))


def test_deny_wins_and_patterns_see_the_query_in_any_spelling():
    site = Site(url=DOCS.root, allow=("/a",), deny=("/a/é", "re:ö=\\d$", "https://x.y/a/b"))
    refused = ["/b", "/a/%C3%A9/x", "/a?%C3%B6=1", "/a/b"]
    rules = PathRules(site)
    assert all(rules.before_fetch(f"https://example.com{path}") for path in refused)
    assert rules.before_fetch("https://example.com/a/c") is None
    assert rules.before_fetch("https://example.com/", is_start=True) is None
    assert rules.before_index("https://example.com/")


@pytest.mark.parametrize(("pattern", "said"), [("admin", "Start a pattern"), ("re:(", "regular")])
def test_a_pattern_that_cannot_work_is_refused(pattern, said):
    with pytest.raises(ConfigError, match=said):
        PathRules(Site(url=DOCS.root, deny=(pattern,)))
