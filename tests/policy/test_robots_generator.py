"""The robots.txt that is generated from a site's path rules."""

from hypothesis import given
from hypothesis import strategies as st

from sitesearch.model.site import Site
from sitesearch.policy.robots import Robots
from sitesearch.policy.robots_generator import generate_robots
from sitesearch.policy.rules import PathRules
from sitesearch.policy.scope import Scope

ORIGIN = "https://example.com"
folders = st.lists(st.sampled_from(["docs/", "blog/", "api/", "é/"]), max_size=3).map("".join)
prefixes = folders.filter(bool).map("/{}".format)
deny_patterns = prefixes | st.sampled_from(["*.pdf$", "/*?print", "/docs/*.pdf$"])
paths = st.builds("/{}{}".format, folders, st.sampled_from(["a", "a.pdf", "a?print=1"]))


def generate(current="", **settings):
    return generate_robots(Site(url=f"{ORIGIN}/", **settings), Scope(f"{ORIGIN}/"), current)


@given(
    st.lists(prefixes, max_size=3), st.lists(deny_patterns, max_size=3), st.lists(paths, min_size=5)
)
def test_the_generated_file_blocks_just_what_the_rules_do(allow, deny, tried):
    rules = PathRules(Site(url=f"{ORIGIN}/", allow=allow, deny=deny))
    robots = Robots(generate(allow=allow, deny=deny))
    assert robots.check(f"{ORIGIN}/") is None
    for url in (ORIGIN + path for path in tried):
        assert bool(robots.check(url)) == bool(rules.before_fetch(url)), robots.text


def test_what_the_file_forbade_stays_forbidden_and_a_second_group_replaces_the_first():
    current = "User-agent: *\nDisallow: /private/\nCrawl-delay: 2\n"
    first = generate(current, allow=["/private/a/", "/docs/"], deny=["/old/"])
    assert first.startswith(current) and Robots(first).crawl_delay == 2
    assert Robots(first).check(f"{ORIGIN}/private/a/b")
    assert generate(first, deny=["/new/"]) == generate(current, deny=["/new/"])


def test_rules_that_robots_txt_cannot_express_become_comments():
    text = generate(allow=["re:^/a", "/b"], deny=[r"re:\d+"], noindex=["/tag/"])
    assert text.count("\n#") == 3 and Robots(text).check(f"{ORIGIN}/a1/tag/") is None
